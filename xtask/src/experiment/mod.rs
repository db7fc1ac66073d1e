//! Long experiments as cells: each is one run of `apoc`, and a finished one is never run again.

mod fit;
mod table;
mod tuning;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use apoc_run::Config;
use apoc_search::{Comparison, ModelKind};
use serde::Deserialize;

pub use fit::Tested;
pub use table::{Scale, markdown, versus};
pub use tuning::TuningTable;

use crate::Outcome;

/// A config and the settings laid over it.
#[derive(Debug, Clone)]
pub struct Setup {
    pub name: String,
    config: &'static str,
    settings: Vec<String>,
}

impl Setup {
    /// `config` is a file under `configs/`, without its ending.
    pub fn new(name: impl Into<String>, config: &'static str) -> Self {
        Self { name: name.into(), config, settings: Vec::new() }
    }

    pub fn file(&self) -> PathBuf {
        root().join("configs").join(self.config).with_extension("toml")
    }

    /// The same setup with more `section.key=value` settings.
    pub fn with(mut self, settings: &[impl AsRef<str>]) -> Self {
        self.settings.extend(settings.iter().map(|setting| setting.as_ref().to_owned()));
        self
    }

    /// A variation, whose cells are kept apart under a longer name.
    pub fn variant(&self, name: &str, settings: &[impl AsRef<str>]) -> Self {
        Self { name: format!("{} {name}", self.name), ..self.clone() }.with(settings)
    }
}

/// Twitter's source ends each network in a ReLU, so every method gets the like.
pub const NON_NEGATIVE: [&str; 1] = ["problem.non_negative=true"];

/// Whether `--only` leaves the task of this `name` in.
pub fn is_among(name: &str, only: &str) -> bool {
    only.split(',').any(|text| name.contains(text))
}

/// Runs cells with the `apoc` binary and keeps them in a folder.
pub struct Lab {
    pub apoc: PathBuf,
    pub folder: PathBuf,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap_or(Path::new("."))
}

impl Lab {
    /// Builds `apoc`, unless the path of one is given.
    pub fn open(folder: &Path, apoc: Option<&Path>) -> Outcome<Self> {
        fs::create_dir_all(folder).map_err(|cause| format!("{}: {cause}", folder.display()))?;
        Ok(Self { apoc: binary(apoc)?, folder: folder.canonicalize()? })
    }

    /// `methods` on `setup`, each a cell of its own, as one comparison.
    pub fn compare(&self, setup: &Setup, methods: &[&str], seeds: usize) -> Outcome<Comparison> {
        let mut cells = methods.iter().map(|method| self.cell(setup, method, seeds));
        let mut all = cells.next().ok_or("there are no methods to compare")??;
        for cell in cells {
            let cell = cell?;
            all.methods.extend(cell.methods);
            all.skipped.extend(cell.skipped);
        }
        Ok(all)
    }

    fn cell_folder(&self, setup: &Setup, name: &str) -> PathBuf {
        self.folder.join("cells").join(format!("{} {name}", setup.name).replace([' ', ','], "_"))
    }

    fn cell(&self, setup: &Setup, method: &str, seeds: usize) -> Outcome<Comparison> {
        #[derive(Deserialize)]
        struct Saved {
            comparison: Comparison,
        }
        let (folder, config) = (self.cell_folder(setup, method), setup.file());
        let chosen = [format!("compare.methods=[{method}]"), format!("compare.seeds={seeds}")];
        let mut settings = [&setup.settings[..], &chosen].concat();
        // The search keeps to the network that its rivals have.
        if Config::load(&config, &settings)?.model.kind == ModelKind::Auto {
            settings.push("model.kind=mlp".into());
        }
        // The stamp is written last, and holds what the cell was asked, so a changed cell runs again.
        let stamp = folder.join("done.txt");
        let asked =
            [env!("CARGO_PKG_VERSION"), &fs::read_to_string(&config)?, &settings.join("\n")]
                .join("\n");
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&asked) {
            eprintln!("{}: {method}", setup.name);
            let mut apoc = Command::new(&self.apoc);
            // A cell that was cut off goes on from its journal, unless it has changed since.
            let begun = folder.join("begun.txt");
            let resumes = fs::read_to_string(&begun).ok().as_ref() == Some(&asked);
            fs::create_dir_all(&folder)?;
            fs::write(&begun, &asked)?;
            apoc.arg("compare").arg(&config).arg("--out").arg(&folder);
            apoc.arg(if resumes { "--resume" } else { "--force" });
            apoc.args(settings.iter().flat_map(|setting| ["--set", setting]));
            if !apoc.stdout(Stdio::null()).status()?.success() {
                let remedy = "if a table is missing, run `cargo xtask fetch-data` and `cargo xtask generate`";
                return Err(format!("{} failed for {method}; {remedy}", setup.name).into());
            }
            fs::rename(&begun, &stamp)?;
        }
        Ok(serde_json::from_slice::<Saved>(&fs::read(folder.join("seeds.json"))?)?.comparison)
    }

    /// Saves `text` in the folder, and prints it.
    pub fn publish(&self, name: &str, text: &str) -> Outcome {
        println!("{text}");
        Ok(fs::write(self.folder.join(name), text)?)
    }
}

/// The `given` path, or else that of a release build of `apoc`.
pub fn binary(given: Option<&Path>) -> Outcome<PathBuf> {
    if let Some(path) = given {
        return Ok(std::path::absolute(path)?);
    }
    build(&[])
}

/// Builds `apoc` for release, with these cargo `features`.
pub fn build(features: &[&str]) -> Outcome<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args([
        "build",
        "--release",
        "--locked",
        "--package",
        "apoc-cli",
        "--message-format=json-render-diagnostics",
    ]);
    cargo.args(["--features", &features.join(",")]);
    let built = cargo.stderr(Stdio::inherit()).output()?;
    let mut messages = serde_json::Deserializer::from_slice(&built.stdout)
        .into_iter::<serde_json::Value>()
        .flatten();
    Ok(messages
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .ok_or("apoc did not build")?)
}
