//! Reads NumPy's .npz archives, whose arrays have an instance along their first axis.
//!
//! A vector `w` becomes the column `w`, a matrix `c` the columns `c_0`, `c_1`, …, and an array `x`
//! of instances × items × features the columns `x0_0`, `x0_1`, … for its first feature.

use std::fmt::Debug;
use std::io::{self, BufReader, Cursor, ErrorKind, Read};

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use zip::ZipArchive;

use super::npy;
use crate::{
    cell::Cell,
    error::{Result, TableError, quote},
    format::Format,
    limits::check_shape,
    store::{Field, Origin, PackedCells, Sheet},
};

const NOT_PLAIN: &str = "does not hold plain numbers; save it with astype(float)";

pub(crate) fn read(name: &str, bytes: &[u8], format: &Format) -> Result<Sheet> {
    let damaged = |cause: &dyn std::fmt::Display| TableError::damaged(name, ".npz", cause);
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    let mut sheet = Sheet::new(Origin::new(name, "row"), format);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        let title = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let title = title.trim_end_matches(".npy");
        let refuse = |problem: String| {
            Err(TableError::layout(name, format!("the array {} {problem}", quote(title))))
        };
        let array = match npy::open(BufReader::new(entry)) {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                return refuse(NOT_PLAIN.into());
            }
            other => other.map_err(|error| damaged(&error))?,
        };
        let size = |&size: &u64| usize::try_from(size).unwrap_or(usize::MAX);
        let shape: Vec<usize> = array.shape().iter().map(size).collect();
        let [rows, items, depth] = match shape[..] {
            // A lone number, such as a seed, is no column.
            [] => continue,
            [rows] => [rows, 1, 1],
            [rows, items] => [rows, items, 1],
            [rows, items, depth] => [rows, items, depth],
            _ => return refuse("has more than three axes; flatten those of an instance".into()),
        };
        if !sheet.fields.is_empty() && rows != sheet.rows {
            return refuse(format!(
                "has {rows} rows where the others have {}; keep only arrays with a row per \
                 instance, and put what is given per item in the table data.items",
                sheet.rows
            ));
        }
        let width = sheet.fields.len().saturating_add(items.saturating_mul(depth));
        check_shape(rows, width.max(items).max(depth), name)?;
        let Some(columns) = columns(array, [rows, items, depth]) else {
            return refuse(NOT_PLAIN.into());
        };
        let columns = columns.map_err(|error| damaged(&error))?;
        sheet.rows = rows;
        let names = (0..items * depth).map(|column| match shape.len() {
            1 => title.into(),
            2 => format!("{title}_{column}"),
            _ => format!("{title}{}_{}", column / items, column % items),
        });
        sheet
            .fields
            .extend(names.zip(columns).map(|(name, cells): (String, _)| Field::new(name, cells)));
    }
    Ok(sheet)
}

/// The array's columns, feature after feature, or `None` if it holds something else than numbers.
fn columns(array: NpyFile<impl Read>, shape: [usize; 3]) -> Option<io::Result<Vec<PackedCells>>> {
    let DType::Plain(kind) = array.dtype() else { return None };
    Some(match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => cells::<f64>(array, shape),
        (TypeChar::Float, 4) => cells::<f32>(array, shape),
        (TypeChar::Int, 8) => cells::<i64>(array, shape),
        (TypeChar::Int, 4) => cells::<i32>(array, shape),
        (TypeChar::Int, 2) => cells::<i16>(array, shape),
        (TypeChar::Int, 1) => cells::<i8>(array, shape),
        (TypeChar::Uint, 8) => cells::<u64>(array, shape),
        (TypeChar::Uint, 4) => cells::<u32>(array, shape),
        (TypeChar::Uint, 2) => cells::<u16>(array, shape),
        (TypeChar::Uint, 1) => cells::<u8>(array, shape),
        (TypeChar::Bool, 1) => cells::<bool>(array, shape),
        _ => return None,
    })
}

fn cells<T: Deserialize + Debug>(
    array: NpyFile<impl Read>,
    [rows, items, depth]: [usize; 3],
) -> io::Result<Vec<PackedCells>> {
    let (order, mut columns) = (array.order(), vec![PackedCells::default(); items * depth]);
    for (at, value) in array.data::<T>().map_err(io::Error::other)?.enumerate() {
        let column = match order {
            Order::C => at % depth * items + at / depth % items,
            Order::Fortran => at / rows,
        };
        columns[column].push(Cell { text: &format!("{:?}", value?), typed: true });
    }
    Ok(columns)
}
