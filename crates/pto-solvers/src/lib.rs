#![doc = include_str!("../README.md")]

#[cfg(feature = "command")]
mod command;
mod decision;
mod error;
mod floor;
mod headroom;
mod knapsack;
mod linear;
mod probe;
mod problem;
mod regret;
mod relaxation;
mod rescaled;
mod schedule;
mod selection;
mod shortest_path;
mod storage;
mod top_k;
mod truth;

#[cfg(feature = "command")]
pub use command::{CommandProblem, SolverCommand};
pub use decision::Decision;
pub use error::{Error, Result};
pub use knapsack::Knapsack;
pub use linear::{
    LinearModel, LinearModelBuilder, LinearOptions, LinearProgram, LinearSolver, LinearVariable,
};
pub use problem::{Problem, Sense, Solution, State};
pub use regret::{Realized, Regret};
pub use relaxation::{Polytope, PolytopeColumn, Relaxation};
pub use schedule::{Schedule, ScheduleOptions};
pub use selection::{Limit, Selection, SelectionBuilder};
pub use shortest_path::{Graph, ShortestPath};
pub use storage::{Storage, StorageOptions};
pub use top_k::TopK;
pub use truth::{Task, Truth};
