class Solution {
  public int countLit(int[] lamps) {
    return Arrays.stream(lamps).sum();
  }
}
