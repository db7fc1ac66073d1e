//! What the program that wrote a Parquet file noted of its columns, beyond Parquet's own types.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use parquet::{
    basic::{ConvertedType, LogicalType, Type},
    file::metadata::FileMetaData,
    schema::types::ColumnDescriptor,
};
use serde_json::Value;

use super::{arrow, pandas::Frame, period::Period};
use crate::store::Declared;

#[derive(Default)]
struct Notes {
    zone: Option<String>,
    is_categorical: bool,
    is_index: bool,
    period: Option<Period>,
    duration_scale: Option<u8>,
}

/// Notes by column name. Those that cannot be read are passed over: the values do not need them.
pub(super) struct Metadata {
    columns: HashMap<String, Notes>,
    pub frame: Frame,
    /// Spark and Hive turn times into UTC before they write them as INT96. Impala and pyarrow
    /// write them as they are.
    is_int96_utc: bool,
}

impl Metadata {
    pub fn new(file: &FileMetaData) -> Self {
        let entry = |key: &str| {
            file.key_value_metadata()?.iter().find(|entry| entry.key == key)?.value.as_deref()
        };
        let mut columns = HashMap::<String, Notes>::new();
        let json = |key: &str| -> Value {
            entry(key).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
        };
        let (pandas, spark) = (json("pandas"), json("org.apache.spark.sql.parquet.row.metadata"));
        for field in spark["fields"].as_array().into_iter().flatten() {
            let unit = field["type"].as_str().and_then(|kind| kind.strip_prefix("interval "));
            if let (Some(name), Some(unit)) = (field["name"].as_str(), unit)
                && !unit.starts_with("year")
                && !unit.starts_with("month")
            {
                columns.entry(name.into()).or_default().duration_scale = Some(6);
            }
        }
        for column in pandas["columns"].as_array().into_iter().flatten() {
            let Some(name) = column["field_name"].as_str().or(column["name"].as_str()) else {
                continue;
            };
            let notes = columns.entry(name.into()).or_default();
            notes.zone = column["metadata"]["timezone"].as_str().map(String::from);
            notes.is_categorical = column["pandas_type"] == "categorical";
            notes.is_index = column["name"].is_null();
            notes.period = column["numpy_type"].as_str().and_then(Period::new);
            notes.duration_scale = match column["numpy_type"].as_str() {
                Some("timedelta64[s]") => Some(0),
                Some("timedelta64[ms]") => Some(3),
                Some("timedelta64[us]") => Some(6),
                Some("timedelta64[ns]") => Some(9),
                _ => notes.duration_scale,
            };
        }
        let schema = entry("ARROW:schema").and_then(|text| BASE64_STANDARD.decode(text).ok());
        for field in schema.as_deref().and_then(arrow::fields).unwrap_or_default() {
            let notes = columns.entry(field.name.into()).or_default();
            notes.zone = field.zone.map(String::from).or(notes.zone.take());
            notes.is_categorical |= field.is_dictionary;
            notes.duration_scale = field.duration_scale.or(notes.duration_scale);
        }
        let is_int96_utc = !spark.is_null()
            || entry("org.apache.spark.version").is_some()
            || file.created_by().is_some_and(|writer| writer.starts_with("parquet-mr"));
        Self { columns, frame: Frame(pandas), is_int96_utc }
    }

    pub fn declared(&self, column: &ColumnDescriptor) -> Declared {
        let notes = self.columns.get(column.name());
        let zone = notes.and_then(|notes| notes.zone.clone()).filter(|zone| !zone.is_empty());
        let is_adjusted = matches!(
            column.logical_type_ref(),
            Some(LogicalType::Timestamp(kind)) if kind.is_adjusted_to_u_t_c
        );
        let is_categorical = notes.is_some_and(|notes| notes.is_categorical);
        let is_index = notes.is_some_and(|notes| notes.is_index);
        let is_int96 = column.physical_type() == Type::INT96;
        let is_utc = is_adjusted || zone.is_some() || is_int96 && self.is_int96_utc;
        Declared { is_utc, zone, is_categorical, is_index, ..Declared::default() }
    }

    pub fn period(&self, column: &ColumnDescriptor) -> Option<Period> {
        self.columns.get(column.name())?.period
    }

    /// If the column holds durations, the decimal places of a second to which it counts them.
    pub fn duration_scale(&self, column: &ColumnDescriptor) -> Option<u8> {
        let noted = self.columns.get(column.name())?.duration_scale?;
        // fastparquet stores every unit as a time of day in microseconds.
        Some(if column.converted_type() == ConvertedType::TIME_MICROS { 6 } else { noted })
    }
}
