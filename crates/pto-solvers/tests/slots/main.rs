//! Schedules and storage, against brute force, linear programs and reference optima.

mod families;
mod reference;
mod relaxations;
mod schedule;
#[path = "../solvers/shared.rs"]
mod shared;
mod storage;
