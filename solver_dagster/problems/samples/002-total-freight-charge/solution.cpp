class Solution {
public:
    long long totalCharge(vector<int>& weights, int rate, int minimum) {
        long long total = 0;
        for (long long weight : weights) {
            total += max<long long>(weight * rate, minimum);
        }
        return total;
    }
};
