//! The few Linux calls that the standard library does not offer.

use std::ffi::{c_char, c_int, c_long, c_void};
use std::fs::{self, File};
use std::os::fd::AsRawFd;

use judge_support::{Call, Counters};

const RTLD_NOW: c_int = 2;
const RUSAGE_SELF: c_int = 0;

#[repr(C)]
#[derive(Default)]
struct Rusage {
    user: [c_long; 2],
    system: [c_long; 2],
    peak_kibibytes: c_long,
    rest: [c_long; 13],
}

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *const c_void;
    fn dup2(from: c_int, to: c_int) -> c_int;
    fn getrusage(who: c_int, usage: *mut Rusage) -> c_int;
}

pub struct Usage {
    pub microseconds: u64,
    pub peak_bytes: u64,
}

pub fn usage() -> Usage {
    let mut usage = Rusage::default();
    // SAFETY: `Rusage` has the layout of C's `struct rusage`.
    unsafe { getrusage(RUSAGE_SELF, &mut usage) };
    let microseconds = |[seconds, micros]: [c_long; 2]| seconds as u64 * 1_000_000 + micros as u64;
    Usage {
        microseconds: microseconds(usage.user) + microseconds(usage.system),
        peak_bytes: usage.peak_kibibytes as u64 * 1024,
    }
}

/// The solution's entry point, and a function that copies its counters, if it has any.
pub fn load_solution() -> (Call, impl Fn() -> Vec<u64>) {
    // SAFETY: `export_call!` gives the symbols these types, and one compiler builds both sides.
    unsafe {
        let library = dlopen(c"./libsolution.so".as_ptr(), RTLD_NOW);
        assert!(!library.is_null(), "the compiled solution cannot be loaded");
        let call = dlsym(library, c"JUDGE_CALL".as_ptr()).cast::<Call>();
        let call = call
            .as_ref()
            .expect("the solution's crate has no entry point");
        let counters = dlsym(library, c"JUDGE_COUNTERS".as_ptr()).cast::<Counters>();
        let counts = move || match counters.as_ref() {
            Some([begin, end]) => {
                std::slice::from_raw_parts(begin(), end().offset_from(begin()) as usize).to_vec()
            }
            None => Vec::new(),
        };
        (*call, counts)
    }
}

pub fn discard_standard_output() {
    let null = File::create("/dev/null").expect("/dev/null");
    // SAFETY: both descriptors are open.
    unsafe { dup2(null.as_raw_fd(), std::io::stdout().as_raw_fd()) };
}

/// The calling thread is running, so it is the only one that may be.
pub fn all_other_threads_sleep() -> bool {
    let threads = fs::read_dir("/proc/self/task").expect("/proc").flatten();
    let awake = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok())
        .filter(|status| !status.contains("\nState:\tS"));
    awake.count() == 1
}
