//! Runs the stages: a table and a schema become instances to decide, or scenarios to learn from.

mod cases;
pub(crate) mod due;
pub(crate) mod fill;
mod gaps;
pub(crate) mod labelled;
pub(crate) mod loader;
pub(crate) mod pose;
pub(crate) mod scenario;
pub(crate) mod split;
pub(crate) mod splits;
pub(crate) mod ties;
pub(crate) mod walk;
