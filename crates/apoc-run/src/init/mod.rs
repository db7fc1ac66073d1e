//! `init`: from a table to a commented config.

mod data;
mod draft;
mod interview;
mod limits;
mod problem;
mod starter;
#[cfg(test)]
mod tests;
mod text;

use std::path::{Component, Path, PathBuf};

use crate::prepare::{loader, log};
use crate::{Config, Error, Result, tables};
use draft::Draft;
pub use interview::Ask;
pub use starter::{Finding, Starter};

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
    /// A selection's limits, each like `sum=price,max=83` or `where.position=DEF,min=3`.
    pub limits: Vec<String>,
}

impl Init {
    /// Guesses everything about the table at `data`.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self { data: data.into(), ..Self::default() }
    }

    /// Writes the config. `user`, if there is one, is asked to confirm the guesses and settle the rest.
    pub fn run(&self, user: Option<&mut dyn Ask>) -> Result<Starter> {
        let file = self.file()?;
        let mut draft = Draft::new(&self.data, &self.settings, &self.exclude, self.confirmed)?;
        for text in &self.limits {
            let limit = limits::parse(text);
            limits::add(
                &mut draft,
                [limit.map_err(|cause| Error::Input(format!("--limit: {cause}")))?],
            );
        }
        let table = tables::read(&self.data, &draft.data()?.format)?;
        for name in &self.exclude {
            table.column(name)?;
        }
        if let Some(user) = user {
            interview::settle(&mut draft, &table, user)?;
        }
        data::guess(&mut draft, &table)?;
        let file_name = file.as_deref().unwrap_or(Path::new("the config"));
        let folder = file_name.parent().filter(|folder| !folder.as_os_str().is_empty());
        let starter = text::starter(&draft, &table, file.clone());
        if starter.open.is_empty() {
            // A mistake is cheaper to meet here than in the next command.
            let config = Config::parse(&starter.text, Path::new("the config"), &[])?;
            let (_, labelled) = loader(&config, None)?.solve(&table)?;
            log(&table, &labelled.warnings, 0);
        }
        let Some(path) = &file else { return Ok(starter) };
        let write = |draft: &mut Draft| {
            if let Some(folder) = folder {
                std::fs::create_dir_all(folder)?;
                let folder = folder.canonicalize()?;
                draft.move_paths(|path| relative(path, &folder));
            }
            let starter = text::starter(draft, &table, file.clone());
            std::fs::write(path, &starter.text).map(|()| starter)
        };
        write(&mut draft).map_err(|cause| Error::unwritable(path, cause))
    }

    fn file(&self) -> Result<Option<PathBuf>> {
        let stem = self
            .data
            .file_prefix()
            .filter(|&stem| stem != "-" && !tables::is_pattern(&self.data))
            .unwrap_or("apoc".as_ref());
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
    // A pattern is no file, but some folder above it is there.
    let found = |base: &Path| {
        let rest = path.strip_prefix(base).ok()?;
        Some(Path::new(".").join(base).canonicalize().ok()?.join(rest))
    };
    let Some(whole) = path.ancestors().find_map(found).filter(|_| path.is_relative()) else {
        return path.into();
    };
    let shared = whole.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(whole.components().skip(shared)).collect()
}
