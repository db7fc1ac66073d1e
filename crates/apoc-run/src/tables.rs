//! The table that a path names: one file, or all those that fit a pattern.

use std::path::{Component, Path, PathBuf};

use datasets::table::{Format, Table, limits};

use crate::{Error, Result};

/// Whether `path` is a pattern. A file of that very name is not one.
pub(crate) fn is_pattern(path: &Path) -> bool {
    path.to_str().is_some_and(|text| text.contains(['*', '?', '['])) && !path.exists()
}

/// The files that `path` stands for, in the order of their names.
pub(crate) fn paths(path: &Path) -> Result<Vec<PathBuf>> {
    if !is_pattern(path) {
        return Ok(vec![path.into()]);
    }
    let refuse = |message: String| Error::Input(message).within(path);
    // The folder of a config may have brackets in its name.
    let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy()))
        .join(path.strip_prefix(folder).unwrap_or(path));
    let found = glob::glob(&pattern.to_string_lossy()).map_err(|cause| {
        refuse(format!("this is no pattern ({}); write it like prices/*.csv", cause.msg))
    })?;
    let mut paths = Vec::new();
    for entry in found {
        if is_hidden(entry.as_ref().map_or_else(|cause| cause.path(), PathBuf::as_path), path) {
            continue;
        }
        let file = entry.map_err(|cause| Error::unreadable(cause.path(), cause.error()))?;
        paths.extend(file.is_file().then_some(file));
    }
    if paths.is_empty() {
        return Err(refuse("no file fits this pattern; check the path".into()));
    }
    Ok(paths)
}

/// Whether `file` is hidden, or in a hidden folder, that `pattern` does not ask for. Jupyter, macOS
/// and Office leave such copies beside the user's own files.
fn is_hidden(file: &Path, pattern: &Path) -> bool {
    let hidden_names = |path: &Path| -> Vec<String> {
        let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
        let names = names.map(|name| name.as_os_str().to_string_lossy().into_owned());
        names.filter(|name| name.starts_with('.') || name.starts_with("~$")).collect()
    };
    let asked = hidden_names(pattern);
    let fits = |name: &String, part: &String| {
        name == part || glob::Pattern::new(part).is_ok_and(|part| part.matches(name))
    };
    hidden_names(file).iter().any(|name| !asked.iter().any(|part| fits(name, part)))
}

/// Reads the files that `path` stands for as one table.
pub(crate) fn read(path: &Path, format: &Format) -> Result<Table> {
    if !is_pattern(path) {
        return Ok(Table::read(path, format)?);
    }
    let (mut tables, mut rows, mut cells) = (Vec::new(), 0, 0);
    for file in paths(path)? {
        let table = Table::read(&file, format)?;
        (rows, cells) = (rows + table.rows(), cells + table.rows() * table.columns().len());
        tables.push(table);
        // Stacking will refuse these, so the rest need not be read.
        if rows > limits::ROWS || cells > limits::CELLS {
            break;
        }
    }
    let table = Table::concat(&path.to_string_lossy(), &tables)?;
    let partial: Vec<&str> = table.partial_columns().collect();
    if !partial.is_empty() {
        tracing::info!("{}: left out the columns that some files lack: {partial:?}", table.name());
    }
    Ok(table)
}
