use std::borrow::Cow;

/// How users' text is written to a CSV cell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cells {
    /// Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers never do.
    #[default]
    Guarded,
    /// Unchanged, for scripts.
    Verbatim,
}

impl Cells {
    pub(crate) fn text(self, text: &str) -> Cow<'_, str> {
        let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r'])
            && !text.parse::<f64>().is_ok_and(f64::is_finite);
        if self == Self::Guarded && is_formula { format!("'{text}").into() } else { text.into() }
    }

    /// A text, a number or nothing, as a cell.
    pub(crate) fn value(self, value: &serde_json::Value) -> String {
        value
            .as_str()
            .map(|text| self.text(text).into())
            .or(value.as_f64().map(|number| (number + 0.0).to_string()))
            .unwrap_or_default()
    }
}

/// Keeps an I/O error's kind, which `csv`'s own conversion hides, so that a closed pipe is known as one.
pub(crate) fn io_error(error: csv::Error) -> std::io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => std::io::Error::other(format!("{other:?}")),
    }
}
