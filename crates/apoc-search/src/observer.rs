use crate::Outlook;

/// Watches a job's progress, from any thread.
pub trait Observer: Sync {
    /// The job is about to start, and will take about this much. By default it is logged.
    fn expect(&self, outlook: &Outlook) {
        tracing::info!("this will take {outlook}");
    }

    /// A stage of about `steps` gradient steps begins, and the one before it is over.
    fn begin(&self, _stage: &str, _steps: usize) {}

    /// This many more of the stage's steps are done, or were saved by stopping early.
    fn advance(&self, _steps: usize) {}
}

/// The observer that shows nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Silent;

impl Observer for Silent {}
