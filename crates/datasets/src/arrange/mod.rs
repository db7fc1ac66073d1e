//! Stage 2: rows become instances of items.

pub(crate) mod group;
pub(crate) mod order;
pub(crate) mod period;
pub(crate) mod wide;
