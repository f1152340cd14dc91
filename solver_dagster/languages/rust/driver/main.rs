//! Loads a compiled solution and calls it on each line of `cases`. It never sees an expected value.
//!
//! `languages/driver.py` describes the arguments, the files and the exit statuses.

mod calibrate;
mod meter;
mod system;

use std::fs::File;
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
    let call = system::load_solution();
    let cases = BufReader::new(File::open("cases").expect("the cases")).lines();
    for (number, case) in (0..).zip(cases) {
        let case = case.expect("a case");
        let mut answer = Writer::new(number < answers_wanted);
        meter.start_case();
        call(&mut Reader::new(&case), &mut answer);
        meter.finish_case(answer.microseconds, &answer.finish());
    }
    exit(0)
}
