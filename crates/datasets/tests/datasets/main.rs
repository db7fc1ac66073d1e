//! The crate's integration tests.

mod table;
