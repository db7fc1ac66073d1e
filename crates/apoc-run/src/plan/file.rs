//! Writing a plan, whole or not at all.

use std::io;
use std::path::{Path, PathBuf, absolute};

use serde_json::Value;

use super::{Line, Plan};
use crate::files::Draft;
use crate::spreadsheet::io_error;
use crate::{Cells, Error, Result, folder, tables};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Csv,
    Json,
    Page,
}

/// Where a plan is to go.
pub(crate) struct PlanFiles<'a>(Vec<(&'a Path, Format)>);

impl<'a> PlanFiles<'a> {
    /// Refuses a file of an unknown kind, and one of the `inputs`.
    pub(crate) fn new(paths: &'a [PathBuf], inputs: &[&Path]) -> Result<Self> {
        let inputs = inputs.iter().flat_map(|path| tables::paths(path).unwrap_or_default());
        let (inputs, mut files): (Vec<PathBuf>, _) =
            (inputs.filter_map(|path| path.canonicalize().ok()).collect(), Vec::new());
        for path in paths {
            let refuse = |message: &str| Err(Error::Input(message.into()).within(path));
            let format = match &*path
                .extension()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase()
            {
                "csv" => Format::Csv,
                "json" => Format::Json,
                "html" => Format::Page,
                _ => {
                    return refuse(
                        "a plan is written as .csv, .json or .html; end its name with one of those",
                    );
                }
            };
            if path.canonicalize().is_ok_and(|path| inputs.contains(&path)) {
                return refuse("is a table that the plan is made from; give --plan another file");
            } else if folder::is_saved(path) {
                return refuse("belongs to the run in its folder; give --plan another name");
            } else if path.is_dir() {
                return refuse("is a folder; give --plan a file");
            } else if files
                .iter()
                .all(|file: &(&Path, _)| absolute(file.0).ok() != absolute(path).ok())
            {
                files.push((path.as_path(), format));
            }
        }
        Ok(Self(files))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one is for a person, who wants the reasons.
    pub(crate) fn has_page(&self) -> bool {
        self.0.iter().any(|file| file.1 == Format::Page)
    }

    /// No file changes until all are written.
    pub(crate) fn write(&self, plan: &Plan, cells: Cells) -> Result<()> {
        let failed = |path: &Path, cause: io::Error| {
            Error::Failed(format!("cannot be written ({cause}); give --plan another file"))
                .within(path)
        };
        let names: Vec<_> = self
            .0
            .iter()
            .map(|file| file.0.file_name().unwrap_or_default().to_string_lossy())
            .collect();
        let mut drafts = Vec::new();
        for (&(path, format), name) in self.0.iter().zip(&names) {
            let (folder, mut bytes) = (path.parent().unwrap_or(path), Vec::new());
            let rendered = match format {
                Format::Csv => write_csv(plan, &mut bytes, cells),
                Format::Json => {
                    serde_json::to_writer_pretty(&mut bytes, plan).map_err(io::Error::from)
                }
                Format::Page => {
                    io::Write::write_all(&mut bytes, crate::report::plan_page(plan).as_bytes())
                }
            };
            let draft = rendered
                .and_then(|()| std::fs::create_dir_all(folder))
                .and_then(|()| Draft::new(folder, name, &bytes));
            drafts.push((path, draft.map_err(|cause| failed(path, cause))?));
        }
        drafts
            .into_iter()
            .try_for_each(|(path, draft)| draft.publish().map_err(|cause| failed(path, cause)))
    }
}

fn write_csv(plan: &Plan, out: &mut Vec<u8>, cells: Cells) -> io::Result<()> {
    let has = |test: fn(&Line) -> bool| plan.rows.iter().any(test);
    let details = plan.rows.iter().map(|line| &line.details).max_by_key(|details| details.len());
    let mut names = vec!["instance", "item"];
    names.extend(["start", "end"].into_iter().filter(|_| has(|line| line.start.is_some())));
    names.push("decision");
    names.extend(details.into_iter().flat_map(|details| details.keys().map(String::as_str)));
    names.extend(
        ["forecast", "low", "high"]
            .into_iter()
            .filter(|_| has(|line| line.explanation.is_some_and(|item| item.forecast.is_some()))),
    );

    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(names.iter().chain(&["made"])).map_err(io_error)?;
    for line in &plan.rows {
        let values = serde_json::to_value(line)?;
        let row = names.iter().map(|&name| cells.value(values.get(name).unwrap_or(&Value::Null)));
        csv.write_record(row.chain([plan.made.clone()])).map_err(io_error)?;
    }
    csv.flush()
}
