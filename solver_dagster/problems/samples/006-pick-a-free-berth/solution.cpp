class Solution {
public:
    int freeBerth(int berths, vector<int>& booked) {
        unordered_set<int> taken(booked.begin(), booked.end());
        for (int berth = 1; berth <= berths; ++berth) {
            if (!taken.contains(berth)) {
                return berth;
            }
        }
        return -1;
    }
};
