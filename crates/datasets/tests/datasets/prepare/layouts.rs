//! One market, in every layout, zone and order of rows, gives the same days and the same optima.

use datasets::{Duplicates, MissingRows, Period, Stamps};
use jiff::{ToSpan, ZonedDateTime, civil::Date};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

const CHANGES: [(&str, [&str; 2]); 4] = [
    ("Europe/Berlin", ["2024-03-31", "2024-10-27"]),
    ("Europe/Lisbon", ["2024-03-31", "2024-10-27"]),
    ("America/Chicago", ["2024-03-10", "2024-11-03"]),
    ("Australia/Adelaide", ["2024-10-06", "2024-04-07"]),
];

#[derive(Clone)]
struct Slot {
    start: ZonedDateTime,
    minutes: i64,
    /// Its place in its day, from 0.
    rank: i64,
    price: f64,
}

impl Slot {
    fn starts(&self, pattern: &str) -> String {
        self.start.strftime(pattern).to_string()
    }

    fn ends(&self, pattern: &str) -> String {
        (&self.start + self.minutes.minutes()).strftime(pattern).to_string()
    }

    /// Its end on the clock that it started on.
    fn ends_on_old_clock(&self, pattern: &str) -> String {
        (self.start.datetime() + self.minutes.minutes()).strftime(pattern).to_string()
    }

    fn on_wall(&self) -> i64 {
        (60 * i64::from(self.start.hour()) + i64::from(self.start.minute())) / self.minutes
    }

    fn interval(&self) -> i64 {
        1 + i64::from(self.start.minute()) / self.minutes
    }
}

/// The columns of the instance and of the item, which end the stamps name, whether only the rows'
/// order tells the repeated hour from the first, and a row's cells.
type Layout = (&'static str, &'static str, Stamps, bool, fn(&Slot) -> String);

const LAYOUTS: [Layout; 14] = [
    ("time", "", Stamps::Start, false, |slot| slot.start.timestamp().to_string()),
    ("time", "", Stamps::Start, false, |slot| slot.starts("%FT%T%:z")),
    ("time", "", Stamps::Start, true, |slot| slot.starts("%F %R")),
    ("time", "", Stamps::End, true, |slot| slot.ends("%F %R")),
    ("time", "", Stamps::End, true, |slot| slot.ends_on_old_clock("%F %R")),
    ("date,time", "", Stamps::Start, true, |slot| slot.starts("%F,%R")),
    ("y,m,d,hour,minute", "", Stamps::Start, true, |slot| slot.starts("%Y,%-m,%-d,%-H,%-M")),
    ("date", "time", Stamps::Start, true, |slot| slot.starts("%F,%R")),
    ("date", "time", Stamps::End, true, |slot| slot.ends("%F,%R")),
    ("date", "time", Stamps::Start, false, |slot| slot.starts("%F,%FT%T%:z")),
    ("d,m,y", "n", Stamps::Start, false, |slot| {
        format!("{},{}", slot.starts("%d,%m,%Y"), slot.rank + 1)
    }),
    ("date", "n", Stamps::Start, true, |slot| format!("{},{}", slot.starts("%F"), slot.on_wall())),
    ("date", "hour,part", Stamps::Start, true, |slot| {
        format!("{},{},{}", slot.starts("%F"), slot.start.hour() + 1, slot.interval())
    }),
    ("date", "hour,part", Stamps::Start, false, |slot| {
        format!("{},{},{}", slot.starts("%F"), slot.rank * slot.minutes / 60 + 1, slot.interval())
    }),
];

/// Three days around `change`. A price often stays as it was, and is often 0.
fn market(zone: &str, change: &str, minutes: i64, random: &mut impl RngExt) -> Vec<Vec<Slot>> {
    let mut price = 1.0;
    let day = |offset: i64| {
        let date = change.parse::<Date>().unwrap() + offset.days();
        let starts = date.in_tz(zone).unwrap().timestamp().series(minutes.minutes());
        let starts = starts.map(|at| at.in_tz(zone).unwrap()).take_while(|at| at.date() == date);
        let slot = |(rank, start)| {
            price = match random.random_range(0..8) {
                0 if offset >= 0 && rank > 0 => price,
                1 if offset >= 0 => 0.0,
                _ => f64::from(random.random_range(1..99_999)),
            };
            Slot { start, minutes, rank, price }
        };
        (0..).zip(starts).map(slot).collect()
    };
    (-1..=1).map(day).collect()
}

/// Each day's date, its prices, and the cost of its cheapest five hours in a row.
fn expected(days: &[Vec<Slot>]) -> Vec<(String, Vec<f64>, f64)> {
    let day = |slots: &Vec<Slot>| {
        let prices: Vec<f64> = slots.iter().map(|slot| slot.price).collect();
        let runs = prices.windows(300 / slots[0].minutes as usize).map(|run| run.iter().sum());
        let least = runs.fold(f64::INFINITY, f64::min);
        (slots[0].starts("%F"), prices, least)
    };
    days.iter().map(day).collect()
}

fn read(
    &(instance, item, stamps, _, cells): &Layout,
    zone: &str,
    slots: &[Slot],
    keys: impl Fn(&mut Columns),
) -> Vec<(String, Vec<f64>, f64)> {
    let parts = |names: &str| names.split_terminator(',').map(String::from).collect::<Vec<_>>();
    let mut columns = Columns::new("", "price");
    columns.set_instance(&parts(instance));
    columns.set_item(&parts(item));
    (columns.period, columns.features) = (item.is_empty().then_some(Period::Day), Some(Vec::new()));
    (columns.clock.zone, columns.clock.stamps) = (zone.parse().ok(), stamps);
    keys(&mut columns);
    let header = [parts(instance), parts(item), parts("price")].concat().join(",");
    let text = lines(&header, slots, |slot| format!("{},{}", cells(slot), slot.price));
    let run = r#"{"kind": "schedule", "length": "5h", "max_runs": 1, "sense": "min"}"#;
    let loader = Loader::new(columns, serde_json::from_str(run).unwrap());
    let (schema, labelled) =
        loader.solve(&table(&text)).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(labelled.warnings, [""; 0], "{text}");
    let later = saved(&schema).scenarios(&table(&text)).unwrap().scenarios;
    assert_eq!(meaning(&later), meaning(&labelled.scenarios));
    let day = |Scenario { instance, truth, .. }: &Scenario| {
        let names: std::collections::HashSet<_> = instance.items().iter().collect();
        assert_eq!(names.len(), truth.costs().len(), "{:?}", instance.items());
        (instance.id().into(), truth.costs().to_vec(), truth.tasks()[0].cost())
    };
    later.iter().map(day).collect()
}

#[test]
fn every_layout_zone_and_order_gives_the_same_days_and_optima() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(20);
    for (zone, change) in CHANGES.iter().flat_map(|zone| zone.1.map(|change| (zone.0, change))) {
        for (at, layout) in LAYOUTS.iter().enumerate() {
            let minutes = [60, 30, 15][random.random_range(0..3)];
            let mut days = market(zone, change, minutes, &mut random);
            let (right, case) = (expected(&days), format!("{zone} {change} {minutes} layout {at}"));
            let twice = [&days[0][..], &days[1], &days[2], &days[1]].concat();
            assert_eq!(read(layout, zone, &twice, |_| ()), right, "{case}, twice");
            let stale = |slot: &Slot| Slot { price: -1.0, ..slot.clone() };
            let resent: Vec<_> = days[1].iter().map(stale).chain(days.concat()).collect();
            let last = |columns: &mut Columns| columns.duplicates = Some(Duplicates::Last);
            assert_eq!(read(layout, zone, &resent, last), right, "{case}, sent again");
            let backwards: Vec<_> = days.concat().into_iter().rev().collect();
            assert_eq!(read(layout, zone, &backwards, |_| ()), right, "{case}, backwards");
            days.shuffle(&mut random);
            let mut slots = days.concat();
            if !layout.3 {
                slots.shuffle(&mut random);
            }
            assert_eq!(read(layout, zone, &slots, |_| ()), right, "{case}, shuffled");
        }
    }
}

#[test]
fn an_export_without_its_zeros_or_its_unchanged_rows_gives_the_whole_ones_days() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(21);
    for (zone, change) in CHANGES.iter().flat_map(|zone| zone.1.map(|change| (zone.0, change))) {
        for layout in [&LAYOUTS[0], &LAYOUTS[1], &LAYOUTS[9]] {
            let days = market(zone, change, [60, 15][random.random_range(0..2)], &mut random);
            let (mut sales, mut changes) = (days.concat(), days.concat());
            sales.retain(|slot| slot.price != 0.0);
            changes.dedup_by_key(|slot| slot.price);
            for (rule, slots) in [(MissingRows::Zero, sales), (MissingRows::Previous, changes)] {
                let found = read(layout, zone, &slots, |columns| columns.missing_rows = Some(rule));
                assert_eq!(found, expected(&days), "{zone} {change} {rule:?}");
            }
        }
    }
}
