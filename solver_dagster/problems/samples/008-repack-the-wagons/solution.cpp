class Solution {
public:
    ListNode* repack(ListNode* head) {
        for (ListNode* wagon = head; wagon && wagon->next; wagon = wagon->next) {
            wagon->val += wagon->next->val;
            wagon->next = wagon->next->next;
        }
        return head;
    }
};
