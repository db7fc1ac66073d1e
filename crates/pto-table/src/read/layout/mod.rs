//! Finds the table among the rows of a text file or a worksheet.

mod assembler;
mod class;
pub(super) mod header;
mod row;
mod stacked;
mod totals;

pub(super) use assembler::Assembler;
pub(super) use row::{NO_DELIMITER, Row};
