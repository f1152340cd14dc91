class Solution {
public:
    long long countCalm(vector<int>& levels, int limit) {
        long long calm = 0;
        for (size_t start = 0; start < levels.size(); ++start) {
            size_t end = start + 1;
            while (end < levels.size() && abs(levels[end] - levels[end - 1]) <= limit) {
                ++end;
            }
            calm += end - start;
        }
        return calm;
    }
};
