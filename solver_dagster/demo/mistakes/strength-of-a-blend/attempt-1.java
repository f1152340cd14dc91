class Solution {
  public double blendStrength(int[] volumes, int[] strengths) {
    return (double) Arrays.stream(strengths).sum() / volumes.length;
  }
}
