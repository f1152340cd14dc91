class Solution {
  public double blendStrength(int[] volumes, int[] strengths) {
    double salt = 0;
    double volume = 0;
    for (int jug = 0; jug < volumes.length; jug++) {
      salt += (double) volumes[jug] * strengths[jug];
      volume += volumes[jug];
    }
    return salt / volume;
  }
}
