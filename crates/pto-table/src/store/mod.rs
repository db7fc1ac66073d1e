//! What every source is read into: columns of text, and the place of each row.

mod field;
mod packed;
mod places;
mod sheet;

pub use field::Kind;
pub(crate) use field::{Declared, Field, MarkEvidence, OrderEvidence};
pub(crate) use packed::PackedCells;
pub(crate) use places::Origin;
pub(crate) use sheet::{LeftOut, Sheet};
