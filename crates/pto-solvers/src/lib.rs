#![doc = include_str!("../README.md")]

#[cfg(feature = "command")]
mod command;
mod decision;
mod error;
mod knapsack;
mod linear;
mod problem;
mod regret;
mod relaxation;
mod rescaled;
mod shortest_path;
mod top_k;
mod truth;

#[cfg(feature = "command")]
pub use command::{CommandProblem, SolverCommand};
pub use decision::Decision;
pub use error::{Error, Result};
pub use knapsack::Knapsack;
pub use linear::{LinearModel, LinearOptions, LinearProgram};
pub use problem::{Problem, Sense, Solution};
pub use regret::Regret;
pub use relaxation::{Polytope, PolytopeColumn, Relaxation};
pub use shortest_path::{Graph, ShortestPath};
pub use top_k::TopK;
pub use truth::{Task, Truth};
