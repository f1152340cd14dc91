//! Loads a compiled solution and calls it on each line of `cases`. It never sees an expected value.
//!
//! `languages/driver.py` describes the arguments, the files and the exit statuses.

mod calibrate;
mod meter;
mod system;

use std::collections::HashMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader};
use std::process::exit;
use std::thread;

use judge_support::{Reader, Writer};
use meter::{Limits, Meter};

const STACK_BYTES: usize = 256 << 20;
const PANICKED: i32 = 101;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments[0] == "calibrate" {
        return println!("{}", calibrate::microseconds());
    }
    let number = |index: usize| arguments[index].parse().expect("a limit");
    let limits = Limits {
        case: number(1),
        total: number(2),
        memory: number(3),
    };
    let answers = if arguments[0] == "time" { 0 } else { number(4) };
    let meter = Meter::new(limits, File::create("results").expect("a writable folder"));

    system::discard_standard_output();
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        exit(PANICKED);
    }));
    thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || run_cases(&meter, answers))
            .expect("room for the stack");
        meter.watch();
    });
}

fn run_cases(meter: &Meter, answers_wanted: u64) -> ! {
    let (call, counts) = system::load_solution();
    let cases = BufReader::new(File::open("cases").expect("the cases")).lines();
    for (number, case) in (0..).zip(cases) {
        let case = case.expect("a case");
        let mut answer = Writer::new(number < answers_wanted);
        let before = counts();
        meter.start_case();
        call(&mut Reader::new(&case), &mut answer);
        let path = path(&before, &counts());
        meter.finish_case(answer.microseconds, path, &answer.finish());
    }
    exit(0)
}

/// A hash of which counters stood still, and which rose by as much as another. An `else` has no
/// counter of its own: it ran if its `if` was reached more often than it was taken.
fn path(before: &[u64], after: &[u64]) -> u64 {
    let mut ranks = HashMap::from([(0, 0)]);
    let mut hasher = DefaultHasher::new();
    for (before, after) in before.iter().zip(after) {
        let next = ranks.len();
        hasher.write_usize(*ranks.entry(after.wrapping_sub(*before)).or_insert(next));
    }
    hasher.finish()
}
