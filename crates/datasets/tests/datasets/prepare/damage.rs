//! Each kind of damage, in each column that a decision reads, breaks that instance and no other.

use datasets::{Due, History, WarningCode};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

/// Two features, an amount and a bound that limits read, an outcome and the target. Then a
/// category, and a label that a limit picks by.
const NAMES: [&str; 8] = ["wind", "load", "weight", "budget", "sold", "price", "colour", "kind"];
const SHOPS: [&str; 2] = ["north", "south"];
const DAYS: usize = 50;

#[derive(Clone)]
struct Row {
    day: usize,
    shop: usize,
    item: usize,
    cells: [String; 8],
}

/// Each column of each shop has a unit of its own.
fn market(random: &mut Xoshiro256PlusPlus) -> Vec<Row> {
    let (size, mut rows) = (random.random_range(12..30), Vec::new());
    for shop in 0..SHOPS.len() {
        let mut units = [0; 6].map(|_| 10f64.powf(random.random_range(-1.0..4.0)));
        units[3] = units[2] * size as f64;
        for day in 0..=DAYS {
            let levels = units.map(|unit| unit * random.random_range(0.85..1.15));
            for item in 0..size {
                let cells = std::array::from_fn(|at| match at {
                    3 => levels[at].to_string(),
                    6 => ["red", "green", "blue"][(item + day) % 3].into(),
                    7 => ["a", "b", "c"][item % 3].into(),
                    _ => (levels[at] * random.random_range(0.5..1.5)).to_string(),
                });
                rows.push(Row { day, shop, item, cells });
            }
        }
    }
    rows
}

fn written<'a>(rows: impl Iterator<Item = &'a Row>) -> Table {
    let line = |row: &Row| {
        format!("{},{},i{},{}", row.day, SHOPS[row.shop], row.item, row.cells.join(","))
    };
    table(&lines(&format!("day,shop,item,{}", NAMES.join(",")), rows, line))
}

fn trained(rows: &[Row]) -> Schema {
    let mut columns = columns();
    columns.series = Some("shop".into());
    columns.features = Some(["wind", "load", "colour"].map(String::from).into());
    columns.history = Some(History::new(1, &["sold".into()]).unwrap());
    let problem = serde_json::json!({ "kind": "selection", "sense": "max", "limits": [
        { "max": 2 }, { "sum": "weight", "max": { "column": "budget" } }, { "where": { "kind": "a" }, "max": 1 },
    ]});
    let loader = Loader::new(columns, serde_json::from_value(problem).unwrap()).with_all_rows(true);
    let past = written(rows.iter().filter(|row| row.day < DAYS));
    saved(&loader.load(&past, &Split::default()).unwrap().schema)
}

fn due(schema: &Schema, rows: &[Row]) -> Due {
    let days =
        |days: std::ops::Range<usize>| written(rows.iter().filter(|row| days.contains(&row.day)));
    schema.due(&days(DAYS..DAYS + 1), Some(&days(DAYS - 16..DAYS))).unwrap()
}

#[test]
fn each_kind_of_damage_in_each_column_breaks_its_own_instance_alone() {
    use WarningCode::{
        ConstantColumn, EmptyColumn, OtherUnits, PartialHistory, StaleHistory, UnknownLabel,
    };
    for seed in 0..4 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let healthy = market(&mut random);
        let schema = trained(&healthy);
        assert_eq!(due(&schema, &healthy).warnings, [], "seed {seed}");
        let mut check = |column: usize,
                         code: WarningCode,
                         damage: &dyn Fn(&str, &str, usize) -> String| {
            let (name, shop, mut rows) =
                (NAMES[column], random.random_range(0..2), healthy.clone());
            let day = if ["sold", "price"].contains(&name) { DAYS - 1 } else { DAYS };
            let mut first = None;
            for row in rows.iter_mut().filter(|row| (row.day, row.shop) == (day, shop)) {
                let first = first.get_or_insert_with(|| row.cells[column].clone());
                row.cells[column] = damage(&row.cells[column], first, row.item);
            }
            let Due { broken, instances, .. } = due(&schema, &rows);
            let found: Vec<_> =
                broken.iter().map(|fault| (fault.instance.clone(), fault.code)).collect();
            assert_eq!(
                found,
                [(format!("{DAYS} {}", SHOPS[shop]), Some(code))],
                "seed {seed}, {name}"
            );
            assert!(instances.iter().any(|instance| instance.series() == Some(SHOPS[1 - shop])));
        };
        for (column, name) in NAMES.into_iter().enumerate() {
            let codes =
                if name == "price" { [StaleHistory, PartialHistory] } else { [EmptyColumn; 2] };
            check(column, codes[0], &|_, _, _| String::new());
            check(column, codes[1], &|cell, _, item| {
                if item < 3 { cell.into() } else { String::new() }
            });
            if name != "budget" {
                check(column, ConstantColumn, &|_, first, _| first.into());
            }
        }
        for column in 0..6 {
            check(column, ConstantColumn, &|_, _, _| "0".into());
            for factor in [1e-3, 0.1, 10.0, 1e3] {
                check(column, OtherUnits, &|cell, _, _| {
                    (factor * cell.parse::<f64>().unwrap()).to_string()
                });
            }
        }
        check(7, UnknownLabel, &|cell, _, item| if item == 0 { "d".into() } else { cell.into() });
    }
}
