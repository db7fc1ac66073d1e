#![doc = include_str!("../README.md")]

#[cfg(feature = "command")]
mod command;
mod decision;
mod distribution;
mod error;
mod floor;
mod headroom;
mod knapsack;
mod linear;
mod order;
mod probe;
mod problem;
mod regret;
mod relaxation;
mod rescaled;
mod schedule;
mod selection;
mod shortest_path;
mod site;
mod storage;
mod top_k;
mod truth;

#[cfg(feature = "command")]
pub use command::{CommandProblem, SolverCommand};
pub use decision::Decision;
pub use distribution::{Distribution, LEVELS, Prediction, Quantity, Stake};
pub use error::{Error, Result};
pub use knapsack::Knapsack;
pub use linear::{
    LinearModel, LinearModelBuilder, LinearOptions, LinearProgram, LinearSolver, LinearVariable,
};
pub use order::{Order, OrderItem, OrderOptions, Reported};
pub use problem::{Details, Problem, Sense, Solution, State};
pub use regret::{Realized, Regret};
pub use relaxation::{Polytope, PolytopeColumn, Relaxation};
pub use schedule::{Schedule, ScheduleOptions};
pub use selection::{Limit, LineUp, Role, Selection, SelectionBuilder};
pub use shortest_path::{Graph, ShortestPath};
pub use site::{Series, Site, SiteSeries};
pub use storage::{CarriedStorage, Storage, StorageOptions};
pub use top_k::TopK;
pub use truth::{Task, Truth};
