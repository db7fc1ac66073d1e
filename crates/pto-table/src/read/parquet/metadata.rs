//! What the program that wrote a Parquet file noted of its columns, beyond Parquet's own types.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use parquet::{basic::LogicalType, file::metadata::FileMetaData, schema::types::ColumnDescriptor};
use serde_json::Value;

use super::{arrow, period::Period};
use crate::store::Declared;

#[derive(Default)]
struct Notes {
    zone: Option<String>,
    is_categorical: bool,
    is_index: bool,
    period: Option<Period>,
}

/// Notes by column name. Those that cannot be read are passed over: the values do not need them.
pub(super) struct Metadata(HashMap<String, Notes>);

impl Metadata {
    pub fn new(file: &FileMetaData) -> Self {
        let entry = |key: &str| {
            file.key_value_metadata()?.iter().find(|entry| entry.key == key)?.value.as_deref()
        };
        let mut columns = HashMap::<String, Notes>::new();
        let pandas: Value =
            entry("pandas").and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        for column in pandas["columns"].as_array().into_iter().flatten() {
            let Some(name) = column["field_name"].as_str().or(column["name"].as_str()) else {
                continue;
            };
            let notes = columns.entry(name.into()).or_default();
            notes.zone = column["metadata"]["timezone"].as_str().map(String::from);
            notes.is_categorical = column["pandas_type"] == "categorical";
            notes.is_index = column["name"].is_null();
            notes.period = column["numpy_type"].as_str().and_then(Period::new);
        }
        let schema = entry("ARROW:schema").and_then(|text| BASE64_STANDARD.decode(text).ok());
        for field in schema.as_deref().and_then(arrow::fields).unwrap_or_default() {
            let notes = columns.entry(field.name.into()).or_default();
            notes.zone = field.zone.map(String::from).or(notes.zone.take());
            notes.is_categorical |= field.is_dictionary;
        }
        Self(columns)
    }

    pub fn declared(&self, column: &ColumnDescriptor) -> Declared {
        let notes = self.0.get(column.name());
        let zone = notes.and_then(|notes| notes.zone.clone()).filter(|zone| !zone.is_empty());
        let is_adjusted = matches!(
            column.logical_type_ref(),
            Some(LogicalType::Timestamp(kind)) if kind.is_adjusted_to_u_t_c
        );
        let is_categorical = notes.is_some_and(|notes| notes.is_categorical);
        let is_index = notes.is_some_and(|notes| notes.is_index);
        let is_utc = is_adjusted || zone.is_some();
        Declared { is_utc, zone, is_categorical, is_index, ..Declared::default() }
    }

    pub fn period(&self, column: &ColumnDescriptor) -> Option<Period> {
        self.0.get(column.name())?.period
    }
}
