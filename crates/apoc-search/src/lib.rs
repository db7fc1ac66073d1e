//! Automatic loss search (APOC) and fair comparison of methods.
