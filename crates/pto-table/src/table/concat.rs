//! Puts tables one below the other.
//!
//! Files that were written alike are read as one file, so that one settles what another leaves
//! open. Otherwise each must be readable alone, and they must agree. Like any fault in a column, a
//! disagreement is reported only when the column is read.

use std::collections::{HashMap, HashSet};

use super::{
    base::Table,
    lookup::{self, normalize_name},
};
use crate::{
    cell::{Cell, date},
    column::{
        Column, marks,
        orders::{self, ORDERS, unanimous},
    },
    error::{Result, TableError, quote},
    limits::{Limit, check_shape},
    store::{Declared, Field, Kind, LeftOut, MarkEvidence, OrderEvidence, PackedCells},
};

impl Table {
    /// The rows of all `tables` in turn; `name` stands for the whole in messages.
    ///
    /// Columns are matched by name, and come in the first table's order. [`Table::place`] gives
    /// each row's own file. A column whose files disagree on the decimal mark, the order of dates
    /// or the zone gives an error that names them, when it is read. So does one that some
    /// table lacks, which is [left out](Table::partial_columns).
    ///
    /// # Errors
    /// The tables have no column in common, or the whole passes one of the
    /// [`limits`](crate::limits).
    pub fn concat(name: &str, tables: &[Table]) -> Result<Table> {
        let Some(first) = tables.first() else {
            return Err(TableError::layout(name, "there is no table to read; check the path"));
        };
        tables.iter().try_for_each(|table| check_settings(first, table))?;
        let (shared, left_out) = shared_columns(first, tables);
        let rows = tables.iter().map(Table::rows).sum::<usize>();
        let bytes = shared.iter().flatten().map(|column| column.cells().bytes()).sum();
        check_shape(rows, shared.len(), name)?;
        Limit::Bytes.check(bytes, || name.into())?;

        let mut sheet = first.sheet.derive(0..0);
        sheet.name = name.into();
        sheet.left_out.splice(0..0, left_out);
        if let (None, Some(column)) = (shared.first(), first.columns().first()) {
            lookup::find(&sheet, column.name())?;
        }
        for table in tables {
            sheet.places.append(sheet.rows, &table.sheet.places);
            sheet.rows += table.rows();
        }
        let marks: Vec<_> = tables.iter().flat_map(|t| marks::proven(&t.sheet)).copied().collect();
        let orders: Vec<_> =
            tables.iter().flat_map(|t| orders::proven(&t.sheet)).copied().collect();
        let is_alike = tables.iter().all(|table| table.sheet.delimiter == sheet.delimiter)
            && (marks.is_empty() || unanimous(&marks).is_some())
            && (orders.is_empty() || unanimous(&orders).is_some());
        (sheet.marks, sheet.orders) = (marks.into(), orders.into());
        sheet.fields.extend(shared.iter().map(|parts| join(parts, is_alike)));
        Ok(Table::new(sheet, first.conventions))
    }

    /// The names of the columns that [`Table::concat`] left out, since some table lacks them.
    pub fn partial_columns(&self) -> impl Iterator<Item = &str> {
        let left_out = self.sheet.left_out.iter();
        left_out
            .filter(|left| matches!(left.1, LeftOut::NotInAll { .. }))
            .map(|left| left.0.as_str())
    }
}

fn check_settings(first: &Table, table: &Table) -> Result<()> {
    let (ours, theirs) = (&first.sheet.format, &table.sheet.format);
    if (ours.decimal, ours.date_order, &ours.missing)
        != (theirs.decimal, theirs.date_order, &theirs.missing)
    {
        let problem =
            format!("it was read with other settings than {}; use the same", first.name());
        return Err(TableError::layout(table.name(), problem));
    }
    Ok(())
}

/// Each table's part of each column that all have, and the other columns. Columns that share a name
/// are taken in turn.
fn shared_columns<'a>(
    first: &'a Table,
    tables: &'a [Table],
) -> (Vec<Vec<&'a Column>>, Vec<(String, LeftOut)>) {
    let mut shared = vec![Vec::new(); first.columns().len()];
    let (mut left_out, mut named) = (Vec::new(), HashSet::new());
    let mut leave_out = |column: &Column, lacking: &Table, having: &Table| {
        if named.insert(normalize_name(column.name())) {
            let (lacking, having) = (lacking.name().into(), having.name().into());
            left_out.push((column.name().to_owned(), LeftOut::NotInAll { lacking, having }));
        }
    };
    for table in tables {
        let mut left = HashMap::<String, Vec<&Column>>::new();
        for column in table.columns() {
            left.entry(normalize_name(column.name())).or_default().push(column);
        }
        for (wanted, parts) in first.columns().iter().zip(&mut shared) {
            match left.get_mut(&normalize_name(wanted.name())).filter(|alike| !alike.is_empty()) {
                Some(alike) => {
                    let exact = alike.iter().position(|column| column.name() == wanted.name());
                    parts.push(alike.remove(exact.unwrap_or(0)));
                }
                None => leave_out(wanted, table, first),
            }
        }
        let mut gained: Vec<&Column> = left.into_values().flatten().collect();
        gained.sort_by(|one, other| one.name().cmp(other.name()));
        gained.into_iter().for_each(|column| leave_out(column, first, table));
    }
    shared.retain(|parts| parts.len() == tables.len());
    (shared, left_out)
}

fn join(parts: &[&Column], is_alike: bool) -> Field {
    let declared = || parts.iter().map(|part| &part.field().declared);
    let zones = || parts.iter().filter_map(|part| part.zone());
    let mut field = Field::new(parts[0].name(), PackedCells::default());
    field.parts.clone_from(&parts[0].field().parts);
    field.declared = Declared {
        zone: zones().find(|&zone| zone != "UTC").or(zones().next()).map(String::from),
        is_utc: declared().all(|declared| declared.is_utc),
        is_categorical: declared().any(|declared| declared.is_categorical),
        has_formulas: declared().any(|declared| declared.has_formulas),
        ..parts[0].field().declared.clone()
    };
    for part in parts {
        if part.field().declared.is_utc && !field.declared.is_utc {
            part.cells().each(|_, cell| field.cells.push(Cell::text(&in_utc(cell.text))));
        } else {
            field.cells.append(part.cells());
        }
    }
    if parts.iter().any(|part| part.kind() == Kind::Time) {
        field.order = check_zones(parts).and_then(|()| joint_order(parts, is_alike)).into();
    } else if let Some(mark) = joint_mark(parts, is_alike) {
        field.mark = mark.unwrap_or_else(MarkEvidence::Conflict).into();
    }
    field
}

/// A Parquet instant's text with its zone spelled out.
fn in_utc(text: &str) -> String {
    match text {
        "" => String::new(),
        _ if text.contains(':') => format!("{text}Z"),
        _ => format!("{text} 00:00:00Z"),
    }
}

fn disagreement(one: &Column, other: &Column, what: &str, remedy: &str) -> TableError {
    let (name, file) = (quote(other.name()), &one.sheet().name);
    let problem = format!("column {name} has {what} than in {file}; {remedy}");
    TableError::layout(&other.sheet().name, problem)
}

/// What the parts prove together, or `None` if that is left to the joined cells.
fn joint_mark(parts: &[&Column], is_alike: bool) -> Option<Result<MarkEvidence>> {
    let mut found = None;
    for &part in parts {
        if is_alike && matches!(marks::evidence(part.sheet(), part.field()), MarkEvidence::Open(..))
        {
            continue;
        }
        match (marks::settle(part), found) {
            (Err(error), _) => return Some(Err(error)),
            (Ok((Some(mark), _)), None) => found = Some((mark, part)),
            (Ok((Some(mark), _)), Some((known, first))) if mark != known => {
                let remedy = "save the files with the same mark";
                return Some(Err(disagreement(first, part, "another decimal mark", remedy)));
            }
            _ => {}
        }
    }
    found.map(|(mark, part)| Ok(MarkEvidence::Proves(mark, part.sheet().name.clone())))
}

fn joint_order(parts: &[&Column], is_alike: bool) -> Result<OrderEvidence> {
    // A file that writes 13.04.2024 says nothing of one that writes 03/04/2024.
    let spelling = |part: &&Column| {
        let text =
            first_date(part, |text, written| written.order.is_none().then(|| text.to_owned()));
        text??.chars().find(|letter| "./-".contains(*letter))
    };
    let spellings: Vec<_> = parts.iter().filter_map(spelling).collect();
    let is_alike = is_alike && (spellings.is_empty() || unanimous(&spellings).is_some());
    let (mut possible, mut decider) = (ORDERS.to_vec(), None::<&Column>);
    for &part in parts {
        let settled = orders::settle(part)?;
        if !is_alike && settled.possible.len() > 1 && settled.witness.is_some() {
            part.times()?;
        }
        let before = possible.len();
        possible.retain(|order| settled.possible.contains(order));
        match decider {
            Some(first) if possible.is_empty() => {
                let (what, remedy) = ("day and month in another order", "use one order throughout");
                return Err(disagreement(first, part, what, remedy));
            }
            _ if possible.len() < before => decider = Some(part),
            _ => {}
        }
    }
    Ok(OrderEvidence { possible, witness: decider.map(|part| part.sheet().name.clone()) })
}

/// Times without a zone cannot be placed among times with one, and two zones are two clocks.
fn check_zones(parts: &[&Column]) -> Result<()> {
    let states_offset = |part: &Column| {
        let states = first_date(part, |_, written| {
            let clock = written.clock;
            (!clock.may_be_range || written.is_iso).then_some(clock.offset.is_some())
        });
        states?.map(|states| states || part.field().declared.is_utc)
    };
    let having = |wanted| parts.iter().find(|part| states_offset(part) == Some(wanted));
    if let (Some(with), Some(without)) = (having(true), having(false)) {
        let problem = format!(
            "the times in column {} have no zone, and those in {} have one; save the files alike",
            quote(without.name()),
            with.sheet().name
        );
        return Err(TableError::layout(&without.sheet().name, problem));
    }
    let mut zoned = parts.iter().filter(|part| part.zone().is_some_and(|zone| zone != "UTC"));
    match zoned.next().and_then(|first| Some((first, zoned.find(|p| p.zone() != first.zone())?))) {
        Some((first, other)) => {
            Err(disagreement(first, other, "another zone", "save the files alike"))
        }
        None => Ok(()),
    }
}

fn first_date<T>(column: &Column, look: impl Fn(&str, date::Written) -> T) -> Option<T> {
    column.cells().find(|_, cell| Some(look(cell.text, date::parse(cell.text)?)))
}
