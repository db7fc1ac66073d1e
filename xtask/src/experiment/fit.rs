//! Cells that are one `apoc search` or `apoc train`, or any other work whose result is JSON.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Lab, Setup};
use crate::Outcome;
use crate::measure::measure;

/// One model on the test data.
#[derive(Serialize, Deserialize)]
pub struct Tested {
    /// Each test instance's id and regret, oldest first.
    pub regrets: Vec<(String, f64)>,
    /// What finding the model took, on one thread.
    pub cpu_seconds: f64,
}

impl Lab {
    /// The run folder of [`Self::fit`].
    pub fn run_folder(&self, setup: &Setup, seed: usize) -> PathBuf {
        self.cell_folder(setup, &format!("seed {seed}"))
    }

    /// `apoc command` on `setup`.
    pub fn fit(&self, command: &str, setup: &Setup, seed: usize) -> Outcome<Tested> {
        self.once(setup, &format!("seed {seed}"), || {
            let (folder, mut apoc) = (self.run_folder(setup, seed), Command::new(&self.apoc));
            apoc.arg(command).arg(setup.file()).arg("--out").arg(&folder);
            apoc.args(["--force", "--quiet", "--threads", "1", "--seed", &seed.to_string()]);
            apoc.args(setup.settings.iter().flat_map(|setting| ["--set", setting]));
            let cpu_seconds = measure(apoc, |_| false)?.cpu_seconds;
            let mut regrets = Vec::new();
            for line in csv::Reader::from_path(folder.join("regret.csv"))?.records() {
                let line = line?;
                regrets.push((line[0].to_owned(), line[1].parse()?));
            }
            Ok(Tested { regrets, cpu_seconds })
        })
    }

    /// The result of `work`, which is done again only if `setup` or its config has changed.
    pub fn once<T: Serialize + DeserializeOwned>(
        &self,
        setup: &Setup,
        name: &str,
        work: impl FnOnce() -> Outcome<T>,
    ) -> Outcome<T> {
        let folder = self.cell_folder(setup, name);
        let file = folder.join("done.json");
        let asked = fs::read_to_string(setup.file())? + &setup.settings.join("\n");
        let saved = serde_json::from_slice::<(String, T)>(&fs::read(&file).unwrap_or_default());
        if let Some((_, result)) = saved.ok().filter(|saved| saved.0 == asked) {
            return Ok(result);
        }
        eprintln!("{}: {name}", setup.name);
        let result = work()?;
        fs::create_dir_all(folder)?;
        fs::write(file, serde_json::to_vec(&(asked, &result))?)?;
        Ok(result)
    }
}
