class Solution {
  public ListNode repack(ListNode head) {
    for (ListNode wagon = head; wagon != null && wagon.next != null; wagon = wagon.next) {
      wagon.val += wagon.next.val;
      wagon.next = wagon.next.next;
    }
    return head;
  }
}
