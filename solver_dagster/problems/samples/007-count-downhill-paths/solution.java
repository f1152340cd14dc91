class Solution {
  public int countDownhill(TreeNode root) {
    if (root == null) {
      return 0;
    }
    int downhill = 0;
    for (TreeNode child : new TreeNode[] {root.left, root.right}) {
      if (child != null && child.val < root.val) {
        downhill++;
      }
      downhill += countDownhill(child);
    }
    return downhill;
  }
}
