//! Where each row of a table came from.

/// How messages name a file and its lines.
#[derive(Debug, Clone)]
pub(crate) struct Origin {
    pub file: String,
    /// What goes between the file and the number: "line", or a sheet's name and "row".
    pub unit: String,
}

impl Origin {
    pub fn new(file: &str, unit: &str) -> Self {
        Self { file: file.into(), unit: unit.into() }
    }

    pub fn at(&self, line: usize) -> String {
        format!("{}, {} {line}", self.file, self.unit)
    }
}

/// Rows that stand on consecutive lines of one file.
#[derive(Clone, Copy)]
struct Run {
    row: u32,
    origin: u32,
    line: u32,
}

/// Each row's file and line. Until told otherwise, row 0 is on line 1 and the others follow it.
#[derive(Clone)]
pub(crate) struct Places {
    origins: Vec<Origin>,
    runs: Vec<Run>,
}

impl Places {
    pub fn new(origin: Origin) -> Self {
        Self { origins: vec![origin], runs: vec![Run { row: 0, origin: 0, line: 1 }] }
    }

    /// Notes the line of the next row, in the first file.
    #[inline]
    pub fn push(&mut self, row: usize, line: usize) {
        self.push_run(Run { row: row as u32, origin: 0, line: line as u32 });
    }

    #[inline]
    fn push_run(&mut self, run: Run) {
        let follows = |last: &Run| (last.origin, last.line + (run.row - last.row));
        if self.runs.last().map(follows) != Some((run.origin, run.line)) {
            self.runs.push(run);
        }
    }

    /// The places of these rows.
    pub fn select(&self, rows: impl Iterator<Item = usize>) -> Self {
        let mut places = Self { runs: self.runs[..1].to_vec(), origins: self.origins.clone() };
        for (old, row) in rows.zip(0..) {
            places.push_run(Run { row, ..self.locate(old) });
        }
        places
    }

    /// Adds the places of another table, whose first row becomes `row`.
    pub fn append(&mut self, row: usize, other: &Self) {
        let (row, origin) = (row as u32, self.origins.len() as u32);
        let moved = |run: &Run| Run { row: run.row + row, origin: run.origin + origin, ..*run };
        self.runs.extend(other.runs.iter().map(moved));
        self.origins.extend_from_slice(&other.origins);
    }

    fn locate(&self, row: usize) -> Run {
        let run = self.runs[self.runs.partition_point(|run| run.row as usize <= row) - 1];
        Run { line: run.line.saturating_add(row as u32 - run.row), ..run }
    }

    /// Such as "prices.csv, line 12".
    pub fn place(&self, row: usize) -> String {
        let run = self.locate(row);
        self.origins[run.origin as usize].at(run.line as usize)
    }

    /// A second place in a message: "line 12", with the file only if there are several.
    pub fn mention(&self, row: usize) -> String {
        match self.origins.len() {
            1 => format!("line {}", self.locate(row).line),
            _ => self.place(row),
        }
    }
}
