//! A fixed piece of work, whose CPU time says how fast this machine is right now.

use std::collections::HashMap;
use std::hint::black_box;

use crate::system;

const ROUNDS: usize = 7;
const VALUES: usize = 100_000;

/// The median of several rounds, so that one disturbed round does not count.
pub fn microseconds() -> u64 {
    let mut rounds = [(); ROUNDS].map(|()| {
        let started = system::usage().microseconds;
        work();
        system::usage().microseconds - started
    });
    rounds.sort();
    rounds[ROUNDS / 2]
}

/// Allocation, hashing, sorting and a dynamic programme: what solutions spend their time on.
fn work() {
    let next = |value: &u64| Some(value * 48_271 % 2_147_483_647);
    let mut values: Vec<u64> = std::iter::successors(Some(1), next).take(VALUES).collect();
    let mut counts = HashMap::new();
    for value in &values {
        *counts.entry(value % 50_000).or_insert(0_u32) += 1;
    }
    values.sort();
    for step in 1..20 {
        for at in step..VALUES {
            values[at] = (values[at] + values[at - step]) % 1_000_000_007;
        }
    }
    black_box((values, counts));
}
