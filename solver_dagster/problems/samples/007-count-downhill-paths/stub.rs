// pub struct TreeNode {
//     pub val: i32,
//     pub left: Option<Rc<RefCell<TreeNode>>>,
//     pub right: Option<Rc<RefCell<TreeNode>>>,
// }
use std::cell::RefCell;
use std::rc::Rc;
impl Solution {
    pub fn count_downhill(root: Option<Rc<RefCell<TreeNode>>>) -> i32 {

    }
}
