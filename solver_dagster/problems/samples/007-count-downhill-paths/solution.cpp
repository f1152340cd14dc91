class Solution {
public:
    int countDownhill(TreeNode* root) {
        if (!root) {
            return 0;
        }
        int downhill = 0;
        for (TreeNode* child : {root->left, root->right}) {
            downhill += (child && child->val < root->val) + countDownhill(child);
        }
        return downhill;
    }
};
