//! Reads a column of dates, settling the order of day, month and year.

use crate::{
    Column,
    DateOrder::{self, DayFirst, MonthFirst, YearFirst},
    Kind, Result,
    cells::Cells,
    column,
    conventions::unanimous,
    date,
    error::quote,
    sheet::Sheet,
};

const ORDERS: [DateOrder; 3] = [DayFirst, MonthFirst, YearFirst];

/// What a column's own cells say of the order.
struct Evidence {
    /// The orders under which every date exists, up to a cell that contradicts the others.
    possible: Vec<DateOrder>,
    /// The latest cell that ruled an order out.
    witness: Option<(usize, String)>,
}

fn evidence(cells: &Cells) -> Evidence {
    let (mut possible, mut witness, mut is_dotted) = (ORDERS.to_vec(), None, true);
    let mut dates = date::Parser::default();
    cells.find(|row, cell| {
        let written = dates.parse(cell.text).filter(|written| written.order.is_none())?;
        is_dotted &= written.is_dotted;
        let agreeing = possible.iter().filter(|&&order| written.agrees(order)).count();
        if agreeing > 0 && agreeing < possible.len() {
            possible.retain(|&order| written.agrees(order));
            witness = Some((row, cell.text.to_owned()));
        }
        (possible.len() == 1).then_some(())
    });
    if is_dotted && witness.is_some() && possible.contains(&DayFirst) {
        possible = vec![DayFirst];
    }
    Evidence { possible, witness }
}

/// The orders that the file's columns of dates prove.
pub(crate) fn proven_orders(sheet: &Sheet) -> &[DateOrder] {
    sheet.orders.get_or_init(|| {
        let dated = sheet.columns.iter().filter(|cells| column::kind(sheet, cells) == Kind::Time);
        let proofs = dated.map(|cells| evidence(cells).possible);
        proofs.filter(|orders| orders.len() == 1).flatten().collect()
    })
}

/// The one of `possible` that the file's other columns prove, or else an earlier file did.
fn order_from_file(column: &Column, possible: &[DateOrder]) -> Option<DateOrder> {
    let order = match proven_orders(column.sheet()) {
        [] => column.conventions.date_order,
        proven => unanimous(proven),
    };
    order.filter(|order| possible.contains(order))
}

pub(crate) fn read(column: &Column) -> Result<Option<Vec<Option<i64>>>> {
    let (sheet, cells) = (column.sheet(), column.cells());
    let is_date = |text: &str| sheet.is_missing(text) || date::parse(text).is_some();
    // 20240131 is a number and a date.
    let all_dates = || cells.find(|_, cell| (!is_date(cell.text)).then_some(())).is_none();
    if !(column.kind() == Kind::Time || column.kind() == Kind::Number && all_dates()) {
        return Ok(None);
    }
    let Evidence { mut possible, witness } = match sheet.format.date_order {
        Some(order) => Evidence { possible: vec![order], witness: None },
        None => evidence(cells),
    };
    if possible.len() > 1
        && witness.is_some()
        && let Some(order) = order_from_file(column, &possible)
    {
        possible = vec![order];
    }
    let (mut times, mut dates) = (Vec::with_capacity(sheet.rows), date::Parser::default());
    cells.try_each(|row, cell| {
        if sheet.is_missing(cell.text) {
            times.push(None);
            return Ok(());
        }
        let fault = |problem: String| Err(column.fault(row, cell.text, problem));
        let Some(written) = dates.parse(cell.text) else {
            return fault("is not a date; write it like 2024-01-31, or delete the row".into());
        };
        let choices = if written.order.is_some() { &possible[..1] } else { &possible[..] };
        let mut readings = choices.iter().filter_map(|&order| written.resolve(order));
        match readings.next() {
            Some(time) if readings.all(|other| other == time) => times.push(Some(time)),
            Some(_) => return fault(ambiguous(&written, &possible)),
            None if ORDERS.iter().all(|&order| written.resolve(order).is_none()) => {
                return fault("is not a day of the calendar; correct it".into());
            }
            None => return fault(contradiction(sheet, witness.as_ref())),
        }
        Ok(())
    })?;
    Ok(Some(times))
}

fn ambiguous(written: &date::Written, possible: &[DateOrder]) -> String {
    let choice = |&order: &DateOrder| {
        let name = match order {
            DayFirst => "day-first",
            MonthFirst => "month-first",
            YearFirst => "year-first",
        };
        Some(format!("\"{name}\" to read it as {}", written.day(order)?))
    };
    let choices: Vec<_> = possible.iter().filter_map(choice).collect();
    format!(
        "is ambiguous, and nothing else in the file settles it; set data.format.date_order = {}",
        choices.join(", or ")
    )
}

fn contradiction(sheet: &Sheet, witness: Option<&(usize, String)>) -> String {
    match witness {
        Some((row, text)) => format!(
            "has day and month in another order than {} on line {}; use one order throughout",
            quote(text),
            sheet.line(*row)
        ),
        None => "does not fit data.format.date_order; correct one or the other".into(),
    }
}
