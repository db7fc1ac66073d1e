//! Stage 1: what the columns mean.

pub(crate) mod columns;
pub(crate) mod filter;
pub(crate) mod fold;
pub(crate) mod parts;
pub(crate) mod past;
