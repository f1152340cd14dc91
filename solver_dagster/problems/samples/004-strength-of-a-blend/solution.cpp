class Solution {
public:
    double blendStrength(vector<int>& volumes, vector<int>& strengths) {
        double salt = inner_product(volumes.begin(), volumes.end(), strengths.begin(), 0.0);
        return salt / accumulate(volumes.begin(), volumes.end(), 0.0);
    }
};
