//! Selections, models built in code, HiGHS, and model files that are easy to misread.

mod builder;
mod families;
#[cfg(feature = "highs")]
mod highs;
mod misreads;
mod selection;
#[path = "../solvers/shared.rs"]
mod shared;
