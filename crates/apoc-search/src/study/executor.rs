use std::fmt::Debug;
use std::ops::ControlFlow;

use pto_train::Fit;

use crate::{Result, Study, Trial};

/// Gets a trial's result from somewhere: this thread, a journal or a cluster.
///
/// Every thread of the rayon pool calls it with one trial at a time, and may wait in it.
pub trait Executor: Debug + Send + Sync {
    /// What [`Study::run`] gives for these arguments. [`crate::Error::Executor`] ends the whole
    /// job; any other error is that trial's failure.
    fn run(
        &self,
        study: &Study,
        trial: &Trial,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit>;

    /// Whether its trials run in other processes, so that this one need not grow a pool for them.
    fn is_remote(&self) -> bool {
        false
    }
}

/// The executor that trains on the calling thread.
#[derive(Debug, Clone, Copy, Default)]
pub struct Local;

impl Executor for Local {
    fn run(
        &self,
        study: &Study,
        trial: &Trial,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        study.run(trial, progress)
    }
}
