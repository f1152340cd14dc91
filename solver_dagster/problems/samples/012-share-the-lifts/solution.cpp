class Solution {
public:
    vector<vector<int>> shareLifts(vector<int>& rooms) {
        ranges::sort(rooms);
        vector<vector<int>> lifts;
        for (int room : rooms) {
            if (lifts.empty() || lifts.back().back() / 100 != room / 100) {
                lifts.emplace_back();
            }
            lifts.back().push_back(room);
        }
        return lifts;
    }
};
