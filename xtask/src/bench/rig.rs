//! Starts either side of a benchmark as a process of its own, and measures it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Rows, duration, median};
use crate::Outcome;
use crate::experiment::root;
use crate::measure::{Ran, Timing, measure};

const PEERS: [&str; 8] =
    ["distributed", "gurobipy", "highspy", "lightgbm", "ortools", "pandas", "pyepo", "torch"];

pub struct Rig {
    apoc: PathBuf,
    python: Option<PathBuf>,
    pub repeats: usize,
    pub scratch: tempfile::TempDir,
}

impl Rig {
    pub fn new(apoc: PathBuf, python: Option<PathBuf>, repeats: usize) -> Outcome<Self> {
        Ok(Self { apoc, python, repeats, scratch: tempfile::tempdir()? })
    }

    /// `apoc command configs/config.toml`, with the space-separated `settings`, to its end.
    pub fn job(&self, command: &str, config: &str, settings: &str, threads: usize) -> Outcome<Ran> {
        self.job_until(command, config, settings, threads, |_| false)
    }

    /// The same, killed at the first line of its log that is `enough`.
    pub fn job_until(
        &self,
        command: &str,
        config: &str,
        settings: &str,
        threads: usize,
        enough: impl Fn(&str) -> bool,
    ) -> Outcome<Ran> {
        let mut apoc = self.apoc();
        apoc.arg(command).arg(root().join("configs").join(config).with_extension("toml"));
        apoc.args(["--json", "-vv", "--force", "--out", "run", "--threads", &threads.to_string()]);
        apoc.args(settings.split_whitespace().flat_map(|setting| ["--set", setting]));
        measure(apoc, enough)
    }

    /// The command, in the scratch folder.
    pub fn apoc(&self) -> Command {
        let mut apoc = Command::new(&self.apoc);
        apoc.current_dir(self.scratch.path());
        apoc
    }

    /// Python, on a file of `xtask/peers`.
    fn python(&self, script: &str) -> Outcome<Command> {
        let mut python = Command::new(self.python.clone().map_or_else(environment, Ok)?);
        python.arg(root().join("xtask/peers").join(script));
        Ok(python)
    }

    /// The answer of a `script` that reads one JSON request.
    pub fn script<T: DeserializeOwned>(&self, script: &str, request: &Value) -> Outcome<T> {
        let input = self.scratch.path().join("request.json");
        std::fs::write(&input, request.to_string())?;
        let input = std::fs::File::open(input)?;
        let output = self.python(script)?.stdin(input).stderr(Stdio::inherit()).output()?;
        if !output.status.success() {
            return Err("the peer failed; see above".into());
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    pub fn peer(&self) -> Outcome<Peer> {
        let mut peer = self.python("serve.py")?;
        peer.arg(root());
        let mut child = peer.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        Ok(Peer { child, answers })
    }
}

/// Python, which times each request itself, so that its imports and its reading are not counted.
pub struct Peer {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Peer {
    /// None if that side cannot run here, as Gurobi cannot without its licence.
    pub fn time(&mut self, request: &Value) -> Outcome<Option<Timing>> {
        writeln!(self.child.stdin.as_mut().ok_or("no pipe")?, "{request}")?;
        Ok(serde_json::from_str(&self.answers.next().ok_or("the peer failed; see above")??)?)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it. Its status says nothing that an answer has not.
        let _ = self.child.wait();
    }
}

fn environment() -> Outcome<PathBuf> {
    let folder = root().join("target/peers");
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let ready = folder.join("ready");
    if !std::fs::read_to_string(&ready).is_ok_and(|installed| installed == PEERS.join(" ")) {
        let run = |command: &mut Command| match command.stdout(std::io::stderr()).status() {
            Ok(status) if status.success() => Ok(()),
            _ => Err("cannot install the peers; give a Python that has them with --python"),
        };
        run(Command::new(Path::new("python3")).args(["-m", "venv"]).arg(&folder))?;
        run(Command::new(&python).args(["-m", "pip", "install"]).args(PEERS).arg(root()))?;
        std::fs::write(ready, PEERS.join(" "))?;
    }
    Ok(python)
}

/// The runs of each side of one piece of work. The first side is the one that the others are over.
pub struct Contest {
    work: String,
    sides: Vec<(String, Vec<Timing>)>,
}

impl Contest {
    pub fn new(work: impl Into<String>) -> Self {
        Self { work: work.into(), sides: Vec::new() }
    }

    pub fn add(&mut self, side: &str, timing: impl Into<Option<Timing>>) {
        if !self.sides.iter().any(|(name, _)| name == side) {
            self.sides.push((side.into(), Vec::new()));
        }
        let runs = self.sides.iter_mut().find(|(name, _)| name == side);
        runs.into_iter().zip(timing.into()).for_each(|((_, runs), timing)| runs.push(timing));
    }

    pub fn table(contests: &[Self]) -> Rows {
        let header = ["Work", "Side", "Median", "Ratio", "Regret", "Peak MB"];
        let mut rows = vec![header.map(String::from).to_vec()];
        for Self { work, sides } in contests {
            let seconds = |runs: &[Timing]| median(runs.iter().map(|run| run.seconds));
            for (position, (side, runs)) in sides.iter().enumerate() {
                let regret = median(runs.iter().filter_map(|run| run.regret));
                let peak = runs.iter().map(|run| run.megabytes).fold(0.0, f64::max);
                let ratio = seconds(runs) / seconds(&sides[0].1);
                let shown =
                    |is_known: bool, text: String| if is_known { text } else { String::new() };
                rows.push(vec![
                    shown(position == 0, work.clone()),
                    side.clone(),
                    if runs.is_empty() { "did not run".into() } else { duration(seconds(runs)) },
                    shown(position > 0 && ratio.is_finite(), format!("{ratio:.2}")),
                    shown(regret.is_finite(), format!("{regret:.1}")),
                    shown(peak > 0.0, format!("{peak:.0}")),
                ]);
            }
        }
        rows
    }
}
