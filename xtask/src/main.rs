//! Project tasks: fetch the benchmark data, reproduce the paper.

fn main() {}
