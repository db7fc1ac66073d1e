//! Tables from the columns of arrays and data frames, which `_tables.py` takes apart.

use apoc_run::{Config, Job};
use datasets::table::{Format, NewColumn, Table};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::error::invalid;

/// How messages name the table: as the estimator's argument.
pub const NAME: &str = "X";

#[derive(FromPyObject)]
enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Texts(Vec<PyBackedStr>),
}

/// A `_tables.Column`.
#[derive(FromPyObject)]
pub struct Column<'py> {
    name: String,
    cells: Cells<'py>,
    is_numeric: bool,
    is_categorical: bool,
    zone: Option<String>,
}

impl From<Column<'_>> for NewColumn {
    fn from(Column { name, cells, is_numeric, is_categorical, zone }: Column) -> Self {
        let new = match cells {
            Cells::Numbers(values) => Self::numbers(&name, values.as_array().iter().copied()),
            Cells::Texts(texts) if is_numeric => Self::numerals(&name, texts),
            Cells::Texts(texts) => Self::texts(&name, texts),
        };
        let new = if is_categorical { new.categorical() } else { new };
        zone.iter().fold(new, |new, zone| new.in_zone(zone))
    }
}

pub fn table(name: &str, columns: Vec<Column>, format: &Format) -> PyResult<Table> {
    Table::from_columns(name, columns.into_iter().map(NewColumn::from), format).map_err(invalid)
}

/// What stands for the files of `data.path` and `data.items`, if anything does.
#[derive(FromPyObject)]
pub struct Tables<'py>(Option<Vec<Column<'py>>>, Option<Vec<Column<'py>>>);

impl Tables<'_> {
    pub fn give_to(self, job: &mut Job, config: &Config) -> PyResult<()> {
        job.table = self.0.map(|columns| table(NAME, columns, &config.data.format)).transpose()?;
        job.items =
            self.1.map(|columns| table("problem", columns, &Format::default())).transpose()?;
        Ok(())
    }
}
