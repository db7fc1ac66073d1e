//! The crates' warnings, kept until a thread that holds the GIL passes them to `logging`.

use std::io;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use tracing_subscriber::filter::LevelFilter;

static WAITING: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Queue;

impl io::Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line).trim().into();
        WAITING.lock().unwrap_or_else(PoisonError::into_inner).push(text);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Work that may warn calls this first. Importing must not, as the command has its own logging.
pub fn start() {
    let logs = tracing_subscriber::fmt().with_max_level(LevelFilter::WARN).with_writer(|| Queue);
    // It fails only if it was called before, and that subscriber still serves.
    let _ = logs.with_level(false).with_target(false).without_time().try_init();
}

pub fn pass_on(py: Python) -> PyResult<()> {
    let waiting = std::mem::take(&mut *WAITING.lock().unwrap_or_else(PoisonError::into_inner));
    for line in waiting {
        py.import("logging")?
            .call_method1("getLogger", ("apoc",))?
            .call_method1("warning", (line,))?;
    }
    Ok(())
}
