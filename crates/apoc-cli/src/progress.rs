//! Standard error: the progress bar, and log lines that do not tear it.

use std::io::{self, Write};

use apoc_search::{Observer, Outlook};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tracing::level_filters::LevelFilter;

use crate::args::Common;
use crate::signals::Signals;

#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    quiet: bool,
    pub signals: Signals,
}

/// Sets up logging, and a bar that shows only on a terminal.
pub fn start(common: &Common) -> Progress {
    let target =
        if common.quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
    let progress = Progress {
        bar: ProgressBar::with_draw_target(None, target),
        quiet: common.quiet,
        signals: Signals::watch(),
    };
    progress.clear();
    let level = match common.verbose {
        _ if common.quiet => LevelFilter::ERROR,
        0 => LevelFilter::WARN,
        1 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    let writer = progress.clone();
    let logs = tracing_subscriber::fmt().with_max_level(level).with_target(false).without_time();
    logs.log_internal_errors(false).with_writer(move || writer.clone()).init();
    progress
}

impl Progress {
    /// Takes the bar off the screen until the next stage begins.
    pub fn clear(&self) {
        self.bar.set_style(style(""));
        self.bar.finish_and_clear();
    }

    /// Tells the user something that is not a fault.
    pub fn note(&self, text: &str) {
        if !self.quiet {
            // A note that cannot be shown changes no result.
            let _ = writeln!(self.clone(), "note: {text}");
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("=> ")
}

impl Observer for Progress {
    fn expect(&self, outlook: &Outlook) {
        self.note(&format!("this will take {outlook}"));
    }

    fn begin(&self, stage: &str, steps: usize) {
        self.signals.defer();
        tracing::info!(steps, "{stage}");
        self.bar.reset();
        self.bar.set_length(steps as u64);
        self.bar.set_message(stage.to_owned());
        self.bar.set_style(style("{msg:24} [{wide_bar}] {percent:>3}%, {eta} left"));
    }

    fn advance(&self, steps: usize) {
        self.bar.inc(steps as u64);
    }
}

impl Write for Progress {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bar.suspend(|| io::stderr().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
