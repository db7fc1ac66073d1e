//! Finds the table among the rows of a text file or a worksheet.

mod assembler;
pub(super) mod header;
mod row;
mod totals;

pub(super) use assembler::Assembler;
pub(super) use row::{NO_DELIMITER, Row};
