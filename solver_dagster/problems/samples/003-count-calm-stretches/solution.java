class Solution {
  public long countCalm(int[] levels, int limit) {
    long calm = 0;
    int run = 0;
    for (int at = 0; at < levels.length; at++) {
      run = at > 0 && Math.abs(levels[at] - levels[at - 1]) <= limit ? run + 1 : 1;
      calm += run;
    }
    return calm;
  }
}
