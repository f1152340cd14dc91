class Solution {
  public int freeBerth(int berths, int[] booked) {
    Set<Integer> taken = new HashSet<>();
    for (int berth : booked) {
      taken.add(berth);
    }
    int berth = 1;
    while (taken.contains(berth)) {
      berth++;
    }
    return berth <= berths ? berth : -1;
  }
}
