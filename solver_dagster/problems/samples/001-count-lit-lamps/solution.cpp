class Solution {
public:
    int countLit(vector<int>& lamps) {
        return accumulate(lamps.begin(), lamps.end(), 0);
    }
};
