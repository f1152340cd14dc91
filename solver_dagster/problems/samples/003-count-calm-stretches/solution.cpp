class Solution {
public:
    long long countCalm(vector<int>& levels, int limit) {
        long long calm = 0;
        int run = 0;
        for (size_t at = 0; at < levels.size(); ++at) {
            run = at > 0 && abs(levels[at] - levels[at - 1]) <= limit ? run + 1 : 1;
            calm += run;
        }
        return calm;
    }
};
