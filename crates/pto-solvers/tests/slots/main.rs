//! Schedules and storage, against brute force, linear programs and reference optima.

#[path = "../solvers/case.rs"]
mod case;
mod families;
mod paced;
mod reference;
mod relaxations;
mod schedule;
#[path = "../solvers/shared.rs"]
mod shared;
mod storage;
