//! Reads delimited text.

mod delimited;
mod lines;

pub(super) use delimited::read;
