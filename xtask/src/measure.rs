//! Runs `apoc` as a process of its own, and measures it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::Deserialize;
use serde_json::Value;
use wait4::Wait4;

use crate::Outcome;

/// One run of one side.
#[derive(Clone, Copy, Deserialize)]
pub struct Timing {
    pub seconds: f64,
    /// The mean validation regret that it reached.
    pub regret: Option<f64>,
    #[serde(default)]
    pub megabytes: f64,
}

/// A run of `apoc`: the whole process, and each line of its log with the time that it appeared.
pub struct Ran {
    pub whole: Timing,
    pub log: Vec<(f64, String)>,
    pub cpu_seconds: f64,
    /// Its JSON.
    pub printed: Value,
}

impl Ran {
    /// The run, timed from its start to the first line that has `words`.
    pub fn until(&self, words: &str) -> Outcome<Timing> {
        let line = self.log.iter().find(|line| line.1.contains(words));
        Ok(Timing { seconds: line.ok_or(format!("apoc did not log `{words}`"))?.0, ..self.whole })
    }

    /// Its one training, without reading and saving.
    pub fn training(&self) -> Outcome<Timing> {
        let seconds = self.log.iter().find_map(|line| field(&line.1, "seconds"));
        Ok(Timing { seconds: seconds.ok_or("apoc logged no trial")?, ..self.whole })
    }
}

/// The number in a log line's `key=…`.
pub fn field(line: &str, key: &str) -> Option<f64> {
    line.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('=')?.parse().ok())
}

pub fn measure(mut command: Command, enough: impl Fn(&str) -> bool) -> Outcome<Ran> {
    let (result, started) = (tempfile::NamedTempFile::new()?, Instant::now());
    let mut child = command.stdout(result.reopen()?).stderr(Stdio::piped()).spawn()?;
    let (mut log, mut killed) = (Vec::new(), false);
    for line in BufReader::new(child.stderr.take().ok_or("no pipe")?).lines() {
        let line = line?;
        killed = enough(&line);
        log.push((started.elapsed().as_secs_f64(), line));
        if killed {
            child.kill()?;
            break;
        }
    }
    let (ended, seconds) = (child.wait4()?, started.elapsed().as_secs_f64());
    if !(killed || ended.status.success()) {
        let cause = log.last().map_or("", |line| &line.1);
        let remedy =
            "the tables come from `cargo xtask fetch-data --daily` and `cargo xtask generate`";
        return Err(format!("apoc failed ({cause}); {remedy}").into());
    }
    let printed: Value = serde_json::from_reader(result).unwrap_or_default();
    let (regret, megabytes) =
        (printed["validation"]["mean"].as_f64(), ended.rusage.maxrss as f64 / 1e6);
    let cpu_seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Ok(Ran { whole: Timing { seconds, regret, megabytes }, log, cpu_seconds, printed })
}
