class Solution {
public:
    double blendStrength(vector<int>& volumes, vector<int>& strengths) {
        int salt = inner_product(volumes.begin(), volumes.end(), strengths.begin(), 0);
        return salt / volumes.sum();
    }
};
