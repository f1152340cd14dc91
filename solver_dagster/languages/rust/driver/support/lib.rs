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

/// Where the counters of `-Cinstrument-coverage` begin and end.
pub type Counters = [unsafe extern "C" fn() -> *const u64; 2];

/// Exports a `Call`, and any `Counters`, under the names that the driver looks up.
#[macro_export]
macro_rules! export_call {
    ($call:path) => {
        #[unsafe(no_mangle)]
        pub static JUDGE_CALL: $crate::Call = $call;

        #[cfg(judge_counters)]
        unsafe extern "C" {
            fn __llvm_profile_begin_counters() -> *const u64;
            fn __llvm_profile_end_counters() -> *const u64;
        }

        #[cfg(judge_counters)]
        #[unsafe(no_mangle)]
        pub static JUDGE_COUNTERS: $crate::Counters =
            [__llvm_profile_begin_counters, __llvm_profile_end_counters];
    };
}
