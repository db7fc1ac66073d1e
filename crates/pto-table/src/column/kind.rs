//! Tells what a column holds.

use super::affixes::Affixed;
use crate::{
    cell::{date, number, words},
    format::DateOrder,
    store::{Field, Kind, PackedCells, Sheet},
};

pub(super) fn kind(sheet: &Sheet, field: &Field) -> Kind {
    *field.kind.get_or_init(|| infer(sheet, &field.cells))
}

fn infer(sheet: &Sheet, cells: &PackedCells) -> Kind {
    /// More different words than this after a number are names, as in addresses, and not units.
    const UNITS: usize = 3;
    if 2 * cells.plain_numbers() > sheet.rows && sheet.format.missing.is_empty() {
        return Kind::Number;
    }
    let mut dates = date::Parser::default();
    let (mut bare, mut measured, mut days, mut months, mut others, mut gaps) = (0, 0, 0, 0, 0, 0);
    let (mut units, mut affixed) = (Vec::<String>::new(), Affixed::default());
    let settled = cells.find(|_, cell| {
        let text = cell.text;
        if sheet.is_missing(text) {
            return None;
        }
        let number = if dates.is_repeat(text) { None } else { number::parse_either(text) };
        match number.map(|number| number.unit) {
            Some(number::Unit::Word(unit)) => {
                measured += 1;
                affixed.add(text);
                if units.len() <= UNITS && !units.iter().any(|known| known == unit) {
                    units.push(unit.into());
                }
            }
            Some(_) => bare += 1,
            None => match dates.parse(text) {
                Some(date) if !date.is_month => days += 1,
                Some(date) if date.day(DateOrder::YearFirst).is_some() => months += 1,
                _ if words::is_dash(text) || words::is_spreadsheet_error(text) => gaps += 1,
                _ => {
                    others += 1;
                    affixed.add(text);
                }
            },
        }
        let has_won = |count: usize, kind| (2 * count > sheet.rows).then_some(kind);
        has_won(bare, Kind::Number).or(has_won(days, Kind::Time))
    });
    let filled = bare + measured + days + months + others;
    let in_units = if units.len() <= UNITS { measured } else { 0 };
    let numbers = bare + in_units.max(affixed.amounts(measured + others));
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

fn is_boolean(sheet: &Sheet, cells: &PackedCells) -> bool {
    let mut first = None;
    let stray = cells.find(|_, cell| {
        let mut is_alike = |(_, family)| *first.get_or_insert(family) == family;
        let fits =
            sheet.is_missing(cell.text) || words::boolean(cell.text).is_some_and(&mut is_alike);
        (!fits).then_some(())
    });
    stray.is_none()
}
