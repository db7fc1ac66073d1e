//! The index and the stacked names of a data frame, which pandas keeps in a file's metadata.

use serde_json::Value;

use crate::{
    cell::{Cell, words::trim},
    store::{Field, PackedCells},
};

/// The file's `pandas` entry, or null.
pub(super) struct Frame(pub Value);

impl Frame {
    /// An empty column of this `title`. Stacked names are joined, as a text file's rows of names are.
    pub fn field(&self, title: String) -> Field {
        let is_stacked = self.0["column_indexes"].get(1).is_some();
        match is_stacked.then(|| levels(&title)).flatten().filter(|parts| !parts.is_empty()) {
            Some(parts) => {
                let mut field = Field::with_parts(parts);
                // Other readers show this name, and saved models may have it.
                field.parts.push(title);
                field
            }
            None => Field::new(title, PackedCells::default()),
        }
    }

    /// Puts the named levels of the index first among `fields`, as in a CSV. A range has no column
    /// in the file, so it gets one.
    pub fn place_index(&self, fields: &mut Vec<Field>, rows: usize) {
        let levels = self.0["index_columns"].as_array().map_or(&[][..], Vec::as_slice);
        if let [level] = levels
            && let Some(range) = range(level, rows)
            && fields.iter().all(|field| field.name != range.name)
        {
            fields.insert(0, range);
        }
        let is_level = |field: &Field| levels.iter().any(|level| *level == *field.name);
        fields.sort_by_cached_key(|field| field.declared.is_index || !is_level(field));
    }
}

/// The column of a named range, unless rows were taken out after it was noted.
fn range(level: &Value, rows: usize) -> Option<Field> {
    let name = match &level["name"] {
        Value::String(name) => trim(name).to_owned(),
        name => name.as_i64()?.to_string(),
    };
    let number = |key: &str| level[key].as_i64().map(i128::from);
    let (start, stop, step) = (number("start")?, number("stop")?, number("step")?);
    let count = (stop - start + step - step.signum()).checked_div(step)?;
    if name.is_empty() || count != rows as i128 {
        return None;
    }
    let mut cells = PackedCells::default();
    for row in 0..count {
        cells.push(Cell { text: &(start + row * step).to_string(), typed: true });
    }
    Some(Field::new(name, cells))
}

/// The names in a Python tuple such as `('Close', "O'Neil", 7)`, less empty and repeated ones.
fn levels(title: &str) -> Option<Vec<String>> {
    let mut letters = title.strip_prefix('(')?.strip_suffix(')')?.chars();
    let (mut parts, mut part, mut quote) = (Vec::new(), String::new(), None);
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', Some(_)) => part.push(letters.next()?),
            ('\'' | '"', None) => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            (',', None) => parts.push(std::mem::take(&mut part)),
            _ => part.push(letter),
        }
    }
    let parts = parts.iter().chain([&part]).map(|part| trim(part).to_owned());
    let mut parts: Vec<String> = parts.filter(|part| !part.is_empty()).collect();
    parts.dedup();
    Some(parts)
}
