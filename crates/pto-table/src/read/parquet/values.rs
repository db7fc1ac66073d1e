//! Writes Parquet's values as a clean CSV would hold them, and tells whether each is a number.

use half::f16;
use jiff::{SignedDuration, civil};
use num_bigint::BigInt;
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit},
    schema::types::ColumnDescriptor,
};

use crate::cell::number;

pub(super) fn integer(column: &ColumnDescriptor, value: i64, unsigned: u64) -> (String, bool) {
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
        (_, ConvertedType::DECIMAL) => return (decimal(value, column.type_scale()), true),
        (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => {
            return (unsigned.to_string(), true);
        }
        _ => return (value.to_string(), true),
    };
    (time, false)
}

pub(super) fn timestamp(ticks: i64, per_second: i64) -> String {
    let nanoseconds = ticks % per_second * (1_000_000_000 / per_second);
    let since = SignedDuration::new(ticks / per_second, nanoseconds as i32);
    match civil::date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since) {
        Ok(moment) if moment.time() == civil::Time::midnight() => moment.date().to_string(),
        Ok(moment) => format!("{} {}", moment.date(), moment.time()),
        Err(_) => "date out of range".into(),
    }
}

/// The seconds in a duration of `ticks`, which count them to `scale` decimal places.
pub(super) fn duration(ticks: i64, scale: u8) -> String {
    let text = decimal(ticks, scale.into());
    match scale {
        // Not a time.
        _ if ticks == i64::MIN => String::new(),
        0 => text,
        _ => text.trim_end_matches('0').trim_end_matches('.').into(),
    }
}

pub(super) fn binary(column: &ColumnDescriptor, bytes: &[u8]) -> (String, bool) {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    if column.converted_type() == ConvertedType::DECIMAL && (1..=32).contains(&bytes.len()) {
        return (decimal(BigInt::from_signed_bytes_be(bytes), column.type_scale()), true);
    }
    if let (Some(LogicalType::Float16), &[low, high]) = (column.logical_type_ref(), bytes) {
        return (number::write(f16::from_le_bytes([low, high]).to_f64()), true);
    }
    if column.logical_type_ref() == Some(&LogicalType::Uuid) && bytes.len() == 16 {
        return ([0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&bytes[part])).join("-"), false);
    }
    (str::from_utf8(bytes).map_or_else(|_| format!("0x{}", hex(bytes)), String::from), false)
}

/// The whole number `value`, divided by ten to the power of `scale`.
fn decimal(value: impl ToString, scale: i32) -> String {
    let text = value.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    match scale {
        0 => text,
        1..=76 => {
            let digits = format!("{digits:0>width$}", width = scale as usize + 1);
            let (whole, fraction) = digits.split_at(digits.len() - scale as usize);
            format!("{sign}{whole}.{fraction}")
        }
        _ => format!("{text}e{}", -i64::from(scale)),
    }
}
