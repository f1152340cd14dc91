class Solution {
  public long countCalm(int[] levels, int limit) {
    long calm = 0;
    for (int start = 0; start < levels.length; start++) {
      int end = start + 1;
      while (end < levels.length && Math.abs(levels[end] - levels[end - 1]) <= limit) {
        end++;
      }
      calm += end - start;
    }
    return calm;
  }
}
