//! Choosing amounts of items under any number of limits.
//!
//! A selection has few rows and many bounded columns. So it is solved on a dense simplex tableau,
//! from which branch and bound drops every item that its reduced cost settles.

mod builder;
mod conflict;
mod constraints;
mod dominance;
mod limit;
mod problem;
mod roles;
mod rows;
mod search;
mod simplex;
mod states;
mod tableau;

pub use builder::SelectionBuilder;
pub use limit::Limit;
pub use problem::Selection;
pub use roles::{LineUp, Role};
