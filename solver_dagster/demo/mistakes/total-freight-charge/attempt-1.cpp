class Solution {
public:
    long long totalCharge(vector<int>& weights, int rate, int minimum) {
        long long total = 0;
        for (int weight : weights) {
            total += max(weight * rate, minimum);
        }
        return total;
    }
};
