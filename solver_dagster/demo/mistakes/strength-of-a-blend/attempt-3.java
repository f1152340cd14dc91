class Solution {
  public double blendStrength(int[] volumes, int[] strengths) {
    int salt = 0;
    for (int jug = 0; jug < volumes.length; jug++) {
      salt += volumes[jug] * strengths[jug];
    }
    return salt / Arrays.stream(volumes).sum();
  }
}
