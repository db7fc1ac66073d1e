//! Ctrl-C and SIGTERM.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// The exit status after either signal.
pub const INTERRUPTED: u8 = 130;

#[derive(Clone)]
pub struct Signals {
    /// Set by a signal that a job has the time to answer.
    pub stop: Arc<AtomicBool>,
    exits: Arc<AtomicBool>,
}

impl Signals {
    /// From now on a signal ends the process at once, until [`Self::defer`].
    pub fn watch() -> Self {
        let signals = Self { stop: Arc::default(), exits: Arc::new(true.into()) };
        for signal in [SIGINT, SIGTERM] {
            // Without these the signal ends the process, and the journal still has the run.
            let _ = flag::register_conditional_shutdown(
                signal,
                INTERRUPTED.into(),
                signals.exits.clone(),
            )
            .and_then(|_| flag::register(signal, signals.exits.clone()))
            .and_then(|_| flag::register(signal, signals.stop.clone()));
        }
        signals
    }

    /// There is work to save, so the first signal only sets `stop`. A second still ends the process.
    pub fn defer(&self) {
        self.exits.store(self.stop.load(Ordering::SeqCst), Ordering::SeqCst);
    }
}
