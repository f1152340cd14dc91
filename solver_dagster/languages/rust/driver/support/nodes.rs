//! Lists and trees. Their node types belong to the solution's crate, which may implement traits
//! for them. Nothing here recurses, so depth is no concern.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use crate::{Reader, Value, Writer};

pub trait List: Sized {
    fn link(value: i32, next: Option<Box<Self>>) -> Self;
    fn parts(&self) -> (i32, Option<&Self>);
}

impl<Node: List> Value for Option<Box<Node>> {
    fn read(input: &mut Reader) -> Self {
        let values: Vec<i32> = input.read();
        values
            .into_iter()
            .rfold(None, |next, value| Some(Box::new(Node::link(value, next))))
    }

    fn write(&self, output: &mut Writer) {
        output.open();
        let mut node = self.as_deref();
        while let Some((value, next)) = node.map(Node::parts) {
            value.write(output);
            node = next;
        }
        output.close();
    }
}

pub type Subtree<Node> = Option<Rc<RefCell<Node>>>;

pub trait Tree: Sized {
    fn leaf(value: i32) -> Self;
    fn value(&self) -> i32;
    fn children(&mut self) -> [&mut Subtree<Self>; 2];
}

impl<Node: Tree> Value for Subtree<Node> {
    fn read(input: &mut Reader) -> Self {
        let mut nodes = Vec::new();
        input.open();
        while !input.close() {
            let present = !input.take("null");
            nodes.push(present.then(|| Rc::new(RefCell::new(Node::leaf(input.read())))));
        }
        let mut children = nodes.iter().skip(1).cloned();
        for parent in nodes.iter().flatten() {
            for child in parent.borrow_mut().children() {
                *child = children.next().flatten();
            }
        }
        nodes.into_iter().next().flatten()
    }

    /// Gaps are held back until a node follows, which leaves out the trailing ones.
    fn write(&self, output: &mut Writer) {
        output.open();
        let mut gaps = 0;
        for place in level_order(self) {
            let Some(node) = place else {
                gaps += 1;
                continue;
            };
            for _ in 0..std::mem::take(&mut gaps) {
                ().write(output);
            }
            node.borrow().value().write(output);
        }
        output.close();
    }
}

fn level_order<Node: Tree>(root: &Subtree<Node>) -> impl Iterator<Item = Subtree<Node>> {
    let mut queue = VecDeque::from([root.clone()]);
    std::iter::from_fn(move || {
        let place = queue.pop_front()?;
        if let Some(node) = &place {
            queue.extend(node.borrow_mut().children().map(|child| child.clone()));
        }
        Some(place)
    })
}

/// The node itself, not a copy: solutions compare these by address.
pub fn find_node<Node: Tree>(root: &Subtree<Node>, value: i32) -> Subtree<Node> {
    level_order(root)
        .flatten()
        .find(|node| node.borrow().value() == value)
}

/// Writes a node as just its value.
pub fn write_node<Node: Tree>(node: &Subtree<Node>, output: &mut Writer) {
    match node {
        Some(node) => output.write(&node.borrow().value()),
        None => output.write(&()),
    }
}
