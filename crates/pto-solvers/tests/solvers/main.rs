//! The solvers against reference optima and brute force, and regret on top of them.

mod case;
#[cfg(all(unix, feature = "command"))]
mod command;
mod families;
mod knapsack;
mod linear;
mod linear_files;
mod reference;
mod shared;
mod shortest_path;
mod top_k;
mod truth;
