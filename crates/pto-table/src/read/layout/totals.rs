//! Recognises a row of totals at the foot of a table.

use super::row::Row;
use crate::{
    cell::{Cell, number, words},
    error::{Result, TableError, quote},
    format::DecimalMark,
    store::{PackedCells, Sheet},
};

const LABELS: &[&str] = &[
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "totaal",
    "totale",
    "average",
    "mean",
];

fn label(row: &Row) -> Option<(usize, &str)> {
    let (index, text) = row.texts().enumerate().find(|cell| !cell.1.is_empty())?;
    let is_label = text.starts_with(char::is_alphabetic)
        && words::among(text.trim_end_matches([':', ' ']), LABELS);
    is_label.then_some((index, text))
}

pub(crate) fn is_labelled(row: &Row) -> bool {
    label(row).is_some()
}

/// Drops the last row, `row`, if its figures prove it a total. An item may be called Total too.
pub(crate) fn remove(sheet: &mut Sheet, row: &Row) -> Result<()> {
    let Some((index, label)) = label(row) else { return Ok(()) };
    let last = sheet.rows - 1;
    let occurs_above = |cells: &PackedCells, text: &str| {
        cells.find(|row, cell| (row < last && cell.text == text).then_some(())).is_some()
    };
    if last == 0 || sheet.fields.get(index).is_none_or(|field| occurs_above(&field.cells, label)) {
        return Ok(());
    }
    let pairs = || {
        sheet
            .fields
            .iter()
            .map(|field| &field.cells)
            .zip(row.cells().chain(std::iter::repeat(Cell::text(""))))
    };
    let adds_up = |(cells, total): (&PackedCells, Cell)| {
        [DecimalMark::Point, DecimalMark::Comma]
            .iter()
            .any(|&mark| is_sum(cells, last, total, mark))
    };
    if pairs().any(adds_up) {
        sheet.fields.iter_mut().for_each(|field| field.cells.undo());
        sheet.rows = last;
    } else if pairs().any(|(cells, cell)| cell.text.is_empty() && !occurs_above(cells, "")) {
        let problem = format!(
            "the last row, {}, looks like a summary and not like data; delete it, or fill its \
             empty cells",
            quote(label)
        );
        return Err(TableError::layout(sheet.places.place(last), problem));
    }
    Ok(())
}

fn is_sum(cells: &PackedCells, rows: usize, total: Cell, mark: DecimalMark) -> bool {
    let value = |cell: Cell| number::parse_cell(cell, mark).map(|number| number.value);
    let Some(total) = value(total).filter(|&total| total != 0.0) else { return false };
    let (mut sum, mut terms) = (0.0, 0);
    cells.each(|row, cell| {
        if let Some(term) = value(cell).filter(|&term| row < rows && term != 0.0) {
            sum += term;
            terms += 1;
        }
    });
    // A spreadsheet adds the unrounded figures and saves the rounded ones.
    terms > 1 && (sum - total).abs() <= 1e-3 * total.abs()
}
