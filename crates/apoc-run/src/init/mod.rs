//! `init`: from a table to a commented config.

mod draft;
mod interview;
mod problem;
#[cfg(test)]
mod tests;
mod text;

use std::path::{Component, Path, PathBuf};

use datasets::Schema;
use datasets::table::Table;
use serde::{Deserialize, Serialize};

use crate::{Config, Error, Result};
use draft::Draft;
pub use interview::Ask;

/// What `init` is told. It guesses the rest.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Init {
    /// The table.
    pub data: PathBuf,
    /// The config file to write, or a folder for it. By default it is named after the table, in the
    /// current folder. `-` writes none.
    pub out: Option<PathBuf>,
    /// Whether it may replace a file.
    pub replace: bool,
    /// Keys that are known, each as `section.key=value`. Paths are relative to the current folder.
    pub settings: Vec<String>,
    /// Columns that are known only after the decision.
    pub exclude: Vec<String>,
    /// Confirms that the proposed features are known when the decision is made.
    pub confirmed: bool,
}

/// The result of `init`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Starter {
    /// The file that was written.
    pub config: Option<PathBuf>,
    /// Its contents.
    pub text: String,
    /// The keys that were guessed, with their values in TOML.
    pub guessed: Vec<Finding>,
    /// The keys that could not be guessed, with what they mean. `search` needs them.
    pub open: Vec<Finding>,
    /// The columns that are not features, with the reasons.
    pub left_out: Vec<Finding>,
    /// Whether the user confirmed that the features are known when the decision is made.
    pub confirmed: bool,
}

/// What `init` has to say about one key or column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The key, as `section.key`, or the column.
    pub name: String,
    /// What there is to say.
    pub text: String,
}

impl Finding {
    fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

impl Init {
    /// Guesses everything about the table at `data`.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self { data: data.into(), ..Self::default() }
    }

    /// Writes the config. `user`, if there is one, is asked to confirm the guesses and settle the rest.
    pub fn run(&self, user: Option<&mut dyn Ask>) -> Result<Starter> {
        let file = self.file()?;
        let mut draft = Draft::new(self)?;
        let table = Table::read(&self.data, &draft.data()?.format)?;
        for name in &self.exclude {
            table.column(name)?;
        }
        if let Some(user) = user {
            interview::settle(&mut draft, &table, user)?;
        }
        draft.guess(&table)?;
        let file_name = file.as_deref().unwrap_or(Path::new("the config"));
        let folder = file_name.parent().filter(|folder| !folder.as_os_str().is_empty());
        let starter = text::starter(&draft, file.clone());
        if starter.open.is_empty() {
            // A mistake is cheaper to meet here than in the next command.
            let config = Config::parse(&starter.text, Path::new("the config"), &[])?;
            Schema::infer(&table, config.data.columns()?, config.problem)?.scenarios(&table)?;
        }
        let Some(path) = &file else { return Ok(starter) };
        let write = |draft: &mut Draft| {
            if let Some(folder) = folder {
                std::fs::create_dir_all(folder)?;
                let folder = folder.canonicalize()?;
                draft.move_paths(|path| relative(path, &folder));
            }
            let starter = text::starter(draft, file.clone());
            std::fs::write(path, &starter.text).map(|()| starter)
        };
        write(&mut draft).map_err(|cause| Error::unwritable(path, cause))
    }

    fn file(&self) -> Result<Option<PathBuf>> {
        let stem = self.data.file_prefix().filter(|&stem| stem != "-").unwrap_or("apoc".as_ref());
        let named = Path::new(stem).with_added_extension("toml");
        let path = match &self.out {
            Some(out) if out.as_os_str() == "-" => return Ok(None),
            Some(out) if out.is_dir() || out.extension().is_none() => out.join(named),
            Some(out) => out.clone(),
            None => named,
        };
        let refusal = match path.canonicalize() {
            Ok(found) if self.data.canonicalize().is_ok_and(|data| data == found) => {
                "is the table itself; name another file with --out"
            }
            Ok(_) if !self.replace => {
                "already exists; name another file with --out, or add --force to replace it"
            }
            _ => return Ok(Some(path)),
        };
        Err(Error::Input(refusal.into()).within(&path))
    }
}

/// A relative `path` as it is reached from the canonical `folder`.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let Some(whole) = path.canonicalize().ok().filter(|_| path.is_relative()) else {
        return path.into();
    };
    let shared = whole.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(whole.components().skip(shared)).collect()
}
