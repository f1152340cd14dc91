//! A fixed piece of work, whose CPU time says how fast this machine is right now.

use std::collections::HashMap;
use std::hint::black_box;

use crate::system;

const VALUES: usize = 400_000;

/// Arithmetic, allocation, hashing and sorting: what solutions spend their time on.
pub fn microseconds() -> u64 {
    let started = system::usage().microseconds;
    let next = |value: &u64| Some(value * 48_271 % 2_147_483_647);
    let mut values: Vec<u64> = std::iter::successors(Some(1), next).take(VALUES).collect();
    let mut counts = HashMap::new();
    for value in &values {
        *counts.entry(value % 200_000).or_insert(0_u32) += 1;
    }
    values.sort();
    black_box((values, counts));
    system::usage().microseconds - started
}
