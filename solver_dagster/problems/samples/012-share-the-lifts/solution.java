class Solution {
  public int[][] shareLifts(int[] rooms) {
    Arrays.sort(rooms);
    List<int[]> lifts = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= rooms.length; end++) {
      if (end == rooms.length || rooms[end] / 100 != rooms[start] / 100) {
        lifts.add(Arrays.copyOfRange(rooms, start, end));
        start = end;
      }
    }
    return lifts.toArray(new int[0][]);
  }
}
