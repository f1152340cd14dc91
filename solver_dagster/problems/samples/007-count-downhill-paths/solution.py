class Solution:
    def countDownhill(self, root: Optional[TreeNode]) -> int:
        if root is None:
            return 0
        children = [child for child in (root.left, root.right) if child]
        return sum((child.val < root.val) + self.countDownhill(child) for child in children)
