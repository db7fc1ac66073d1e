use std::{
    borrow::Cow,
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use unicode_normalization::UnicodeNormalization;

use crate::{
    Conventions, Result, TableError, cells::Cells, date, number, numbers, sheet::Sheet, times,
    words,
};

/// What a column holds, going by most of its cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Numbers. A few stray cells do not change that, so that [`Column::numbers`] reports them.
    Number,
    /// True and false, or yes and no.
    Boolean,
    /// Dates, with or without a time of day.
    Time,
    /// Anything else.
    Text,
    /// Only missing cells.
    Empty,
}

/// A column's cells as categories.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    codes: Vec<u32>,
    names: Vec<String>,
}

impl Labels {
    /// Each row's index into [`Labels::names`].
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The distinct cells in order of first appearance, trimmed but otherwise as written.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}

/// One named column. Its cells are interpreted anew on each call, so keep what you get.
#[derive(Debug, Clone)]
pub struct Column {
    sheet: Arc<Sheet>,
    index: usize,
    kind: OnceLock<Kind>,
    pub(crate) conventions: Conventions,
}

impl Column {
    pub(crate) fn new(sheet: &Arc<Sheet>, index: usize) -> Self {
        Self {
            sheet: Arc::clone(sheet),
            index,
            kind: OnceLock::new(),
            conventions: Conventions::default(),
        }
    }

    /// The name in the header.
    pub fn name(&self) -> &str {
        &self.sheet.names[self.index]
    }

    /// What the column holds.
    pub fn kind(&self) -> Kind {
        *self.kind.get_or_init(|| kind(&self.sheet, self.cells()))
    }

    /// The cells as finite numbers, with NaN for a missing one. Booleans are 0 and 1; 25% is 0.25.
    ///
    /// # Errors
    /// A cell is no number, is infinite, differs from the others in unit or decimal mark, or reads
    /// two ways (1,234) with nothing in the file to settle it.
    pub fn numbers(&self) -> Result<Cow<'_, [f64]>> {
        numbers::read(self).map(Cow::Owned)
    }

    /// The cells as categories. Ids such as 007, 1.10 and NA stay as they are; an empty cell is "".
    ///
    /// Unicode's two ways to store an accent are one category, under the spelling that comes first.
    pub fn labels(&self) -> Labels {
        let mut labels = Labels { codes: Vec::with_capacity(self.sheet.rows), names: Vec::new() };
        let mut known = HashMap::<Box<str>, u32>::new();
        self.cells().each(|_, cell| {
            let Labels { codes, names } = &mut labels;
            // An instance's rows usually stand together.
            let repeated = codes.last().copied().filter(|&code| names[code as usize] == cell.text);
            let code = repeated.unwrap_or_else(|| {
                let key: Cow<str> = match cell.text.is_ascii() {
                    true => cell.text.into(),
                    false => cell.text.nfc().collect(),
                };
                known.get(&*key).copied().unwrap_or_else(|| {
                    known.insert(key.into(), names.len() as u32);
                    names.push(cell.text.into());
                    names.len() as u32 - 1
                })
            });
            codes.push(code);
        });
        labels
    }

    /// The cells as seconds since 1970 on the clock as written, whatever zone follows it, with
    /// `None` for a missing cell. `Ok(None)` if the column is not dates.
    ///
    /// A column of the form 20240131 has [`Kind::Number`] and reads as dates too.
    ///
    /// # Errors
    /// A cell among dates is none, or reads two ways (03/04/2024) with nothing to settle it.
    pub fn times(&self) -> Result<Option<Vec<Option<i64>>>> {
        times::read(self)
    }

    pub(crate) fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    pub(crate) fn cells(&self) -> &Cells {
        &self.sheet.columns[self.index]
    }

    pub(crate) fn fault(&self, row: usize, cell: &str, problem: impl Into<String>) -> TableError {
        let (place, column) = (self.sheet.place(row), self.name().into());
        TableError::Cell { place, column, cell: cell.into(), problem: problem.into() }
    }
}

pub(crate) fn kind(sheet: &Sheet, cells: &Cells) -> Kind {
    /// More different words than this after a number are names, as in addresses, and not units.
    const UNITS: usize = 3;
    if 2 * cells.plain_numbers() > sheet.rows && sheet.format.missing.is_empty() {
        return Kind::Number;
    }
    let mut dates = date::Parser::default();
    let (mut bare, mut measured, mut days, mut months, mut others, mut gaps) = (0, 0, 0, 0, 0, 0);
    let mut units = Vec::<String>::new();
    let settled = cells.find(|_, cell| {
        let text = cell.text;
        if sheet.is_missing(text) {
            return None;
        }
        let number = if dates.is_repeat(text) { None } else { number::parse_either(text) };
        match number.map(|number| number.unit) {
            Some(number::Unit::Word(unit)) => {
                measured += 1;
                if units.len() <= UNITS && !units.iter().any(|known| known == unit) {
                    units.push(unit.into());
                }
            }
            Some(_) => bare += 1,
            None => match dates.parse(text) {
                Some(date) if !date.is_month => days += 1,
                Some(date) if date.day(crate::DateOrder::YearFirst).is_some() => months += 1,
                _ if words::is_dash(text) || words::is_spreadsheet_error(text) => gaps += 1,
                _ => others += 1,
            },
        }
        let has_won = |count: usize, kind| (2 * count > sheet.rows).then_some(kind);
        has_won(bare, Kind::Number).or(has_won(days, Kind::Time))
    });
    let filled = bare + measured + days + months + others;
    let numbers = bare + if units.len() <= UNITS { measured } else { 0 };
    match settled {
        Some(kind) => kind,
        None if filled == 0 && gaps == 0 => Kind::Empty,
        None if others > 0 && is_boolean(sheet, cells) => Kind::Boolean,
        None if numbers > 0 && 2 * numbers >= filled => Kind::Number,
        None if days > 0 && 2 * (days + months) >= filled => Kind::Time,
        // 2024-07 is a month only if no 2024-13 shows it to be a week.
        None if months > 0 && months == filled => Kind::Time,
        None => Kind::Text,
    }
}

fn is_boolean(sheet: &Sheet, cells: &Cells) -> bool {
    let mut first = None;
    let stray = cells.find(|_, cell| {
        let mut is_alike = |(_, family)| *first.get_or_insert(family) == family;
        let fits =
            sheet.is_missing(cell.text) || words::boolean(cell.text).is_some_and(&mut is_alike);
        (!fits).then_some(())
    });
    stray.is_none()
}
