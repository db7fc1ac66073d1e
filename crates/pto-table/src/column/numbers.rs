//! Reads a column of numbers, and holds it to one unit.

use std::borrow::Cow;

use super::{
    base::{Column, UNCALCULATED},
    marks,
};
use crate::{
    cell::{
        Cell, magnitude,
        number::{self, Number, Unit},
        words,
    },
    error::{Result, TableError, quote},
    format::DecimalMark,
    store::Kind,
};

/// A row and its cell's text.
type Witness = (usize, String);

impl Column {
    /// The cells as finite numbers, with NaN for a missing one. Booleans are 0 and 1; 25% is 0.25;
    /// 1.5K is 1500; a duration is its seconds.
    ///
    /// # Errors
    /// A cell is no number, is infinite, differs from the others in unit or decimal mark, or reads
    /// two ways (1,234) with nothing in the file to settle it.
    pub fn numbers(&self) -> Result<Cow<'_, [f64]>> {
        read(self).map(Cow::Owned)
    }
}

fn read(column: &Column) -> Result<Vec<f64>> {
    let (sheet, kind) = (column.sheet(), column.kind());
    let (mark, proof) = marks::settle(column)?;
    let mark = mark.unwrap_or(DecimalMark::Point);
    let (mut values, mut units) = (Vec::with_capacity(sheet.rows), Units::default());
    let mut takes_magnitudes = None;
    column.cells().try_each(|row, cell| {
        if sheet.is_missing(cell.text) {
            values.push(f64::NAN);
            return Ok(());
        }
        let truth = || words::boolean(cell.text).filter(|_| kind != Kind::Number);
        let (plain, power) = magnitude::split(cell.text);
        let is_read = power == 0 || *takes_magnitudes.get_or_insert_with(|| has_scale(column));
        let number = number::parse_cell(Cell { text: &plain, ..cell }, mark).filter(|_| is_read);
        match number.map(|number| Number { value: magnitude::apply(number.value, power), ..number })
        {
            Some(number) if number.value.is_finite() => {
                if let Some((other, text)) = units.clash(row, cell, number) {
                    let other = sheet.mention(*other, text);
                    let problem = format!(
                        "is not in the same unit as {other}; write the whole column in one unit"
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
                None => return Err(stray(column, row, cell.text, is_read, proof)),
            },
        }
        Ok(())
    })?;
    Ok(values)
}

/// Whether letters such as M are magnitudes here. Beside plain numbers, only thousands show that:
/// 12B among 1.5 and 2 is more likely a slip.
fn has_scale(column: &Column) -> bool {
    let mut has_plain = false;
    let thousands = column.cells().find(|_, cell| {
        let (plain, power) = magnitude::split(cell.text);
        let is_amount = || number::parse_either(&plain).is_some_and(|number| number.value != 0.0);
        has_plain |= power == 0 && !column.sheet().is_missing(cell.text) && is_amount();
        (power == 3).then_some(())
    });
    thousands.is_some() || !has_plain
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

/// The error for a cell that is no number. `is_read` unless it has a magnitude that was refused.
fn stray(
    column: &Column,
    row: usize,
    text: &str,
    is_read: bool,
    proof: Option<&str>,
) -> TableError {
    let (plain, _) = magnitude::split(text);
    let problem = match (number::parse_either(&plain).filter(|_| is_read), proof) {
        (Some(_), Some(witness)) => {
            format!("has another decimal mark than {witness}; use one mark throughout the column")
        }
        (Some(_), None) => "does not fit data.format.decimal; correct one or the other".into(),
        _ if words::is_dash(text) => format!(
            "could mean zero or a missing value; write 0, or set data.format.missing = [{}]",
            quote(text)
        ),
        _ if text.starts_with('=') => UNCALCULATED.into(),
        _ if words::is_spreadsheet_error(text) => {
            "is a formula without a result; repair it in the spreadsheet and save again, or \
             leave the cell empty"
                .into()
        }
        _ if row == 0 && column.kind() == Kind::Number => {
            "is not a number; correct it, or delete this row if it holds units or more names, or \
             list the column in data.categories if it holds codes"
                .into()
        }
        _ => "is not a number; correct it, or list it in data.format.missing if it marks a \
              missing value, or list the column in data.categories if it holds codes"
            .into(),
    };
    column.fault(row, text, problem)
}
