use std::fmt::Debug;

use pto_solvers::Decision;

/// Keeps the decisions that a study's pool was given, so that a resumed job need not ask a slow
/// solver for them again. One store serves one study.
pub trait PoolStore: Debug + Send + Sync {
    /// What [`Self::keep`] was given for this round of growth and this task, if anything.
    fn recall(&self, round: usize, task: usize) -> Option<Vec<Decision>>;

    /// Keeps what one round found for one task.
    fn keep(&self, round: usize, task: usize, decisions: &[Decision]);
}
