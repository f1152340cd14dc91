class Solution {
  public int[] repack(int[] head) {
    int[] wagons = new int[(head.length + 1) / 2];
    for (int at = 0; at < head.length; at++) {
      wagons[at / 2] += head[at];
    }
    return wagons;
  }
}
