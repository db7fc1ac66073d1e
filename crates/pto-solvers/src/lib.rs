//! Optimisation problems with a linear objective, their exact solvers, and regret.
//!
//! A [`Problem`] holds one instance's constraints. A [`Truth`] holds the values that came true
//! and the best decisions under them, and so measures the regret of any forecast.
//!
//! ```
//! use pto_solvers::{Sense, TopK, Truth};
//!
//! // Buy in the two cheapest of four hours.
//! let prices = Truth::single(&[30.0, 10.0, 20.0, 50.0], TopK::new(4, 2, Sense::Min)?)?;
//! // This forecast picks hours 0 and 1, which cost 40 where 30 was possible.
//! assert_eq!(prices.regret(&[15.0, 12.0, 25.0, 40.0])?.total, 10.0);
//! # Ok::<(), pto_solvers::Error>(())
//! ```

mod decision;
mod error;
mod knapsack;
mod problem;
mod regret;
mod relaxation;
mod shortest_path;
mod top_k;
mod truth;

pub use decision::Decision;
pub use error::{Error, Result};
pub use knapsack::Knapsack;
pub use problem::{Problem, Sense, Solution};
pub use regret::Regret;
pub use relaxation::Relaxation;
pub use shortest_path::{Graph, ShortestPath};
pub use top_k::TopK;
pub use truth::{Task, Truth};
