use std::io;

pub(crate) type Result<T, E = TableError> = std::result::Result<T, E>;

/// Why a table or one of its columns could not be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The file could not be opened or read to its end.
    #[error("cannot read {file}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file's name.
        file: String,
        /// The system's class of error.
        kind: io::ErrorKind,
        /// The cause and the remedy.
        cause: String,
    },
    /// The file is not laid out as a table, or a setting does not fit it.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    Layout {
        /// The file and, where known, the line.
        place: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// The file passes one of the [`limits`](crate::limits).
    #[error("{place}: over the limit of {limit} {what}; {remedy}")]
    #[non_exhaustive]
    Limit {
        /// The file and, where known, the line.
        place: String,
        /// The most that is allowed.
        limit: usize,
        /// What is counted.
        what: &'static str,
        /// What to do.
        remedy: &'static str,
    },
    /// No column, or more than one, has the name asked for.
    #[error("{file} {problem}")]
    #[non_exhaustive]
    Column {
        /// The file's name.
        file: String,
        /// The name asked for.
        name: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// A cell is not what its column should hold, or can be read in two ways.
    #[error("{place}, column {}: {} {problem}", quote(.column), quote(.cell))]
    #[non_exhaustive]
    Cell {
        /// The file and the line.
        place: String,
        /// The column's name.
        column: String,
        /// The cell's text.
        cell: String,
        /// The cause and the remedy.
        problem: String,
    },
}

impl TableError {
    pub(crate) fn layout(place: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Layout { place: place.into(), problem: problem.into() }
    }

    pub(crate) fn io(file: &str, error: io::Error) -> Self {
        // Readers that we stack on a file pass their own errors up inside an `io::Error`.
        error.downcast().unwrap_or_else(|error: io::Error| {
            let cause = match error.kind() {
                io::ErrorKind::NotFound => "there is no such file; check the path".into(),
                io::ErrorKind::IsADirectory => "it is a folder; name a file in it".into(),
                _ => error.to_string(),
            };
            Self::Io { file: file.into(), kind: error.kind(), cause }
        })
    }

    pub(crate) fn damaged(file: &str, kind: &str, cause: impl std::fmt::Display) -> Self {
        let remedy = "save or copy it again";
        Self::layout(file, format!("this {kind} file is damaged or cut short ({cause}); {remedy}"))
    }
}

/// A file's text, short enough for a message and with control characters made visible.
pub(crate) fn quote(text: &str) -> String {
    let mut shown = String::from('"');
    for (count, letter) in text.chars().enumerate() {
        match letter {
            _ if count == 60 => return shown + "…\"",
            _ if letter.is_control() => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown + "\""
}

/// The first few of `names`, quoted.
pub(crate) fn list(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 24;
    let shown =
        names.iter().take(SHOWN).map(|name| quote(name.as_ref())).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
