//! A table, and the ways to make one table from others.

mod base;
mod concat;
mod lookup;
mod select;
mod stack;

pub use base::Table;
pub use lookup::normalize_name;
pub use stack::Source;
