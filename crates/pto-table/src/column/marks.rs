//! Settles a column's decimal mark.

use super::{base::Column, kind::kind};
use crate::{
    cell::{magnitude, number},
    error::{Result, TableError},
    format::DecimalMark::{self, Comma, Point},
    store::{Field, Kind, MarkEvidence, Sheet},
};

pub(crate) fn evidence<'a>(sheet: &Sheet, field: &'a Field) -> &'a MarkEvidence {
    field.mark.get_or_init(|| {
        let mut open = None;
        let proof = field.cells.find(|row, cell| {
            let has_mark = cell.text.bytes().any(|byte| matches!(byte, b'.' | b',' | 0x80..));
            if cell.typed || !has_mark || sheet.is_missing(cell.text) {
                return None;
            }
            let proves = |mark| Some(MarkEvidence::Proves(mark, sheet.mention(row, cell.text)));
            let (text, _) = magnitude::split(cell.text);
            match (number::parse(&text, Point), number::parse(&text, Comma)) {
                (Some(_), None) => return proves(Point),
                (None, Some(_)) => return proves(Comma),
                (Some(one), Some(other)) if one.value != other.value && open.is_none() => {
                    open = Some(MarkEvidence::Open(row, cell.text.into()));
                }
                _ => {}
            }
            None
        });
        proof.or(open).unwrap_or(MarkEvidence::Needless)
    })
}

/// The marks that the file's columns prove.
pub(crate) fn proven(sheet: &Sheet) -> &[DecimalMark] {
    sheet.marks.get_or_init(|| {
        let numeric = sheet.fields.iter().filter(|field| kind(sheet, field) == Kind::Number);
        let proof = |field| match evidence(sheet, field) {
            MarkEvidence::Proves(mark, _) => Some(*mark),
            _ => None,
        };
        numeric.filter_map(proof).collect()
    })
}

/// The column's mark, unless it makes no difference, and a mention of the cell that proves it.
pub(crate) fn settle(column: &Column) -> Result<(Option<DecimalMark>, Option<&str>)> {
    if let Some(mark) = column.sheet().format.decimal {
        return Ok((Some(mark), None));
    }
    match evidence(column.sheet(), column.field()) {
        MarkEvidence::Needless => Ok((None, None)),
        MarkEvidence::Proves(mark, witness) => Ok((Some(*mark), Some(witness))),
        MarkEvidence::Open(row, text) => match mark_from_file(column, text) {
            None => Err(ambiguous(column, *row, text)),
            mark => Ok((mark, None)),
        },
        MarkEvidence::Conflict(error) => Err(error.clone()),
    }
}

/// The mark for a column whose cells, like `text`, read both ways.
fn mark_from_file(column: &Column, text: &str) -> Option<DecimalMark> {
    let sheet = column.sheet();
    let proven = match proven(sheet) {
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

fn ambiguous(column: &Column, row: usize, text: &str) -> TableError {
    let (plain, power) = magnitude::split(text);
    let value = |mark| {
        number::parse(&plain, mark).map_or(f64::NAN, |number| magnitude::apply(number.value, power))
    };
    let problem = format!(
        "is ambiguous, and nothing else in the file settles it; set data.format.decimal = \".\" \
         to read it as {}, or \",\" to read it as {}",
        value(Point),
        value(Comma)
    );
    column.fault(row, text, problem)
}
