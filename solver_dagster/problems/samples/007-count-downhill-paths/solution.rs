use std::cell::RefCell;
use std::rc::Rc;

#[derive(Debug, PartialEq, Eq)]
pub struct TreeNode {
    pub val: i32,
    pub left: Option<Rc<RefCell<TreeNode>>>,
    pub right: Option<Rc<RefCell<TreeNode>>>,
}

impl TreeNode {
    pub fn new(val: i32) -> Self {
        TreeNode {
            val,
            left: None,
            right: None,
        }
    }
}

pub struct Solution;

impl Solution {
    pub fn count_downhill(root: Option<Rc<RefCell<TreeNode>>>) -> i32 {
        let mut downhill = 0;
        let mut pending = Vec::from_iter(root);
        while let Some(hut) = pending.pop() {
            let hut = hut.borrow();
            for child in [&hut.left, &hut.right].into_iter().flatten() {
                downhill += i32::from(child.borrow().val < hut.val);
                pending.push(Rc::clone(child));
            }
        }
        downhill
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Tree = Option<Rc<RefCell<TreeNode>>>;

    fn hut(val: i32, left: Tree, right: Tree) -> Tree {
        Some(Rc::new(RefCell::new(TreeNode {
            left,
            right,
            ..TreeNode::new(val)
        })))
    }

    #[test]
    fn only_a_lower_child_counts() {
        let root = hut(5, hut(3, None, hut(3, None, None)), hut(8, None, None));
        assert_eq!(Solution::count_downhill(root), 1);
    }

    #[test]
    fn an_empty_tree_has_no_paths() {
        assert_eq!(Solution::count_downhill(None), 0);
    }
}
