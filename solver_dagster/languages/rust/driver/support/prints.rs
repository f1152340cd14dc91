//! Stand-ins for the printing macros. They evaluate their arguments and print nothing, so that
//! debugging output costs a right solution neither time nor room.
//!
//! Only if the run's folder has a file named `prints` does the start of the output go there.

use std::fmt::{self, Arguments, Write as _};
use std::fs::File;
use std::hint::black_box;
use std::io::Write as _;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const KEPT_BYTES: usize = 8192;

static FILE: LazyLock<Option<File>> = LazyLock::new(|| {
    File::options()
        .write(true)
        .truncate(true)
        .open("prints")
        .ok()
});
static WRITTEN: AtomicUsize = AtomicUsize::new(0);

struct Bounded(&'static File);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = KEPT_BYTES.saturating_sub(WRITTEN.fetch_add(text.len(), Relaxed));
        let kept = &text.as_bytes()[..text.len().min(room)];
        let is_whole = self.0.write_all(kept).is_ok() && kept.len() == text.len();
        if is_whole { Ok(()) } else { Err(fmt::Error) }
    }
}

#[inline]
pub fn show(text: Arguments, ending: &str) {
    match &*FILE {
        Some(file) if WRITTEN.load(Relaxed) < KEPT_BYTES => {
            _ = write!(Bounded(file), "{text}{ending}")
        }
        _ => _ = black_box(text),
    }
}

#[macro_export]
macro_rules! print {
    ($($arguments:tt)+) => {{ $crate::show(::std::format_args!($($arguments)+), ""); }};
}

#[macro_export]
macro_rules! println {
    () => { $crate::println!("") };
    ($($arguments:tt)+) => {{ $crate::show(::std::format_args!($($arguments)+), "\n"); }};
}

#[macro_export]
macro_rules! eprint {
    ($($arguments:tt)+) => { $crate::print!($($arguments)+) };
}

#[macro_export]
macro_rules! eprintln {
    ($($arguments:tt)*) => { $crate::println!($($arguments)*) };
}

#[macro_export]
macro_rules! dbg {
    () => { $crate::println!("[line {}]", ::std::line!()) };
    ($value:expr $(,)?) => {
        match $value {
            value => {
                let (line, name) = (::std::line!(), ::std::stringify!($value));
                $crate::println!("[line {}] {} = {:?}", line, name, &value);
                value
            }
        }
    };
    ($($value:expr),+ $(,)?) => { ($($crate::dbg!($value)),+) };
}
