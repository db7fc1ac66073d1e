//! Reads a column of numbers: settles its decimal mark and holds it to one unit.

use crate::{
    Column,
    DecimalMark::{self, Comma, Point},
    Kind, Result, TableError,
    cells::{Cell, Cells},
    column,
    error::quote,
    number::{self, Number, Unit},
    sheet::Sheet,
    words,
};

/// A row and its cell's text.
type Witness = (usize, String);

/// What a column's own cells say of its decimal mark.
enum Evidence {
    /// The mark makes no difference.
    Needless,
    /// This cell reads only one way.
    Proves(DecimalMark, Witness),
    /// This cell reads both ways, and none decides.
    Open(Witness),
}

fn evidence(sheet: &Sheet, cells: &Cells) -> Evidence {
    let mut open = None;
    let proof = cells.find(|row, cell| {
        let has_mark = cell.text.bytes().any(|byte| matches!(byte, b'.' | b',' | 0x80..));
        if cell.typed || !has_mark || sheet.is_missing(cell.text) {
            return None;
        }
        match (number::parse(cell.text, Point), number::parse(cell.text, Comma)) {
            (Some(_), None) => return Some(Evidence::Proves(Point, (row, cell.text.into()))),
            (None, Some(_)) => return Some(Evidence::Proves(Comma, (row, cell.text.into()))),
            (Some(one), Some(other)) if one.value != other.value && open.is_none() => {
                open = Some((row, cell.text.into()));
            }
            _ => {}
        }
        None
    });
    proof.or(open.map(Evidence::Open)).unwrap_or(Evidence::Needless)
}

/// The marks that the file's columns prove.
pub(crate) fn proven_marks(sheet: &Sheet) -> &[DecimalMark] {
    sheet.marks.get_or_init(|| {
        let numeric = sheet.columns.iter().filter(|c| column::kind(sheet, c) == Kind::Number);
        let proof = |cells| match evidence(sheet, cells) {
            Evidence::Proves(mark, _) => Some(mark),
            _ => None,
        };
        numeric.filter_map(proof).collect()
    })
}

/// The mark for a column whose cells, like `text`, read both ways.
fn mark_from_file(column: &Column, text: &str) -> Option<DecimalMark> {
    let sheet = column.sheet();
    let proven = match proven_marks(sheet) {
        [] => column.conventions.decimal.as_slice(),
        proven => proven,
    };
    // Where the comma is the decimal mark, programs save with semicolons or tabs.
    let is_usual = text.contains('.') && !matches!(sheet.delimiter, Some(b';' | b'\t'));
    match (proven.contains(&Point), proven.contains(&Comma)) {
        (true, false) => Some(Point),
        (false, false) if is_usual => Some(Point),
        (false, true) if !is_usual => Some(Comma),
        _ => None,
    }
}

pub(crate) fn read(column: &Column) -> Result<Vec<f64>> {
    let (sheet, kind) = (column.sheet(), column.kind());
    let (mark, proof) = match sheet.format.decimal {
        Some(mark) => (mark, None),
        None => match evidence(sheet, column.cells()) {
            Evidence::Needless => (Point, None),
            Evidence::Proves(mark, witness) => (mark, Some(witness)),
            Evidence::Open((row, text)) => match mark_from_file(column, &text) {
                Some(mark) => (mark, None),
                None => return Err(ambiguous(column, row, &text)),
            },
        },
    };
    let (mut values, mut units) = (Vec::with_capacity(sheet.rows), Units::default());
    column.cells().try_each(|row, cell| {
        if sheet.is_missing(cell.text) {
            values.push(f64::NAN);
            return Ok(());
        }
        let truth = || words::boolean(cell.text).filter(|_| kind != Kind::Number);
        match number::parse_cell(cell, mark) {
            Some(number) if number.value.is_finite() => {
                if let Some((other, text)) = units.clash(row, cell, number) {
                    let (text, line) = (quote(text), sheet.line(*other));
                    let problem = format!(
                        "is not in the same unit as {text} on line {line}; write the whole \
                         column in one unit"
                    );
                    return Err(column.fault(row, cell.text, problem));
                }
                values.push(number.value);
            }
            Some(_) => {
                let problem = "is infinite; write a finite number, or leave the cell empty";
                return Err(column.fault(row, cell.text, problem));
            }
            None => match truth().filter(|truth| truth.1 == 0 || kind == Kind::Boolean) {
                Some((value, _)) => values.push(f64::from(value)),
                None => return Err(stray(column, row, cell.text, proof.as_ref())),
            },
        }
        Ok(())
    })?;
    Ok(values)
}

/// The first cell with a unit, and the first without.
#[derive(Default)]
struct Units {
    marked: Option<(Witness, String, bool)>,
    bare: Option<Witness>,
}

impl Units {
    /// An earlier cell whose unit differs. A currency sign may be left off, and so may any unit
    /// on zero; but 5 beside 5% or 5 k could mean two things.
    #[inline]
    fn clash(&mut self, row: usize, cell: Cell, number: Number) -> Option<&Witness> {
        let witness = || (row, cell.text.to_owned());
        if number.unit == Unit::None {
            if number.value == 0.0 {
                return None;
            }
            self.bare.get_or_insert_with(witness);
            return self.marked.as_ref().filter(|marked| !marked.2).map(|marked| &marked.0);
        }
        let (unit, is_money) = (number.unit.text(), matches!(number.unit, Unit::Currency(_)));
        let first = self.marked.get_or_insert_with(|| (witness(), unit.into(), is_money));
        if first.1 != unit { Some(&first.0) } else { self.bare.as_ref().filter(|_| !is_money) }
    }
}

fn ambiguous(column: &Column, row: usize, text: &str) -> TableError {
    let value = |mark| number::parse(text, mark).map_or(f64::NAN, |number| number.value);
    let problem = format!(
        "is ambiguous, and nothing else in the file settles it; set data.format.decimal = \".\" \
         to read it as {}, or \",\" to read it as {}",
        value(Point),
        value(Comma)
    );
    column.fault(row, text, problem)
}

fn stray(column: &Column, row: usize, text: &str, proof: Option<&Witness>) -> TableError {
    let problem = match (number::parse_either(text), proof) {
        (Some(_), Some((other, witness))) => format!(
            "has another decimal mark than {} on line {}; use one mark throughout the column",
            quote(witness),
            column.sheet().line(*other)
        ),
        (Some(_), None) => "does not fit data.format.decimal; correct one or the other".into(),
        _ if words::is_dash(text) => format!(
            "could mean zero or a missing value; write 0, or set data.format.missing = [{}]",
            quote(text)
        ),
        _ if words::is_spreadsheet_error(text) || text.starts_with('=') => {
            "is a formula without a result; repair it in the spreadsheet and save again, or \
             leave the cell empty"
                .into()
        }
        _ if row == 0 && column.kind() == Kind::Number => {
            "is not a number; correct it, or delete this row if it holds units or more names".into()
        }
        _ => "is not a number; correct it, or list it in data.format.missing if it marks a \
              missing value"
            .into(),
    };
    column.fault(row, text, problem)
}
