//! The solvers against reference optima and brute force, and regret on top of them.

mod families;
mod knapsack;
mod linear;
mod linear_files;
mod reference;
mod shared;
mod shortest_path;
mod top_k;
mod truth;
