//! The policies, the intervals, and the search's handling of failure.

mod estimates;
mod failures;
mod policies;
