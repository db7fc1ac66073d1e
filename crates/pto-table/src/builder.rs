//! Turns the rows of a text file or a worksheet into columns, leaving out what is not data.

use crate::{
    Format, Result, TableError,
    cells::{Cell, Cells},
    header::{self, SAMPLE_ROWS},
    limits::Limit,
    number,
    record::{NO_DELIMITER, Record},
    sheet::{Origin, Sheet},
    totals,
};

const SAMPLE_CELLS: usize = 1 << 16;

pub(crate) struct Builder {
    sheet: Sheet,
    /// The first rows, held back until the header is known.
    sample: Vec<Record>,
    header: Option<Record>,
    /// Lone texts that are a footer if no row of data follows.
    notes: Vec<Record>,
    /// The latest row, if it is labelled as a total.
    total: Option<Record>,
    /// The line of the latest row of data.
    line: usize,
    /// The cell count of the first row of data.
    usual: usize,
    /// The first row with more trailing empty cells than the header and the first row.
    longer: Option<Record>,
    cells: usize,
    bytes: usize,
}

impl Builder {
    /// `delimiter` is `None` for a worksheet, whose rows leave out their trailing empty cells.
    pub fn new(origin: Origin, format: &Format, delimiter: Option<u8>) -> Self {
        let mut sheet = Sheet::new(origin, format);
        sheet.delimiter = delimiter;
        let (sample, notes) = (Vec::new(), Vec::new());
        let (header, total, longer) = (None, None, None);
        Self { sheet, sample, header, notes, total, line: 0, usual: 0, longer, cells: 0, bytes: 0 }
    }

    pub fn push(&mut self, record: &Record) -> Result<()> {
        let file = || self.sheet.origin.file.clone();
        self.cells += record.len().max(self.sheet.columns.len());
        self.bytes += record.bytes();
        Limit::Cells.check(self.cells, file)?;
        Limit::Bytes.check(self.bytes, file)?;
        if record.is_blank() || record.line < self.sheet.format.header_line.unwrap_or(0) {
            return Ok(());
        }
        if self.header.is_some() {
            return self.sort(record);
        }
        self.sample.push(record.clone());
        let is_large = self.cells > SAMPLE_CELLS && self.sample.len() >= 16;
        if self.sample.len() == SAMPLE_ROWS || is_large { self.settle() } else { Ok(()) }
    }

    /// Picks the header from the sample, and takes in the rows below it.
    fn settle(&mut self) -> Result<()> {
        let mut sample = std::mem::take(&mut self.sample);
        let (origin, wanted) = (&self.sheet.origin, self.sheet.format.header_line);
        if self.sheet.delimiter.is_none() {
            let width = sample.iter().map(Record::len).max().unwrap_or(0);
            sample.iter_mut().for_each(|record| record.pad(width));
        }
        let index = match (wanted, sample.first()) {
            (Some(line @ 1..), first) if first.is_none_or(|first| first.line != line) => {
                let problem = "data.format.header_line points here, but there is nothing on it";
                return Err(TableError::layout(origin.at(line), problem));
            }
            (_, None) => {
                let problem = "it is empty; a table needs a row of column names and rows of data";
                return Err(TableError::layout(&origin.file, problem));
            }
            (Some(_), _) => 0,
            (None, _) => header::find(&sample).map_err(|index| {
                let line = sample[index].line;
                let problem = format!(
                    "this looks like data, but no row of column names stands above it; add one, \
                     or set data.format.header_line = 0 to call them \"column 1\", \"column 2\" \
                     and so on, or data.format.header_line = {line} if these are the names"
                );
                TableError::layout(origin.at(line), problem)
            })?,
        };
        let has_values = header::has_values(&sample[index + 1..]);
        let mut rows = sample.into_iter().skip(index).peekable();
        let mut header = Record::default();
        match wanted {
            Some(0) => header.pad(rows.peek().map_or(0, Record::len)),
            _ => header = rows.next().unwrap_or_default(),
        }
        rows.next_if(|record| has_values && header::is_units(record));
        self.sheet.names = header.texts().map(String::from).collect();
        self.sheet.columns.resize(header.len(), Default::default());
        self.line = header.line;
        self.header = Some(header);
        rows.try_for_each(|record| self.sort(&record))
    }

    /// Tells data from comments, rules, repeated headers and notes.
    fn sort(&mut self, record: &Record) -> Result<()> {
        let width = self.sheet.columns.len();
        let (first, is_lone) = (record.first(), width > 1 && record.used() == 1);
        let is_short = record.len() < width && self.sheet.delimiter.is_some();
        let is_remark = first.starts_with("# ") || is_lone && first.starts_with('#');
        let is_rule =
            |text: &str| text.contains("---") && text.bytes().all(|b| b"-:+".contains(&b));
        if is_short && (is_remark || first.starts_with("```"))
            || self.sheet.rows == 0 && record.filled().all(is_rule)
            || width > 1 && self.header.as_ref().is_some_and(|header| header.same_cells(record))
        {
            return Ok(());
        }
        // Anything else with one cell might be a row that was cut short.
        let is_apart = record.line > self.line + 1 || !self.notes.is_empty();
        if is_lone
            && (is_apart && (is_short || width > 2) || first.ends_with(" rows)"))
            && first.contains([' ', ':'])
            && !header::has_values(std::slice::from_ref(record))
            && self.notes.len() < SAMPLE_ROWS
        {
            self.notes.push(record.clone());
            return Ok(());
        }
        std::mem::take(&mut self.notes).iter().try_for_each(|note| self.add(note))?;
        self.add(record)
    }

    fn add(&mut self, record: &Record) -> Result<()> {
        if record.len() != self.sheet.columns.len() {
            self.check_width(record)?;
        }
        let sheet = &mut self.sheet;
        if sheet.rows == 0 {
            self.usual = record.len();
        }
        if sheet.rows == 0 || record.line != self.line + 1 {
            sheet.jumps.push((sheet.rows as u32, record.line as u32));
        }
        let cells = record.cells().chain(std::iter::repeat(Cell::text("")));
        sheet.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        sheet.rows += 1;
        self.line = record.line;
        self.total = totals::is_labelled(record).then(|| record.clone());
        Ok(())
    }

    fn check_width(&mut self, record: &Record) -> Result<()> {
        let width = self.sheet.columns.len();
        if self.sheet.delimiter.is_none() {
            // In a worksheet no cell can slip, so one beyond the header starts a new column.
            for _ in width..record.used() {
                self.cells += self.sheet.rows;
                Limit::Cells.check(self.cells, || self.sheet.origin.file.clone())?;
                let mut column = Cells::default();
                (0..self.sheet.rows).for_each(|_| column.push(Cell::text("")));
                self.sheet.columns.push(column);
                self.sheet.names.push(String::new());
            }
            return Ok(());
        }
        let named = self.header.as_ref().map(Record::used).filter(|&used| used > 0);
        if record.used() > width || record.len() < named.unwrap_or(width) {
            return Err(self.ragged(record));
        }
        if self.sheet.rows > 0 && record.len() > width.max(self.usual) && self.longer.is_none() {
            self.longer = Some(record.clone());
        }
        Ok(())
    }

    fn ragged(&self, record: &Record) -> TableError {
        let (found, width) = (record.len(), self.sheet.columns.len());
        let remedy = match self.sheet.delimiter {
            Some(b' ') if found > width => "put quotes around text that holds spaces",
            Some(b' ') => "write NA for a missing value",
            Some(b',') if found > width => "put quotes around text and numbers that hold a comma",
            _ if found > width => "put quotes around text that holds the delimiter",
            _ => "complete or delete the row, and check that the file was not cut short",
        };
        let header = match self.header.as_ref().map_or(0, |header| header.line) {
            0 => "the first row".into(),
            line => format!("the header on line {line}"),
        };
        let cells = if found == 1 { "cell" } else { "cells" };
        let problem = format!(
            "this row has {found} {cells}, but {header} has {width}; {remedy}. If the table was \
             misjudged, set data.format.delimiter or data.format.header_line"
        );
        TableError::layout(self.sheet.origin.at(record.line), problem)
    }

    pub fn finish(mut self) -> Result<Sheet> {
        if self.header.is_none() {
            self.settle()?;
        }
        // Where the last column has gaps, a spare empty cell may be a gap pushed along by a comma.
        if let (Some(record), Some(last)) = (&self.longer, self.sheet.columns.last())
            && last.find(|_, cell| cell.text.is_empty().then_some(())).is_some()
        {
            return Err(self.ragged(record));
        }
        let mut sheet = self.sheet;
        if let Some(record) = &self.total {
            totals::remove(&mut sheet, record)?;
        }
        sheet.delimiter = sheet.delimiter.filter(|&delimiter| delimiter != NO_DELIMITER);
        name_columns(&mut sheet);
        Ok(sheet)
    }
}

/// Drops columns with neither name nor text, and numbers the others that have no name.
fn name_columns(sheet: &mut Sheet) {
    // Scientific programs mark their header as a comment.
    if let Some(first) = sheet.names.first_mut()
        && let Some(name) = first.strip_prefix('#').map(str::trim_start)
        && !name.is_empty()
        && !name.contains(' ')
        && number::parse_either(name).is_none()
    {
        *first = name.into();
    }
    let (names, columns) = (std::mem::take(&mut sheet.names), std::mem::take(&mut sheet.columns));
    for (index, (name, cells)) in names.into_iter().zip(columns).enumerate() {
        if !name.is_empty() || !cells.is_blank() {
            sheet.names.push(if name.is_empty() { format!("column {}", index + 1) } else { name });
            sheet.columns.push(cells);
        }
    }
}
