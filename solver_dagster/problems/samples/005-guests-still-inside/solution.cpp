class Solution {
public:
    vector<int> stillInside(vector<int>& scans) {
        set<int> inside;
        for (int badge : scans) {
            if (!inside.erase(badge)) {
                inside.insert(badge);
            }
        }
        return {inside.begin(), inside.end()};
    }
};
