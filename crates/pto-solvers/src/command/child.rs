//! One running copy of a solver.
//!
//! Pipes have no time limits, so threads do the reading and writing and the caller waits on them.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{self, Path};
use std::process::{self, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

/// How long a solver has to exit by itself once its input is closed.
const GRACE: Duration = Duration::from_millis(200);
/// How much of the end of standard error is kept.
const TAIL_BYTES: usize = 2000;
/// An answer may be this much longer than 16 times its request.
const SPARE_BYTES: usize = 1 << 20;

pub(super) enum Failure {
    TimedOut,
    Closed,
    Endless,
}

#[derive(Debug)]
pub(super) struct Child {
    process: process::Child,
    /// Dropping it closes the solver's input.
    requests: Option<Sender<String>>,
    answers: Receiver<Result<String, Failure>>,
    tail: Arc<Mutex<Vec<u8>>>,
    /// Disconnects once standard error is read to its end.
    drained: Receiver<()>,
}

impl Child {
    pub(super) fn start(argv: &[String], directory: Option<&Path>) -> io::Result<Self> {
        let program = Path::new(&argv[0]);
        // Platforms differ in which folder a relative program starts from.
        let mut command = match directory {
            Some(directory) if program.components().count() > 1 => {
                process::Command::new(path::absolute(directory.join(program))?)
            }
            _ => process::Command::new(program),
        };
        if let Some(directory) = directory {
            command.current_dir(directory);
        }
        command
            .args(&argv[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // A terminal's Ctrl-C goes to the whole group, and saving the best model needs the solver.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command.spawn()?;
        let pipes = (process.stdin.take(), process.stdout.take(), process.stderr.take());

        let (requests, inbox) = mpsc::channel();
        let (outbox, answers) = mpsc::channel();
        let (draining, drained) = mpsc::channel();
        let tail = Arc::<Mutex<Vec<u8>>>::default();
        // From here on, an early return still reaps the process.
        let child =
            Self { process, requests: Some(requests), answers, tail: tail.clone(), drained };
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        thread::Builder::new().spawn(move || converse(stdin, stdout, inbox, outbox))?;
        thread::Builder::new().spawn(move || {
            keep_tail(stderr, &tail);
            drop(draining);
        })?;
        Ok(child)
    }

    pub(super) fn ask(&self, request: String, limit: Duration) -> Result<String, Failure> {
        self.requests
            .as_ref()
            .and_then(|sender| sender.send(request).ok())
            .ok_or(Failure::Closed)?;
        self.answers.recv_timeout(limit).map_err(|error| match error {
            RecvTimeoutError::Timeout => Failure::TimedOut,
            RecvTimeoutError::Disconnected => Failure::Closed,
        })?
    }

    /// Ends it, and returns how it exited and the end of its standard error.
    pub(super) fn finish(mut self) -> (Option<ExitStatus>, String) {
        let status = self.reap();
        // A process that the solver started may hold the pipe open for ever.
        _ = self.drained.recv_timeout(GRACE);
        let tail = self.tail.lock().map(|tail| String::from_utf8_lossy(&tail).trim().to_owned());
        (status, tail.unwrap_or_default())
    }

    /// The status, if it exited by itself.
    fn reap(&mut self) -> Option<ExitStatus> {
        self.requests = None;
        let start = Instant::now();
        while let Ok(status) = self.process.try_wait() {
            if status.is_some() {
                return status;
            }
            if start.elapsed() > GRACE {
                break;
            }
            thread::sleep(Duration::from_millis(1));
        }
        // These fail only if it is gone already.
        _ = self.process.kill();
        _ = self.process.wait();
        None
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.reap();
    }
}

fn converse(
    mut stdin: impl Write,
    stdout: impl Read,
    inbox: Receiver<String>,
    outbox: Sender<Result<String, Failure>>,
) {
    let mut stdout = BufReader::new(stdout);
    for request in inbox {
        // Even a solver that has stopped reading may have left a line that says why.
        _ = stdin.write_all(request.as_bytes());
        let (mut line, most) = (Vec::new(), 16 * request.len() + SPARE_BYTES);
        let answer = match stdout.by_ref().take(most as u64).read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => Err(Failure::Closed),
            Ok(length) if length == most => Err(Failure::Endless),
            Ok(_) => Ok(String::from_utf8_lossy(&line).into_owned()),
        };
        if outbox.send(answer).is_err() {
            return;
        }
    }
}

/// Reads to the end, since a solver would block on a full pipe.
fn keep_tail(mut stderr: impl Read, tail: &Mutex<Vec<u8>>) {
    let mut buffer = [0; 8192];
    while let (Ok(length @ 1..), Ok(mut tail)) = (stderr.read(&mut buffer), tail.lock()) {
        tail.extend(&buffer[..length]);
        let excess = tail.len().saturating_sub(TAIL_BYTES);
        tail.drain(..excess);
    }
}
