//! Reads the flat columns of a Parquet file.

mod arrow;
mod metadata;
mod pandas;
mod period;
mod values;

use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::{
    basic::{ConvertedType, LogicalType, Type},
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    errors::ParquetError,
    file::reader::{FileReader, SerializedFileReader},
    schema::types::ColumnDescriptor,
};

use self::{
    metadata::Metadata,
    period::Period,
    values::{binary, duration, integer, timestamp},
};
use crate::{
    cell::{Cell, number, words::trim},
    error::{Result, TableError},
    format::Format,
    limits::{Limit, check_shape},
    store::{Field, LeftOut, Origin, PackedCells, Sheet},
};

pub(crate) fn read(name: &str, bytes: Vec<u8>, format: &Format) -> Result<Sheet> {
    // The decoders index by what the file says, and some corrupt files make them panic.
    catch_unwind(AssertUnwindSafe(|| decode(name, bytes, format)))
        .unwrap_or_else(|_| Err(TableError::damaged(name, "Parquet", "a page cannot be decoded")))
}

fn decode(name: &str, bytes: Vec<u8>, format: &Format) -> Result<Sheet> {
    let damaged = |error| failure(name, error);
    let reader = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(damaged)?;
    let (schema, groups) =
        (reader.metadata().file_metadata().schema_descr(), reader.metadata().row_groups());
    let add = |sum: usize, count: i64| sum.saturating_add(count.try_into().unwrap_or(usize::MAX));
    let rows = groups.iter().map(|group| group.num_rows()).fold(0, add);
    let chunks = groups.iter().flat_map(|group| group.columns());
    check_shape(rows, schema.num_columns(), name)?;
    Limit::Bytes
        .check(chunks.map(|chunk| chunk.uncompressed_size()).fold(0, add), || name.into())?;

    let (origin, metadata) =
        (Origin::new(name, "row"), Metadata::new(reader.metadata().file_metadata()));
    let mut sheet = Sheet::new(origin.clone(), format);
    sheet.rows = rows;
    let mut size = 0;
    for (index, column) in schema.columns().iter().enumerate() {
        let title = column.path().parts().first().map_or("", |title| trim(title)).to_owned();
        if !is_plain(column) {
            sheet.left_out.push((title, LeftOut::Nested));
            continue;
        }
        let (period, cells) = (metadata.period(column), PackedCells::default());
        let duration_scale = metadata.duration_scale(column);
        let mut sink =
            Sink { origin: &origin, column, period, duration_scale, cells, rows: 0, size };
        for (at, group) in groups.iter().enumerate() {
            let values = reader.get_row_group(at).and_then(|group| group.get_column_reader(index));
            sink.read(values.map_err(damaged)?, group.num_rows() as usize)?;
        }
        size = sink.size;
        let title = if title.is_empty() { format!("column {}", index + 1) } else { title };
        let (declared, cells) = (metadata.declared(column), sink.cells);
        sheet.fields.push(Field { declared, cells, ..metadata.frame.field(title) });
    }
    metadata.frame.place_index(&mut sheet.fields, rows);
    Ok(sheet)
}

fn failure(name: &str, error: ParquetError) -> TableError {
    if error.to_string().contains("Disabled feature") {
        let problem = "its compression is not supported; save it with snappy, zstd, gzip or lz4";
        return TableError::layout(name, problem);
    }
    TableError::damaged(name, "Parquet", error)
}

fn is_plain(column: &ColumnDescriptor) -> bool {
    let is_readable = match column.physical_type() {
        Type::FIXED_LEN_BYTE_ARRAY => {
            column.converted_type() == ConvertedType::DECIMAL && column.type_length() <= 32
                || matches!(
                    column.logical_type_ref(),
                    Some(LogicalType::Uuid | LogicalType::Float16)
                )
        }
        _ => true,
    };
    is_readable && column.path().parts().len() == 1 && column.max_rep_level() == 0
}

/// Writes one column's values as a clean CSV would hold them.
struct Sink<'a> {
    origin: &'a Origin,
    column: &'a ColumnDescriptor,
    period: Option<Period>,
    duration_scale: Option<u8>,
    cells: PackedCells,
    rows: usize,
    /// Bytes of text so far, in all columns: a dictionary can repeat a long text at no cost.
    size: usize,
}

impl Sink<'_> {
    fn read(&mut self, reader: ColumnReader, rows: usize) -> Result<()> {
        let column = self.column;
        match reader {
            ColumnReader::BoolColumnReader(r) => self.copy(r, rows, |v| (v.to_string(), false)),
            ColumnReader::Int32ColumnReader(r) => {
                self.copy(r, rows, |&v| integer(column, v.into(), (v as u32).into()))
            }
            ColumnReader::Int64ColumnReader(r) if let Some(period) = self.period => {
                self.copy(r, rows, |&v| (period.text(v), false))
            }
            ColumnReader::Int64ColumnReader(r) if let Some(scale) = self.duration_scale => {
                self.copy(r, rows, |&v| (duration(v, scale), true))
            }
            ColumnReader::Int64ColumnReader(r) => {
                self.copy(r, rows, |&v| integer(column, v, v as u64))
            }
            ColumnReader::Int96ColumnReader(r) => {
                self.copy(r, rows, |v| (timestamp(v.to_micros(), 1_000_000), false))
            }
            ColumnReader::FloatColumnReader(r) => self.copy(r, rows, |&v| (number::write(v), true)),
            ColumnReader::DoubleColumnReader(r) => {
                self.copy(r, rows, |&v| (number::write(v), true))
            }
            ColumnReader::ByteArrayColumnReader(r) => {
                self.copy(r, rows, |v| binary(column, v.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(r) => {
                self.copy(r, rows, |v| binary(column, v.data()))
            }
        }
    }

    fn copy<T: DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        rows: usize,
        write: impl Fn(&T::T) -> (String, bool),
    ) -> Result<()> {
        let (file, end) = (&self.origin.file, self.rows + rows);
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        while self.rows < end {
            levels.clear();
            values.clear();
            let wanted = (end - self.rows).min(4096);
            let read = reader.read_records(wanted, Some(&mut levels), None, &mut values);
            let (count, ..) = read.map_err(|error| failure(file, error))?;
            if count == 0 {
                return Err(TableError::damaged(file, "Parquet", "a column ends early"));
            }
            let mut values = values.iter();
            for index in 0..count {
                let is_null = levels.get(index).is_some_and(|&l| l < self.column.max_def_level());
                let value = if is_null { None } else { values.next() };
                let (text, typed) = value.map(&write).unwrap_or_default();
                self.rows += 1;
                self.size += text.len();
                Limit::CellBytes.check(text.len(), || self.origin.at(self.rows))?;
                Limit::Bytes.check(self.size, || file.clone())?;
                self.cells.push(Cell { text: trim(&text), typed });
            }
        }
        Ok(())
    }
}
