//! Reads a worksheet of an .xlsx workbook.

mod survey;

use std::{
    collections::HashMap,
    io::{self, Cursor, Read},
};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use self::survey::Survey;
use super::layout::{Assembler, Row, header::SAMPLE_ROWS};
use crate::{
    cell::{Cell, number},
    error::{Result, TableError, list, quote},
    format::Format,
    limits::{self, Limit},
    store::{Origin, Sheet},
};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(crate) fn read(name: &str, bytes: &[u8], format: &Format) -> Result<Sheet> {
    let damaged = |error| TableError::damaged(name, ".xlsx", error);
    check_archive(name, bytes)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let title = choose_sheet(name, &mut book, format)?;
    // Two kinds of cell show their meaning only once their whole column has been seen.
    let mut survey = Survey { is_stale: asks_for_calculation(bytes), columns: HashMap::new() };
    let known = survey.clone();
    let first = read_sheet(name, &mut book, &title, format, &known, &mut survey);
    match survey.columns.keys().any(|&at| survey.is_uncalculated(at) || survey.is_clock(at)) {
        true => read_sheet(name, &mut book, &title, format, &survey.clone(), &mut survey),
        false => first,
    }
}

/// Reads the cells by what is `known` of their columns, and adds what it sees to `survey`.
fn read_sheet(
    name: &str,
    book: &mut Workbook,
    title: &str,
    format: &Format,
    known: &Survey,
    survey: &mut Survey,
) -> Result<Sheet> {
    let damaged = |error| TableError::damaged(name, ".xlsx", error);
    let origin = Origin::new(name, &format!("sheet {}, row", quote(title)));
    // A cell merged downwards, such as a day beside its slots, holds for each of those rows.
    let merged = book.merge_cells_by_sheet_name(title).map_err(damaged)?;
    let reach: HashMap<_, _> = merged.iter().map(|area| (area.start, area.end.0)).collect();
    let (mut row, mut has_formulas) = (OpenRow::default(), false);
    let mut assembler = Assembler::new(origin.clone(), format, None);
    let mut cells = book.worksheet_cells_reader(title).map_err(damaged)?;
    while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
        let (index, column) = (cell.pos.0, cell.pos.1 as usize);
        Limit::Columns.check(column + 1, || name.into())?;
        survey.see(column, &cell.value, cell.formula.is_some());
        let (text, typed) = match (cell.value, cell.formula) {
            // Programs that write a formula do not always work it out.
            (value, Some(formula)) if value == DataRef::Empty || known.is_uncalculated(column) => {
                has_formulas = true;
                (format!("={formula}"), false)
            }
            (DataRef::Empty, None) => continue,
            (DataRef::DateTime(time), _) => (moment(time, known.is_clock(column)), false),
            (value, _) => text(value),
        };
        Limit::Rows.check(index as usize, || name.into())?;
        if index < row.index {
            return Err(TableError::damaged(name, ".xlsx", "its rows are out of order"));
        }
        if index > row.index {
            assembler.push(row.finish(index, &origin)?)?;
        }
        let until = reach.get(&cell.pos).copied().unwrap_or(index);
        row.slots.resize_with(row.slots.len().max(column + 1), Slot::default);
        row.bytes += text.len();
        Limit::RowBytes.check(row.bytes, || origin.at(index as usize + 1))?;
        row.slots[column] = Slot { text, typed, until };
    }
    assembler.push(row.finish(u32::MAX, &origin)?)?;
    let mut sheet = assembler.finish()?;
    sheet.fields.iter_mut().for_each(|field| field.declared.has_formulas = has_formulas);
    Ok(sheet)
}

/// Whether the program that saved the workbook asks the next one to calculate its formulas.
fn asks_for_calculation(bytes: &[u8]) -> bool {
    let settings = zip::ZipArchive::new(Cursor::new(bytes))
        .ok()
        .and_then(|mut archive| io::read_to_string(archive.by_name("xl/workbook.xml").ok()?).ok());
    let value = settings.as_deref().and_then(|text| text.split_once("fullCalcOnLoad="));
    value.is_some_and(|(_, rest)| rest.trim_start_matches(['"', '\'']).starts_with(['1', 't']))
}

#[derive(Default)]
struct Slot {
    text: String,
    typed: bool,
    /// The last row in which the cell shows.
    until: u32,
}

#[derive(Default)]
struct OpenRow {
    index: u32,
    slots: Vec<Slot>,
    bytes: usize,
    row: Row,
}

impl OpenRow {
    /// Gives the row's cells and moves on to row `next`.
    fn finish(&mut self, next: u32, origin: &Origin) -> Result<&Row> {
        self.row.start(self.index as usize + 1);
        for slot in &mut self.slots {
            self.row.push(Cell { text: &slot.text, typed: slot.typed }, origin)?;
            if slot.until < next {
                *slot = Slot::default();
            }
        }
        (self.index, self.bytes) = (next, 0);
        Ok(&self.row)
    }
}

/// Unpacks into nothing first, since the sizes that an archive declares may be wrong.
fn check_archive(name: &str, bytes: &[u8]) -> Result<()> {
    let damaged = |error| TableError::damaged(name, ".xlsx or zip", error);
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.index_for_name("[Content_Types].xml").is_none() {
        let problem =
            "this zip archive is not an .xlsx workbook; unpack the table, or save it as CSV";
        return Err(TableError::layout(name, problem));
    }
    let mut size = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(limits::BYTES as u64 + 1);
        size += io::copy(&mut part, &mut io::sink()).map_err(|e| damaged(e.into()))? as usize;
        Limit::Bytes.check(size, || name.into())?;
    }
    Ok(())
}

/// The sheet that is named, or else the only visible one that holds a table.
fn choose_sheet(name: &str, book: &mut Workbook, format: &Format) -> Result<String> {
    let titles = book.sheet_names();
    if let Some(wanted) = &format.sheet {
        let is_wanted =
            |title: &&String| title.trim().to_lowercase() == wanted.trim().to_lowercase();
        return titles.iter().find(is_wanted).cloned().ok_or_else(|| {
            let (wanted, titles) = (quote(wanted), list(&titles));
            let problem =
                format!("there is no sheet {wanted}; set data.format.sheet to one of {titles}");
            TableError::layout(name, problem)
        });
    }
    let sheets = book.sheets_metadata().to_vec().into_iter();
    let shown =
        sheets.filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible);
    let mut shapes = Vec::new();
    for sheet in shown {
        let shape = shape(book, &sheet.name).map_err(|e| TableError::damaged(name, ".xlsx", e))?;
        shapes.push((shape, sheet.name));
    }
    let Some(best) = shapes.iter().map(|sheet| sheet.0).max().filter(|&best| best > Shape::Empty)
    else {
        return Err(TableError::layout(name, "its visible sheets are empty; check the file"));
    };
    let mut best: Vec<_> = shapes.into_iter().filter(|s| s.0 == best).map(|s| s.1).collect();
    if best.len() > 1 {
        let problem =
            format!("several sheets hold data; set data.format.sheet to one of {}", list(&best));
        return Err(TableError::layout(name, problem));
    }
    Ok(best.remove(0))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Empty,
    Notes,
    /// Two rows or more have several cells.
    Table,
}

fn shape(book: &mut Workbook, title: &str) -> Result<Shape, calamine::XlsxError> {
    let mut cells = book.worksheet_cells_reader(title)?;
    let mut counts = HashMap::<u32, usize>::new();
    while counts.len() < SAMPLE_ROWS
        && let Some(cell) = cells.next_cell()?
    {
        if *cell.get_value() != DataRef::Empty {
            *counts.entry(cell.get_position().0).or_default() += 1;
        }
    }
    Ok(match counts.values().filter(|&&count| count > 1).count() {
        _ if counts.is_empty() => Shape::Empty,
        0 | 1 => Shape::Notes,
        _ => Shape::Table,
    })
}

/// A value as a clean CSV would hold it, and whether it is a number.
fn text(value: DataRef) -> (String, bool) {
    match value {
        DataRef::Int(value) => (value.to_string(), true),
        DataRef::Float(value) => (number::write(value), true),
        DataRef::Bool(value) => (value.to_string(), false),
        DataRef::DateTime(value) => (moment(value, false), false),
        DataRef::Error(error) => (error.to_string(), false),
        DataRef::SharedString(text) => (text.into(), false),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            (text, false)
        }
        DataRef::Empty => (String::new(), false),
    }
}

/// With `is_clock`, a day or more is still a time, as in 24:00.
fn moment(value: ExcelDateTime, is_clock: bool) -> String {
    const YEAR_10000: f64 = 2_958_466.0;
    let days = value.as_f64();
    if !(0.0..YEAR_10000).contains(&days) {
        // As a spreadsheet shows a date that it cannot.
        return "#####".into();
    }
    // Times that were filled down by adding drift a hair under the second.
    let seconds = (days * 86_400.0).round() as i64;
    let clock = |s: i64| format!("{:02}:{:02}:{:02}", s / 3600, s / 60 % 60, s % 60);
    if value.is_duration() || is_clock || seconds < 86_400 {
        return clock(seconds);
    }
    let (year, month, day, hour, ..) = value.to_ymd_hms_milli();
    let date = jiff::civil::Date::new(year as i16, month as i8, day as i8);
    let is_rounded_up = hour == 23 && seconds % 86_400 == 0;
    match date.and_then(|date| if is_rounded_up { date.tomorrow() } else { Ok(date) }) {
        Ok(date) if seconds % 86_400 == 0 => date.to_string(),
        Ok(date) => format!("{date} {}", clock(seconds % 86_400)),
        Err(_) => "#####".into(),
    }
}
