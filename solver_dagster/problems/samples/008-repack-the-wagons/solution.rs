#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListNode {
    pub val: i32,
    pub next: Option<Box<ListNode>>,
}

impl ListNode {
    pub fn new(val: i32) -> Self {
        ListNode { val, next: None }
    }
}

pub struct Solution;

impl Solution {
    pub fn repack(head: Option<Box<ListNode>>) -> Option<Box<ListNode>> {
        let mut head = head;
        let mut cursor = head.as_mut();
        while let Some(wagon) = cursor {
            if let Some(partner) = wagon.next.take() {
                wagon.val += partner.val;
                wagon.next = partner.next;
            }
            cursor = wagon.next.as_mut();
        }
        head
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn train(loads: &[i32]) -> Option<Box<ListNode>> {
        loads.iter().rev().fold(None, |next, &load| {
            Some(Box::new(ListNode {
                next,
                ..ListNode::new(load)
            }))
        })
    }

    #[test]
    fn a_last_wagon_stays_alone() {
        assert_eq!(Solution::repack(train(&[1, 2, 3, 4, 5])), train(&[3, 7, 5]));
    }
}
