//! The policies, the intervals, and the search's handling of failure.

mod failures;
mod policies;
