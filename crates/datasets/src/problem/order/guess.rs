//! What a table of demand suggests: a till's lines, a row per product, or a column per product.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::Clues;
use crate::guess::names::has;
use crate::table::{Column, Kind};
use crate::time::DAY;

const QUANTITIES: &[&str] = &["demand", "quantity", "qty", "units", "sold", "sales", "count"];
const PRODUCTS: &[&str] = &["product", "item", "article", "sku", "dish", "description"];
const SERIES: &[&str] = &["store", "shop", "branch", "location", "outlet"];
/// Whole numbers that are no product's demand.
const CONDITIONS: &[&str] = &[
    "year",
    "month",
    "week",
    "weekday",
    "day",
    "temperature",
    "temp",
    "rain",
    "wind",
    "sunshine",
    "clouds",
    "humidity",
    "price",
    "total",
];

pub(super) fn guess(clues: &Clues) -> Vec<(&'static str, Option<Value>)> {
    let (table, mut found) =
        (clues.table, vec![("data.history", Some(json!(true))), ("data.delay", Some(json!(1)))]);
    let given = |key: &str| table.column(&(clues.text)(key)?).ok();
    let name = |column: Option<&Column>| column.map(|column| json!(column.name()));
    let is_number = |column: &Column| column.kind() == Kind::Number;
    let quantity = clues.named(QUANTITIES, is_number);
    let product =
        given("data.item")
            .or(clues.named(PRODUCTS, |column| !is_number(column)))
            .or(clues.named(PRODUCTS, |column| {
                !has(column.name(), QUANTITIES) && !has(column.name(), CONDITIONS)
            }));
    let date = given("data.instance")
        .or(table.columns().iter().find(|column| column.kind() == Kind::Time));
    let days: Vec<i64> = date
        .and_then(|date| date.times().ok()?)
        .into_iter()
        .flatten()
        .map(|time| time.unwrap_or(0).div_euclid(DAY))
        .collect();
    let repeats = |keys: &[&Column]| {
        let (labels, mut seen): (Vec<_>, _) =
            (keys.iter().map(|column| column.labels()).collect(), HashSet::new());
        !days.iter().enumerate().all(|(row, day)| {
            seen.insert((day, labels.iter().map(|labels| labels.codes()[row]).collect::<Vec<_>>()))
        })
    };
    let (counts, others): (Vec<&Column>, Vec<&Column>) =
        table.columns().iter().partition(|column| is_count(column));
    if let Some(product) = product {
        let series =
            given("data.series").or(clues.named(SERIES, |column| column.name() != product.name()));
        found.extend([
            ("data.item", name(Some(product))),
            ("data.target", name(quantity)),
            ("data.series", name(series)),
        ]);
        if repeats(&Vec::from_iter([product].into_iter().chain(series))) {
            // Every other column describes one sale, and so is known only afterwards.
            let times = date.and_then(|date| date.times().ok()?).into_iter().flatten().flatten();
            found.extend([
                ("data.instance", name(date)),
                (
                    "data.period",
                    times.into_iter().any(|time| time % DAY != 0).then(|| json!("day")),
                ),
                ("data.duplicates", Some(json!("sum"))),
                ("data.missing_rows", Some(json!("zero"))),
                ("data.features", date.map(|date| json!([date.name()]))),
            ]);
        }
    } else if clues.target.is_none()
        && quantity.is_none()
        && counts.len() > 1
        && !days.is_empty()
        && !repeats(&[])
    {
        let features: Vec<&str> = others
            .iter()
            .filter(|column| column.kind() != Kind::Empty && !has(column.name(), &["total"]))
            .map(|column| column.name())
            .collect();
        found.extend([
            ("data.wide", Some(json!(true))),
            ("data.target", Some(json!("*"))),
            ("data.features", Some(json!(features))),
        ]);
    } else if table.columns().iter().filter(|column| has(column.name(), QUANTITIES)).count() == 1 {
        found.push(("data.target", name(quantity)));
    }
    found
}

/// Whether `column` could be a product's demand, and not a flag or a measurement.
fn is_count(column: &Column) -> bool {
    let is_fit =
        column.kind() == Kind::Number && !column.is_index() && !has(column.name(), CONDITIONS);
    let counts = |numbers: std::borrow::Cow<[f64]>| {
        numbers.iter().all(|number| number.is_nan() || *number >= 0.0 && number.fract() == 0.0)
            && numbers.iter().any(|&number| number > 1.0)
    };
    is_fit && column.numbers().is_ok_and(counts)
}
