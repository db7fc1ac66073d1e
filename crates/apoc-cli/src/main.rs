//! The apoc command: decisions from a table, with a searched training loss.

fn main() {}
