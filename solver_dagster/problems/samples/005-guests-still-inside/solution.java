class Solution {
  public int[] stillInside(int[] scans) {
    Set<Integer> inside = new TreeSet<>();
    for (int badge : scans) {
      if (!inside.remove(badge)) {
        inside.add(badge);
      }
    }
    return inside.stream().mapToInt(Integer::intValue).toArray();
  }
}
