//! Reads the flat columns of a Parquet file.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jiff::{SignedDuration, civil};
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type},
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    errors::ParquetError,
    file::reader::{FileReader, SerializedFileReader},
    schema::types::ColumnDescriptor,
};

use crate::{
    Format, Result, TableError,
    cells::{Cell, Cells},
    limits::Limit,
    number,
    sheet::{Origin, Sheet},
    words::trim,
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
    Limit::Rows.check(rows, || name.into())?;
    Limit::Columns.check(schema.num_columns(), || name.into())?;
    Limit::Cells.check(rows.saturating_mul(schema.num_columns()), || name.into())?;
    Limit::Bytes
        .check(chunks.map(|chunk| chunk.uncompressed_size()).fold(0, add), || name.into())?;

    let mut sheet = Sheet::new(Origin::new(name, "row"), format);
    sheet.rows = rows;
    let mut size = 0;
    for (index, column) in schema.columns().iter().enumerate() {
        let title = column.path().parts().first().map_or("", |title| trim(title)).to_owned();
        if !is_plain(column) {
            sheet.left_out.push(title);
            continue;
        }
        let mut sink =
            Sink { origin: &sheet.origin, column, cells: Cells::default(), rows: 0, size };
        for (at, group) in groups.iter().enumerate() {
            let values = reader.get_row_group(at).and_then(|group| group.get_column_reader(index));
            sink.read(values.map_err(damaged)?, group.num_rows() as usize)?;
        }
        size = sink.size;
        sheet.columns.push(sink.cells);
        sheet.names.push(if title.is_empty() { format!("column {}", index + 1) } else { title });
    }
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
            column.converted_type() == ConvertedType::DECIMAL && column.type_length() <= 16
                || column.logical_type_ref() == Some(&LogicalType::Uuid)
        }
        _ => true,
    };
    is_readable && column.path().parts().len() == 1 && column.max_rep_level() == 0
}

/// Writes one column's values as a clean CSV would hold them.
struct Sink<'a> {
    origin: &'a Origin,
    column: &'a ColumnDescriptor,
    cells: Cells,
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

fn integer(column: &ColumnDescriptor, value: i64, unsigned: u64) -> (String, bool) {
    let per_second = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1_000,
        TimeUnit::MICROS => 1_000_000,
        TimeUnit::NANOS => 1_000_000_000,
    };
    let clock = |s: i64| format!("{:02}:{:02}:{:02}", s / 3600, s / 60 % 60, s % 60);
    let time = match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(kind)), _) => timestamp(value, per_second(&kind.unit)),
        (Some(LogicalType::Time(kind)), _) => clock(value / per_second(&kind.unit)),
        (_, ConvertedType::TIMESTAMP_MILLIS) => timestamp(value, 1_000),
        (_, ConvertedType::TIMESTAMP_MICROS) => timestamp(value, 1_000_000),
        (_, ConvertedType::TIME_MILLIS) => clock(value / 1_000),
        (_, ConvertedType::TIME_MICROS) => clock(value / 1_000_000),
        (_, ConvertedType::DATE) => timestamp(value.saturating_mul(86_400), 1),
        (_, ConvertedType::DECIMAL) => return (decimal(value.into(), column.type_scale()), true),
        (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => {
            return (unsigned.to_string(), true);
        }
        _ => return (value.to_string(), true),
    };
    (time, false)
}

fn timestamp(ticks: i64, per_second: i64) -> String {
    let nanoseconds = ticks % per_second * (1_000_000_000 / per_second);
    let since = SignedDuration::new(ticks / per_second, nanoseconds as i32);
    match civil::date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since) {
        Ok(moment) if moment.time() == civil::Time::midnight() => moment.date().to_string(),
        Ok(moment) => format!("{} {}", moment.date(), moment.time()),
        Err(_) => "date out of range".into(),
    }
}

fn binary(column: &ColumnDescriptor, bytes: &[u8]) -> (String, bool) {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    if column.converted_type() == ConvertedType::DECIMAL && (1..=16).contains(&bytes.len()) {
        let sign = i128::from(bytes[0] as i8);
        let value = bytes[1..].iter().fold(sign, |value, &byte| value << 8 | i128::from(byte));
        return (decimal(value, column.type_scale()), true);
    }
    if column.logical_type_ref() == Some(&LogicalType::Uuid) && bytes.len() == 16 {
        return ([0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&bytes[part])).join("-"), false);
    }
    (str::from_utf8(bytes).map_or_else(|_| format!("0x{}", hex(bytes)), String::from), false)
}

fn decimal(value: i128, scale: i32) -> String {
    if !(1..=38).contains(&scale) {
        return if scale == 0 {
            value.to_string()
        } else {
            format!("{value}e{}", -i64::from(scale))
        };
    }
    let (sign, size) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
    let (one, width) = (10_u128.pow(scale as u32), scale as usize);
    format!("{sign}{}.{:0width$}", size / one, size % one)
}
