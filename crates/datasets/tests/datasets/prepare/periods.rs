use datasets::{Encoding, EncodingOptions, Period};

use super::*;

fn by(period: Period) -> Columns {
    let mut columns = Columns::new("time", "price");
    columns.period = Some(period);
    columns
}

/// Half-hours on a Central European clock: a plain day, a short one and a long one.
fn half_hours(with_zone: bool) -> Vec<String> {
    let day = |date: &str, parts: &[(std::ops::Range<usize>, usize)]| -> Vec<String> {
        let stamp = |slot: usize, zone: usize| {
            let zone = if with_zone { format!("+0{zone}:00") } else { String::new() };
            format!("{date} {:02}:{:02}{zone}", slot / 2, slot % 2 * 30)
        };
        parts
            .iter()
            .flat_map(|(slots, zone)| slots.clone().map(|slot| stamp(slot, *zone)))
            .collect()
    };
    let days = [
        day("2024-03-30", &[(0..48, 1)]),
        day("2024-03-31", &[(0..4, 1), (6..48, 2)]),
        day("2024-10-27", &[(0..6, 2), (4..48, 1)]),
    ];
    days.concat().iter().enumerate().map(|(price, time)| format!("{time},{price}")).collect()
}

fn read(rows: &[String], columns: Columns) -> Vec<Scenario> {
    scenarios(&lines("time,price", rows, String::clone), columns)
}

#[test]
fn days_of_46_and_50_slots_keep_their_order() {
    for with_zone in [false, true] {
        let mut rows = half_hours(with_zone);
        let days = read(&rows, by(Period::Day));
        assert_eq!(ids(&days), ["2024-03-30", "2024-03-31", "2024-10-27"]);
        assert!(days.iter().map(|day| day.instance.items().len()).eq([48, 46, 50]));
        assert!(days.iter().flat_map(|day| day.truth.costs()).copied().eq((0..144).map(f64::from)));
        let night = ["02:00", "02:30", "02:00 (2)", "02:30 (2)", "03:00"];
        assert_eq!(items(&days[2].instance)[4..9], night);
        rows.reverse();
        assert_eq!(meaning(&read(&rows, by(Period::Day))), meaning(&days));
        if with_zone {
            rows.sort();
            assert_eq!(meaning(&read(&rows, by(Period::Day))), meaning(&days));
        }
    }
}

#[test]
fn a_repeated_hour_shares_its_output() {
    let (days, mut options) =
        (read(&half_hours(false), by(Period::Day)), EncodingOptions::default());
    options.per_item = Some(true);
    let input = Encoding::fit(&days[..1], options).unwrap().encode(&days[2].instance).unwrap();
    assert_eq!(input.row_and_head(6).1, input.row_and_head(4).1);
}

#[test]
fn weeks_and_months_follow_the_calendar_and_drop_a_partial_end() {
    let days = [("2024-12", 31), ("2025-01", 31), ("2025-02", 28), ("2025-03", 3)];
    let days = days.iter().flat_map(|&(month, last)| (1..=last).map(move |day| (month, day)));
    let text = lines("time,price", days, |(month, day)| format!("{month}-{day:02},1"));
    let cut = |period| schema(&text, by(period)).scenarios(&table(&text)).unwrap();
    let (weeks, months) = (cut(Period::Week), cut(Period::Month));
    assert_eq!(weeks.partial, ["2024-W48", "2025-W10"]);
    assert_eq!(ids(&weeks.scenarios)[3..5], ["2024-W52", "2025-W01"]);
    assert_eq!(
        items(&weeks.scenarios[4].instance),
        ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
    );
    assert_eq!(ids(&months.scenarios), ["2024-12", "2025-01", "2025-02"]);
    assert_eq!(months.partial, ["2025-03"]);
}

#[test]
fn a_repeated_row_or_a_column_without_dates_is_refused() {
    let read = |text: &str| solved(text, by(Period::Day));
    refused(read("time,price\n2024-01-01 13:00,1\n2024-01-01 13:00,2\n"), &["line 3", "data.item"]);
    refused(read("time,price\n2024-01-01,1\n2024-01-01,2\n"), &["appears twice"]);
    refused(read("time,price\n1,1\n2,2\n"), &["does not hold dates"]);
}
