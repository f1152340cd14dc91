class Solution {
  public long totalCharge(int[] weights, int rate, int minimum) {
    long total = 0;
    for (int weight : weights) {
      total += Math.max((long) weight * rate, minimum);
    }
    return total;
  }
}
