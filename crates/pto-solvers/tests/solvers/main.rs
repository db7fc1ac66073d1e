//! The solvers against reference optima and brute force, and regret on top of them.

mod families;
mod reference;
mod shared;
