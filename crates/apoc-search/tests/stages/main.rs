//! The parts of a search, one by one: races, the refit, budgets, the pool and deadlines.

mod budgets;
mod halting;
mod intervals;
mod pool;
mod races;
mod refit;
mod support;
mod tuning;
