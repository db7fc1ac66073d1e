//! The crate's integration tests.

mod own_solver;
mod prepare;
mod table;
