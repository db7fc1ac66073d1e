//! Linear and mixed-integer programs, from LP and MPS files or from code.

mod answer;
mod builder;
mod built_in;
mod choices;
mod engine;
mod fence;
#[cfg(feature = "highs")]
mod highs;
mod model;
mod options;
mod presolve;
mod problem;
mod program;
mod read;
mod scaling;

pub use builder::{LinearModelBuilder, LinearVariable};
pub use model::LinearModel;
pub use options::{LinearOptions, LinearSolver};
pub(crate) use presolve::tidy;
pub use problem::LinearProgram;
