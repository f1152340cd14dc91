class Solution:
    def repack(self, head: Optional[ListNode]) -> Optional[ListNode]:
        wagon = head
        while wagon and wagon.next:
            wagon.val += wagon.next.val
            wagon.next = wagon.next.next
            wagon = wagon.next
        return head
