//! The same instants give the same instances, on whatever clock they are written.

use datasets::table::{Format, Table};
use datasets::{
    Columns, Lags, Loader, Period, ProblemSpec, Scenario, Schema, Setting, Split, Stamps, TopKSpec,
};
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use pto_solvers::Sense;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Each zone, with a day on which its clock goes forward and one on which it goes back.
const ZONES: [(&str, [&str; 2]); 6] = [
    ("Europe/Berlin", ["2024-03-31", "2024-10-27"]),
    ("America/Chicago", ["2024-03-10", "2024-11-03"]),
    ("Australia/Adelaide", ["2024-10-06", "2024-04-07"]),
    ("Australia/Lord_Howe", ["2024-10-06", "2024-04-07"]),
    ("America/Santiago", ["2024-09-08", "2024-04-06"]),
    ("Asia/Kolkata", ["2024-03-31", "2024-10-27"]),
];

fn table(header: &str, rows: impl Iterator<Item = String>) -> Table {
    let text = format!("{header}\n{}", rows.map(|row| row + "\n").collect::<String>());
    Table::from_bytes("t.csv", text.as_bytes(), &Format::default()).unwrap()
}

fn two_hours() -> ProblemSpec {
    let mut spec = TopKSpec::new(0, Sense::Min);
    spec.k = Setting::Duration("2h".parse().unwrap());
    ProblemSpec::TopK(spec)
}

fn daily(zone: &str) -> Columns {
    let mut columns = Columns::new("time", "price");
    (columns.period, columns.clock.zone) = (Some(Period::Day), zone.parse().ok());
    columns
}

/// Each instance's id, its items, their prices and its least cost.
type Days = Vec<(String, Vec<String>, Vec<f64>, f64)>;

fn days(scenarios: &[Scenario]) -> Days {
    let day = |Scenario { instance, truth, .. }: &Scenario| {
        let items = instance.items().iter().map(ToString::to_string).collect();
        (instance.id().into(), items, truth.costs().to_vec(), truth.tasks()[0].cost())
    };
    scenarios.iter().map(day).collect()
}

fn load(table: &Table, columns: Columns) -> (Schema, Days) {
    let (schema, labelled) = Loader::new(columns, two_hours()).solve(table).unwrap();
    assert_eq!(labelled.warnings, [""; 0]);
    (schema, days(&labelled.scenarios))
}

/// The days of `slots`, by jiff's own calendar.
fn expected(slots: &[(ZonedDateTime, f64)], day_start: i8, count: usize) -> Days {
    let date = |at: &ZonedDateTime| (at.datetime() - day_start.hours()).date();
    let day = |day: &[(ZonedDateTime, f64)]| {
        let mut items: Vec<String> = Vec::new();
        for name in day.iter().map(|slot| slot.0.strftime("%H:%M").to_string()) {
            items.push(if items.contains(&name) { name + " (2)" } else { name });
        }
        let prices: Vec<f64> = day.iter().map(|slot| slot.1).collect();
        let mut sorted = prices.clone();
        sorted.sort_by(f64::total_cmp);
        (date(&day[0].0).to_string(), items, prices, sorted[..count].iter().sum())
    };
    slots.chunk_by(|a, b| date(&a.0) == date(&b.0)).map(day).collect()
}

#[test]
fn any_spelling_of_the_same_instants_gives_the_same_days() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for (zone, change) in ZONES.iter().flat_map(|zone| zone.1.map(|change| (zone.0, change))) {
        for (minutes, day_start) in [(30_i64, 0), (15, 0), (30, 22), (30, 6)] {
            let date = change.parse::<jiff::civil::Date>().unwrap() - 2.days();
            let start = |date: jiff::civil::Date| date.at(day_start, 0, 0, 0).in_tz(zone).unwrap();
            let series = start(date).timestamp().series(minutes.minutes());
            let instants = series.take_while(|&at| at < start(date + 5.days()).timestamp());
            let slot =
                |at: Timestamp| (at.in_tz(zone).unwrap(), f64::from(random.random_range(0..999)));
            let mut slots: Vec<(ZonedDateTime, f64)> = instants.map(slot).collect();
            let right = expected(&slots, day_start, 120 / minutes as usize);
            let mut columns = daily(zone);
            columns.clock.day_start = format!("{day_start}:00").parse().ok();
            let case = format!("{zone} {change} {minutes} {day_start}");

            let written = |slots: &[(ZonedDateTime, f64)], clock: &str, pattern: &str| {
                let row = |(at, price): &(ZonedDateTime, f64)| {
                    format!("{},{price}", at.in_tz(clock).unwrap().strftime(pattern))
                };
                table("time,price", slots.iter().map(row))
            };
            let (schema, local) = load(&written(&slots, zone, "%Y-%m-%d %H:%M"), columns.clone());
            assert_eq!(local, right, "{case}");
            let mut apart = columns.clone();
            (apart.instance, apart.period, apart.item) = ("date".into(), None, Some("hour".into()));
            let row = |(at, price): &(ZonedDateTime, f64)| {
                format!("{},{price}", at.strftime("%Y-%m-%d,%H:%M"))
            };
            assert_eq!(
                load(&table("date,hour,price", slots.iter().map(row)), apart).1,
                right,
                "{case}"
            );

            // With offsets, the file's order does not matter.
            slots.shuffle(&mut random);
            for clock in [zone, "UTC", "Asia/Kathmandu", "America/St_Johns"] {
                let table = written(&slots, clock, "%Y-%m-%dT%H:%M:%S%:z");
                assert_eq!(load(&table, columns.clone()).1, right, "{case} on {clock}");
                let later = schema.scenarios(&table).unwrap().scenarios;
                assert_eq!(days(&later), right, "{case} on {clock}");
                assert_eq!(schema.due(&table, None).unwrap().warnings, [], "{case} on {clock}");
            }
            let ends: Vec<_> =
                slots.iter().map(|(at, price)| (at + minutes.minutes(), *price)).collect();
            columns.clock.stamps = Stamps::End;
            let by_ends = load(&written(&ends, "UTC", "%Y-%m-%dT%H:%M:%SZ"), columns).1;
            let unnamed = |days: &Days| {
                days.iter().map(|day| (day.0.clone(), day.2.clone())).collect::<Vec<_>>()
            };
            assert_eq!(unnamed(&by_ends), unnamed(&right), "{case}");
        }
    }
}

#[test]
fn a_step_is_reached_by_averaging_and_by_repeating_across_clock_changes() {
    for change in ["2024-03-30", "2024-10-26"] {
        let start = format!("{change}T00:00[Europe/Berlin]").parse::<ZonedDateTime>().unwrap();
        let hours = (&start + 3.days()).timestamp().duration_since(start.timestamp()).as_hours();
        let at_step = |minutes: i64, price: fn(i64) -> f64| {
            let row =
                |at: i64| format!("{},{}", start.timestamp() + (at * minutes).minutes(), price(at));
            table("time,price", (0..hours * 60 / minutes).map(row))
        };
        let on = |table: &Table, slot: &str| {
            let mut columns = daily("Europe/Berlin");
            columns.clock.slot = slot.parse().ok();
            load(table, columns).1
        };
        let hourly = at_step(60, |hour| (4 * hour) as f64 + 1.5);
        assert_eq!(on(&at_step(15, |quarter| quarter as f64), "1h"), on(&hourly, ""));
        assert_eq!(on(&hourly, "15m"), on(&at_step(15, |at| (at / 4 * 4) as f64 + 1.5), ""));
    }
}

#[test]
fn blocks_of_four_hours_stay_equal_when_the_clock_changes() {
    for (month, first) in [(3, 29), (10, 25)] {
        let row = |at: i32| format!("2024-{month:02}-{} {:02}:00,{at}", first + at / 6, at % 6 * 4);
        let mut spec = TopKSpec::new(0, Sense::Min);
        spec.k = Setting::Duration("8h".parse().unwrap());
        let loader = Loader::new(daily("Europe/Berlin"), ProblemSpec::TopK(spec));
        let labelled = loader.solve(&table("time,price", (0..18).map(row))).unwrap().1;
        assert_eq!(labelled.warnings, [""; 0]);
        assert!(days(&labelled.scenarios).iter().map(|day| day.3).eq([1.0, 13.0, 25.0]));
    }
}

#[test]
fn history_stays_within_a_series_and_a_split_goes_by_time() {
    // South starts two days late, and its prices are North's plus 1000.
    let rows =
        (0..20).flat_map(|day| (0..4).map(move |slot| (day, slot))).flat_map(|(day, slot)| {
            let areas = [("North", 0), ("South", 1000)].into_iter().take(1 + usize::from(day >= 2));
            areas.map(move |(area, level)| {
                format!(
                    "2024-01-{:02} {slot:02}:00,{area},{}",
                    day + 1,
                    level + 10 * day + slot * 3 % 4
                )
            })
        });
    let mut columns = daily("UTC");
    (columns.series, columns.lags) = (Some("area".into()), Lags::new(&[1], 1).ok());
    columns.features = Some(Vec::new());
    let (table, loader) = (table("time,area,price", rows), Loader::new(columns, two_hours()));
    let loaded = loader.load(&table, &Split::Shares([0.5, 0.25, 0.25])).unwrap();
    let ids = |part: &[Scenario]| {
        [part[0].instance.id(), part[part.len() - 1].instance.id()].join(" to ")
    };
    assert_eq!(loaded.history, 2);
    assert_eq!(ids(&loaded.splits.train), "2024-01-02 North to 2024-01-11 South");
    assert_eq!(ids(&loaded.splits.test), "2024-01-16 North to 2024-01-20 South");
    for Scenario { instance, truth, .. } in &loaded.splits.train {
        let yesterday: Vec<f64> = truth.costs().iter().map(|price| price - 10.0).collect();
        assert_eq!(instance.features(), yesterday, "{}", instance.id());
    }
}

#[test]
fn features_are_inferred_from_the_training_rows_alone() {
    // Three years, of which the first 500 days train. The last 300 have a category of their own.
    let row = |at: i64| {
        let date = jiff::civil::date(2020, 1, 1) + (at / 2).days();
        format!("{date},{},{}", if at < 1600 { ["a", "b"][at as usize % 2] } else { "c" }, at % 7)
    };
    let table = table("date,kind,price", (0..2200).map(row));
    let mut columns = Columns::new("date", "price");
    columns.features = Some(vec!["date".into(), "kind".into()]);
    let loader = Loader::new(columns, ProblemSpec::TopK(TopKSpec::new(1, Sense::Min)));
    let width = |loader: &Loader| {
        let loaded = loader.load(&table, &Split::Shares([500.0, 300.0, 300.0])).unwrap();
        loaded.splits.all().last().unwrap().instance.width()
    };
    assert_eq!(width(&loader), 2 * 2 + 2, "the day, the week and two categories");
    assert_eq!(width(&loader.with_all_rows(true)), 3 * 2 + 3, "also the year and `c`");
}
