//! Turns the rows of a text file or a worksheet into columns, leaving out what is not data.

use super::{
    header::{self, SAMPLE_ROWS},
    row::{NO_DELIMITER, Row},
    stacked, totals,
};
use crate::{
    cell::{Cell, number},
    error::{Result, TableError},
    format::Format,
    limits::Limit,
    store::{Field, LeftOut, Origin, PackedCells, Sheet},
};

const SAMPLE_CELLS: usize = 1 << 16;

pub(crate) struct Assembler {
    origin: Origin,
    sheet: Sheet,
    /// The first rows, held back until the header is known.
    sample: Vec<Row>,
    /// The header's first row, and any below it.
    header: Option<Row>,
    levels: Vec<Row>,
    /// The last column that has a name.
    named: Option<usize>,
    /// Lone texts that are a footer if no row of data follows.
    notes: Vec<Row>,
    /// The latest row, if it is labelled as a total.
    total: Option<Row>,
    /// The line of the latest row of data.
    line: usize,
    /// The cell count of the first row of data.
    usual: usize,
    /// The first row with more trailing empty cells than the header and the first row.
    longer: Option<Row>,
    cells: usize,
    bytes: usize,
}

impl Assembler {
    /// `delimiter` is `None` for a worksheet, whose rows leave out their trailing empty cells.
    pub fn new(origin: Origin, format: &Format, delimiter: Option<u8>) -> Self {
        let mut sheet = Sheet::new(origin.clone(), format);
        sheet.delimiter = delimiter;
        let (sample, notes) = (Vec::new(), Vec::new());
        let (header, total, longer) = (None, None, None);
        Self {
            origin,
            sheet,
            sample,
            header,
            levels: Vec::new(),
            named: None,
            notes,
            total,
            line: 0,
            usual: 0,
            longer,
            cells: 0,
            bytes: 0,
        }
    }

    pub fn push(&mut self, row: &Row) -> Result<()> {
        let file = || self.origin.file.clone();
        self.cells += row.len().max(self.sheet.fields.len());
        self.bytes += row.bytes();
        Limit::Cells.check(self.cells, file)?;
        Limit::Bytes.check(self.bytes, file)?;
        if row.is_blank() || row.line < self.sheet.format.header_line.unwrap_or(0) {
            return Ok(());
        }
        if self.header.is_some() {
            return self.sort(row);
        }
        self.sample.push(row.clone());
        let is_large = self.cells > SAMPLE_CELLS && self.sample.len() >= 16;
        if self.sample.len() == SAMPLE_ROWS || is_large { self.settle() } else { Ok(()) }
    }

    /// Picks the header from the sample, and takes in the rows below it.
    fn settle(&mut self) -> Result<()> {
        let mut sample = std::mem::take(&mut self.sample);
        let (origin, wanted) = (&self.origin, self.sheet.format.header_line);
        if self.sheet.delimiter.is_none() {
            let width = sample.iter().map(Row::len).max().unwrap_or(0);
            sample.iter_mut().for_each(|row| row.pad(width));
        }
        // Rows without a header may still have a title above them.
        if let [title, first, ..] = &sample[..]
            && (wanted, title.used()) == (Some(0), 1)
            && first.used() > 2
            && !header::has_values(std::slice::from_ref(title))
        {
            sample.remove(0);
        }
        let found = match (wanted, sample.first()) {
            (Some(line @ 1..), first) if first.is_none_or(|first| first.line != line) => {
                let problem = "data.format.header_line points here, but there is nothing on it";
                return Err(TableError::layout(origin.at(line), problem));
            }
            (_, None) => {
                let problem = "it is empty; a table needs a row of column names and rows of data";
                return Err(TableError::layout(&origin.file, problem));
            }
            (Some(_), _) => Ok(0),
            (None, _) => header::find(&sample),
        };
        let mut header = Row::default();
        let (names, mut data) = match (stacked::find(&sample, found.ok()), found) {
            _ if wanted == Some(0) => (vec![Vec::new(); sample[0].len()], 0),
            (Some(stacked), _) => {
                header.clone_from(&sample[stacked.rows.start]);
                self.levels = sample[stacked.rows.start + 1..stacked.rows.end].to_vec();
                (stacked.names, stacked.rows.end)
            }
            (None, Ok(index)) => {
                header.clone_from(&sample[index]);
                (header.texts().map(|name| vec![name.into()]).collect(), index + 1)
            }
            (None, Err(index)) => {
                let line = sample[index].line;
                let problem = format!(
                    "this looks like data, but no row of column names stands above it; add one, \
                     or set data.format.header_line = 0 to call them \"column 1\", \"column 2\" \
                     and so on, or data.format.header_line = {line} if these are the names"
                );
                return Err(TableError::layout(origin.at(line), problem));
            }
        };
        if let Some((row, below)) = sample[data..].split_first() {
            data += usize::from(header::has_values(below) && header::is_units(row, below));
        }
        self.sheet.fields = names.into_iter().map(Field::with_parts).collect();
        self.named = self.sheet.fields.iter().rposition(|field| !field.name.is_empty());
        // Between spaces, a name of two words looks the same, and would shift the others.
        if let Some(width) = header::short_width(&header, &sample[data..])
            && self.sheet.delimiter.is_some_and(|delimiter| delimiter != b' ')
            && width < self.sheet.fields.len()
        {
            let spare = self.sheet.fields.drain(width..);
            self.sheet.left_out.extend(spare.map(|field| (field.name, LeftOut::NoCells)));
            self.named = Some(width - 1);
        }
        self.line = data.checked_sub(1).map_or(0, |last| sample[last].line);
        self.header = Some(header);
        sample[data..].iter().try_for_each(|row| self.sort(row))
    }

    /// Tells data from comments, rules, repeated headers and notes.
    fn sort(&mut self, row: &Row) -> Result<()> {
        let width = self.sheet.fields.len();
        let (first, is_lone) = (row.first(), width > 1 && row.used() == 1);
        let is_short = row.len() < width && self.sheet.delimiter.is_some();
        let is_remark = first.starts_with("# ") || is_lone && first.starts_with('#');
        let is_rule = |text: &str| {
            (text.contains("---") || text.contains("==="))
                && text.bytes().all(|byte| b"-=:+".contains(&byte))
        };
        // The Australian market operator closes its files this way.
        let is_end = || row.texts().take(2).eq(["C", "END OF REPORT"]);
        if is_short && (is_remark || first.starts_with("```") || is_lone && first == "*")
            || first == "C" && is_end()
            || self.sheet.rows == 0 && row.filled().all(is_rule)
            || width > 1
                && self.header.iter().chain(&self.levels).any(|names| names.same_cells(row))
        {
            return Ok(());
        }
        // Anything else with one cell might be a row that was cut short.
        let is_apart = row.line > self.line + 1 || !self.notes.is_empty();
        if is_lone
            && (is_apart && (is_short || width > 2) || first.ends_with(" rows)"))
            && first.contains([' ', ':'])
            && !header::has_values(std::slice::from_ref(row))
            && self.notes.len() < SAMPLE_ROWS
        {
            self.notes.push(row.clone());
            return Ok(());
        }
        std::mem::take(&mut self.notes).iter().try_for_each(|note| self.add(note))?;
        self.add(row)
    }

    fn add(&mut self, row: &Row) -> Result<()> {
        if row.len() != self.sheet.fields.len() {
            self.check_width(row)?;
        }
        let sheet = &mut self.sheet;
        if sheet.rows == 0 {
            self.usual = row.len();
        }
        sheet.places.push(sheet.rows, row.line);
        let cells = row.cells().chain(std::iter::repeat(Cell::text("")));
        sheet.fields.iter_mut().zip(cells).for_each(|(field, cell)| field.cells.push(cell));
        sheet.rows += 1;
        self.line = row.line;
        self.total = totals::is_labelled(row).then(|| row.clone());
        Ok(())
    }

    fn check_width(&mut self, row: &Row) -> Result<()> {
        let width = self.sheet.fields.len();
        if self.sheet.delimiter.is_none() {
            // In a worksheet no cell can slip, so one beyond the header starts a new column.
            for _ in width..row.used() {
                self.cells += self.sheet.rows;
                Limit::Cells.check(self.cells, || self.origin.file.clone())?;
                let mut column = PackedCells::default();
                (0..self.sheet.rows).for_each(|_| column.push(Cell::text("")));
                self.sheet.fields.push(Field::new("", column));
            }
            return Ok(());
        }
        if row.used() > width || row.len() < self.named.map_or(width, |last| last + 1) {
            return Err(self.ragged(row));
        }
        if self.sheet.rows > 0 && row.len() > width.max(self.usual) && self.longer.is_none() {
            self.longer = Some(row.clone());
        }
        Ok(())
    }

    fn ragged(&self, row: &Row) -> TableError {
        let (found, width) = (row.len(), self.sheet.fields.len());
        let remedy = match self.sheet.delimiter {
            Some(b' ') if found > width => "put quotes around text that holds spaces",
            Some(b' ') => "write NA for a missing value",
            Some(b',') if found > width => "put quotes around text and numbers that hold a comma",
            _ if found > width => "put quotes around text that holds the delimiter",
            _ => "complete or delete the row, and check that the file was not cut short",
        };
        let header = match self.header.as_ref().map_or(0, |header| header.line) {
            0 => "the first row".into(),
            _ if !self.sheet.left_out.is_empty() => "each of the first rows".into(),
            line => format!("the header on line {line}"),
        };
        let cells = if found == 1 { "cell" } else { "cells" };
        let problem = format!(
            "this row has {found} {cells}, but {header} has {width}; {remedy}. If the table was \
             misjudged, {}",
            self.sheet.format.layout_remedy()
        );
        TableError::layout(self.origin.at(row.line), problem)
    }

    pub fn finish(mut self) -> Result<Sheet> {
        if self.header.is_none() {
            self.settle()?;
        }
        // Where the last column has gaps, a spare empty cell may be a gap pushed along by a comma.
        if let (Some(row), Some(last)) = (&self.longer, self.sheet.fields.last())
            && last.cells.find(|_, cell| cell.text.is_empty().then_some(())).is_some()
        {
            return Err(self.ragged(row));
        }
        let mut sheet = self.sheet;
        if let Some(row) = &self.total {
            totals::remove(&mut sheet, row)?;
        }
        sheet.delimiter = sheet.delimiter.filter(|&delimiter| delimiter != NO_DELIMITER);
        name_columns(&mut sheet);
        Ok(sheet)
    }
}

/// Drops columns with neither name nor text, and numbers the others that have no name.
fn name_columns(sheet: &mut Sheet) {
    // Scientific programs mark their header as a comment.
    if let Some(Field { name: first, .. }) = sheet.fields.first_mut()
        && let Some(name) = first.strip_prefix('#').map(str::trim_start)
        && !name.is_empty()
        && !name.contains(' ')
        && number::parse_either(name).is_none()
    {
        *first = name.into();
    }
    for (index, mut field) in std::mem::take(&mut sheet.fields).into_iter().enumerate() {
        if field.name.is_empty() {
            if field.cells.is_blank() {
                continue;
            }
            field.name = format!("column {}", index + 1);
            field.declared.is_unnamed_first = index == 0 && sheet.format.header_line != Some(0);
        }
        sheet.fields.push(field);
    }
}
