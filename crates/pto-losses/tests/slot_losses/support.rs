//! The other tests' support, with these problems as its families.

#[allow(dead_code)]
#[path = "../losses/support.rs"]
mod shared;

use std::sync::Arc;

use pto_solvers::{Schedule, ScheduleOptions, Sense, Storage, StorageOptions};
pub use shared::*;

pub fn schedule(size: usize, length: usize, options: ScheduleOptions) -> Problems {
    vec![Arc::new(Schedule::new(size, length, Sense::Min, &options).unwrap())]
}

pub fn storage(size: usize, options: StorageOptions) -> Problems {
    vec![Arc::new(Storage::new(&vec![1.0; size], &options).unwrap())]
}

pub fn battery() -> StorageOptions {
    StorageOptions::new(2.0, 1.0).with_efficiency(0.9).with_wear_cost(0.1)
}

pub fn families() -> Vec<(&'static str, Problems)> {
    let runs = ScheduleOptions::default;
    vec![
        ("one run", schedule(7, 3, runs().with_max_runs(1))),
        ("long runs", schedule(8, 4, runs().with_min_run(2).with_start_cost(0.3))),
        ("storage", storage(5, battery())),
    ]
}

/// Relaxations without an interior, and ones long enough to be factorised within their envelope.
pub fn degenerate() -> Vec<(&'static str, Problems)> {
    let runs = ScheduleOptions::default;
    vec![
        ("always on", schedule(4, 4, runs().with_start_cost(1.0).with_breaks([2]))),
        (
            "a day of runs",
            schedule(24, 9, runs().with_min_run(2).with_max_runs(3).with_breaks([7])),
        ),
        ("no capacity", storage(3, StorageOptions::new(0.0, 1.0))),
        ("no power", storage(3, StorageOptions::new(1.0, 0.0))),
        ("just in time", storage(2, StorageOptions::new(2.0, 1.0).with_end(2.0))),
        ("a day of storage", storage(24, battery().with_start(1.0).with_max_cycles(1.5))),
    ]
}
