//! A table, and the ways to make one table from others.

mod base;
mod builder;
mod concat;
mod lookup;
mod select;
mod stack;

pub use base::Table;
pub use builder::NewColumn;
pub use lookup::normalize_name;
pub use stack::Source;
