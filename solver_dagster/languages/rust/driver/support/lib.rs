//! What the driver and the solution's crate share: values in LeetCode's JSON notation.

mod casts;
mod json;
mod nodes;
mod prints;
mod values;

pub use casts::as_i32;
pub use json::{Reader, Writer};
pub use nodes::{List, Subtree, Tree, find_node, write_node};
pub use prints::show;
pub use values::{Value, first_k};

/// Reads one case's arguments, calls the solution and writes its answer.
pub type Call = fn(&mut Reader, &mut Writer);

/// Exports a `Call` under the name that the driver looks up.
#[macro_export]
macro_rules! export_call {
    ($call:path) => {
        #[unsafe(no_mangle)]
        pub static JUDGE_CALL: $crate::Call = $call;
    };
}
