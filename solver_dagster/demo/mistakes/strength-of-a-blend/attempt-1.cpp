class Solution {
public:
    double blendStrength(vector<int>& volumes, vector<int>& strengths) {
        return accumulate(strengths.begin(), strengths.end(), 0.0) / volumes.size();
    }
};
