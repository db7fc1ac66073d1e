//! Settles the order of day, month and year in a column of dates.

use super::{base::Column, kind::kind};
use crate::{
    cell::date,
    error::Result,
    format::DateOrder::{self, DayFirst, MonthFirst, YearFirst},
    store::{Field, Kind, OrderEvidence, Sheet},
};

pub(crate) const ORDERS: [DateOrder; 3] = [DayFirst, MonthFirst, YearFirst];

pub(crate) fn evidence<'a>(sheet: &Sheet, field: &'a Field) -> Result<&'a OrderEvidence> {
    field.order.get_or_init(|| Ok(gather(sheet, field))).as_ref().map_err(Clone::clone)
}

fn gather(sheet: &Sheet, field: &Field) -> OrderEvidence {
    let (mut possible, mut witness, mut is_dotted) = (ORDERS.to_vec(), None, true);
    let mut dates = date::Parser::default();
    field.cells.find(|row, cell| {
        if starts_with_year(cell.text) {
            return None;
        }
        let written = dates.parse(cell.text).filter(|written| written.order.is_none())?;
        is_dotted &= written.is_dotted;
        let agreeing = possible.iter().filter(|&&order| written.agrees(order)).count();
        if agreeing > 0 && agreeing < possible.len() {
            possible.retain(|&order| written.agrees(order));
            witness = Some(sheet.mention(row, cell.text));
        }
        (possible.len() == 1).then_some(())
    });
    if is_dotted && witness.is_some() && possible.contains(&DayFirst) {
        possible = vec![DayFirst];
    }
    OrderEvidence { possible, witness }
}

fn starts_with_year(text: &str) -> bool {
    text.as_bytes().get(..4).is_some_and(|year| year.iter().all(u8::is_ascii_digit))
}

/// The orders that the file's columns of dates prove.
pub(crate) fn proven(sheet: &Sheet) -> &[DateOrder] {
    sheet.orders.get_or_init(|| {
        let dated = sheet.fields.iter().filter(|field| kind(sheet, field) == Kind::Time);
        let proofs = dated.filter_map(|field| evidence(sheet, field).ok());
        proofs.filter(|proof| proof.possible.len() == 1).map(|proof| proof.possible[0]).collect()
    })
}

/// The orders that the column's own cells allow, narrowed to the one that the file's other columns
/// prove, or else an earlier file did.
pub(crate) fn settle(column: &Column) -> Result<OrderEvidence> {
    if let Some(order) = column.sheet().format.date_order {
        column.field().order.get().cloned().transpose()?;
        return Ok(OrderEvidence { possible: vec![order], witness: None });
    }
    let mut found = evidence(column.sheet(), column.field())?.clone();
    if found.possible.len() > 1 && found.witness.is_some() {
        let order = match proven(column.sheet()) {
            [] => column.conventions.date_order,
            proven => unanimous(proven),
        };
        if let Some(order) = order.filter(|order| found.possible.contains(order)) {
            found.possible = vec![order];
        }
    }
    Ok(found)
}

pub(crate) fn unanimous<T: Copy + PartialEq>(proofs: &[T]) -> Option<T> {
    proofs.first().copied().filter(|first| proofs.iter().all(|proof| proof == first))
}
