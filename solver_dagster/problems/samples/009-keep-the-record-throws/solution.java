class Solution {
  public int keepRecords(int[] throws_) {
    int kept = 0;
    for (int distance : throws_) {
      if (kept == 0 || distance > throws_[kept - 1]) {
        throws_[kept++] = distance;
      }
    }
    return kept;
  }
}
