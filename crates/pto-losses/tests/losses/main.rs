//! Tests of the losses. Those that loop over `Kind::all()` enrol a new loss by themselves.

mod cache;
mod contract;
mod fixed_costs;
mod gradients;
mod learning;
mod reference;
mod relaxations;
mod support;
