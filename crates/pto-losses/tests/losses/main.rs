//! Tests of the losses. Those that loop over `Kind::all()` enrol a new loss by themselves.

mod learning;
mod support;
