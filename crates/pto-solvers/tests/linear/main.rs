//! Selections, orders and sites, models built in code, HiGHS, and model files that are easy to misread.

mod batteries;
mod builder;
#[path = "../solvers/case.rs"]
mod case;
mod families;
mod groups;
#[cfg(feature = "highs")]
mod highs;
mod misreads;
mod orders;
mod roles;
mod selection;
#[path = "../solvers/shared.rs"]
mod shared;
