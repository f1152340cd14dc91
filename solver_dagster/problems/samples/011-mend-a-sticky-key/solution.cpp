class Solution {
public:
    string mend(string text, char key) {
        auto repeats = [key](char one, char next) { return one == key && next == key; };
        text.erase(unique(text.begin(), text.end(), repeats), text.end());
        return text;
    }
};
