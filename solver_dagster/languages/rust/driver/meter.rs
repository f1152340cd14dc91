//! Measures each case, and ends the process as soon as one passes a limit.

use std::fs::File;
use std::io::Write;
use std::process::exit;
use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use crate::system;

// Exit statuses. They are those of `Exit` in `languages/driver.py`.
const CASE_TIME: i32 = 70;
const TOTAL_TIME: i32 = 71;
const MEMORY: i32 = 72;
const ASLEEP: i32 = 73;

const TICK: Duration = Duration::from_millis(20);
const MAX_TICKS_ASLEEP: u32 = 100;

/// CPU microseconds for one case and for all of them, and peak resident bytes.
pub struct Limits {
    pub case: u64,
    pub total: u64,
    pub memory: u64,
}

struct Progress {
    results: File,
    case_started: Option<u64>,
    spent: u64,
}

/// The lock makes sure that a case is either recorded or blamed for a limit, never both.
pub struct Meter {
    limits: Limits,
    progress: Mutex<Progress>,
}

impl Meter {
    pub fn new(limits: Limits, results: File) -> Self {
        let progress = Mutex::new(Progress {
            results,
            case_started: None,
            spent: 0,
        });
        Self { limits, progress }
    }

    pub fn start_case(&self) {
        self.progress.lock().unwrap().case_started = Some(system::usage().microseconds);
    }

    pub fn finish_case(&self, solving: u64, path: u64, answer: &str) {
        let mut progress = self.progress.lock().unwrap();
        let microseconds = self.enforce(&progress);
        progress.case_started = None;
        progress.spent += microseconds;
        let peak = system::usage().peak_bytes;
        let line = format!("{microseconds} {solving} {peak} {path} {answer}\n");
        progress
            .results
            .write_all(line.as_bytes())
            .expect("room for the answers");
    }

    /// A thread that waits for a busy processor is not asleep, so load cannot trip this.
    pub fn watch(&self) -> ! {
        let mut ticks_asleep = 0;
        while ticks_asleep < MAX_TICKS_ASLEEP {
            sleep(TICK);
            self.enforce(&self.progress.lock().unwrap());
            ticks_asleep += u32::from(system::all_other_threads_sleep());
        }
        exit(ASLEEP)
    }

    /// The CPU time of the case in progress, if it is within the limits.
    fn enforce(&self, progress: &Progress) -> u64 {
        let Some(started) = progress.case_started else {
            return 0;
        };
        let usage = system::usage();
        let microseconds = usage.microseconds.saturating_sub(started);
        if usage.peak_bytes > self.limits.memory {
            exit(MEMORY);
        } else if microseconds > self.limits.case {
            exit(CASE_TIME);
        } else if progress.spent + microseconds > self.limits.total {
            exit(TOTAL_TIME);
        }
        microseconds
    }
}
