//! Runs the stages: a table and a schema become instances to decide, or scenarios to learn from.

mod cases;
mod deal;
pub(crate) mod due;
mod gaps;
pub(crate) mod labelled;
pub(crate) mod loader;
mod pose;
pub(crate) mod split;
pub(crate) mod splits;
pub(crate) mod today;
pub(crate) mod walk;
