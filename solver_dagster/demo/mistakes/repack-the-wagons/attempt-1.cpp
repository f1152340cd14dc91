class Solution {
public:
    vector<int> repack(vector<int>& head) {
        vector<int> wagons((head.size() + 1) / 2);
        for (size_t at = 0; at < head.size(); ++at) {
            wagons[at / 2] += head[at];
        }
        return wagons;
    }
};
