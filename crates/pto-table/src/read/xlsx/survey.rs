//! What a worksheet's columns show as a whole.

use std::collections::HashMap;

use calamine::DataRef;

#[derive(Clone)]
pub(super) struct Survey {
    /// The workbook says that its formulas are still to be calculated.
    pub is_stale: bool,
    pub columns: HashMap<usize, Seen>,
}

#[derive(Clone, Default)]
pub(super) struct Seen {
    /// Formulas whose saved result is 0, and those with any other.
    zero: bool,
    result: bool,
    /// Times below one day, those below two days, and later ones.
    clock: bool,
    second_day: bool,
    date: bool,
}

impl Survey {
    pub fn see(&mut self, column: usize, value: &DataRef, is_formula: bool) {
        let number = match value {
            DataRef::Int(number) => *number as f64,
            DataRef::Float(number) => *number,
            DataRef::DateTime(time) => time.as_f64(),
            DataRef::Empty => return,
            _ => f64::NAN,
        };
        if is_formula {
            let seen = self.columns.entry(column).or_default();
            *if number == 0.0 { &mut seen.zero } else { &mut seen.result } = true;
        }
        if let DataRef::DateTime(_) = value {
            let seen = self.columns.entry(column).or_default();
            *match (number * 86_400.0).round() / 86_400.0 {
                ..1.0 => &mut seen.clock,
                1.0..2.0 => &mut seen.second_day,
                _ => &mut seen.date,
            } = true;
        }
    }

    /// Whether the column's results are only the zeros that a program writes in their place.
    pub fn is_uncalculated(&self, column: usize) -> bool {
        self.is_stale && self.columns.get(&column).is_some_and(|seen| seen.zero && !seen.result)
    }

    /// Whether the column holds times of day up to 24:00 or later, which is stored as 1 January 1900.
    pub fn is_clock(&self, column: usize) -> bool {
        self.columns.get(&column).is_some_and(|seen| seen.clock && seen.second_day && !seen.date)
    }
}
