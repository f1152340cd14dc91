class Solution {
public:
    int keepRecords(vector<int>& throws) {
        int kept = 0;
        for (int distance : throws) {
            if (kept == 0 || distance > throws[kept - 1]) {
                throws[kept++] = distance;
            }
        }
        return kept;
    }
};
