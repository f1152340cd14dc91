// pub struct ListNode {
//     pub val: i32,
//     pub next: Option<Box<ListNode>>,
// }
impl Solution {
    pub fn repack(head: Option<Box<ListNode>>) -> Option<Box<ListNode>> {

    }
}
