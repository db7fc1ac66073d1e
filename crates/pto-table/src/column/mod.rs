//! Interprets a stored column as numbers, times or labels.

mod affixes;
mod base;
mod kind;
mod labels;
pub(crate) mod marks;
mod numbers;
pub(crate) mod orders;
mod ranges;
mod times;

pub use base::Column;
pub use labels::Labels;
pub use times::Stamp;
