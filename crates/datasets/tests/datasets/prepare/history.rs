//! What ordered items see of the rest of their instance, and features of their own past.

use datasets::{Encoding, EncodingOptions, History, Values, WarningCode};

use super::*;

/// Where the features of the slots and of `load` start, after the three columns and the ten relative ones.
const SLOTS: usize = 13;
const LOAD: usize = SLOTS + 11;

fn with_history(delay: usize) -> Columns {
    let mut columns = columns();
    (columns.history, columns.ordered) = (Some(History::new(delay, &[]).unwrap()), true);
    columns
}

/// Four slots a day from Monday 1 January 2024. `hour` never changes, and `month` is the same all day.
fn days(count: usize, cells: impl Fn(usize, usize) -> [usize; 2]) -> String {
    lines("day,item,load,hour,month,price", 0..4 * count, |row| {
        let (day, slot) = (row / 4, row % 4);
        let [load, price] = cells(day, slot);
        format!("2024-01-{:02},{slot},{load},{slot},{},{price}", day + 1, day / 9)
    })
}

fn restless(day: usize, slot: usize) -> [usize; 2] {
    [(day * 5 + slot * slot) % 7, (day * day + 3 * slot) % 11]
}

fn row(scenario: &Scenario, item: usize) -> &[f64] {
    let width = scenario.instance.width();
    &scenario.instance.features()[item * width..][..width]
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-8), "{found:?}");
}

#[test]
fn a_slot_sees_its_neighbours_its_kind_of_day_and_how_the_last_day_closed() {
    // Every z-score is 1 or −1. Working days end high, and the others low.
    let text = days(9, |day, slot| [0, if (slot >= 2) == (day % 7 < 5) { 30 } else { 10 }]);
    let found = scenarios(&text, with_history(1));
    // On Monday the last day was Sunday, while its weekday and its kind ended high.
    assert_near(
        &row(&found[7], 2)[SLOTS..],
        &[1.0, 1.0, -1.0, -1.0, -1.0, 1.0, 1.0, 1.0, -1.0, 0.0],
    );
    // Saturday closed two spreads under the usual close.
    assert_near(&row(&found[6], 0)[SLOTS + 10..], &[-2.0]);
}

#[test]
fn a_feature_that_moves_items_is_set_against_its_own_past() {
    let text = days(12, |day, slot| [if (slot >= 2) == (day < 11) { 3 } else { 1 }, slot]);
    let found = scenarios(&text, with_history(1));
    assert_eq!(found[0].instance.width(), LOAD + 6 + 6, "only `load` is read so");
    assert_near(&row(&found[10], 0)[LOAD..], &[0.0, 0.0, 0.0, 0.0, -1.0, -0.25]);
    assert_near(&row(&found[11], 1)[LOAD..], &[8.0, 8.0, 2.0, 2.0, 1.0, 0.5]);
}

#[test]
fn no_feature_moves_with_a_target_that_is_not_yet_known() {
    for delay in [1, 3] {
        let features = |changed: usize| -> Vec<String> {
            let cells = |day, slot| {
                let [load, price] = restless(day, slot);
                [load, price + 5 * usize::from(day == changed && slot == 3)]
            };
            let found = scenarios(&days(20, cells), with_history(delay));
            found.iter().map(|day| format!("{:?}", day.instance.features())).collect()
        };
        let (clean, changed) = (features(99), features(10));
        assert_eq!((0..20).find(|&day| clean[day] != changed[day]), Some(10 + delay));
    }
}

#[test]
fn a_history_of_targets_alone_gives_inputs_that_training_had_too() {
    let text = days(21, restless);
    let (schema, train) = (schema(&text, with_history(1)), scenarios(&text, with_history(1)));
    let encoding = Encoding::fit(&train, EncodingOptions::default()).unwrap();
    let learned = encoding.encode_training(&train).unwrap();

    let today = lines("day,item,load,hour,month", text.lines().skip(1 + 4 * 19).take(4), |line| {
        line.rsplit_once(',').unwrap().0.into()
    });
    let input = |history: String| -> (Values, Vec<_>) {
        let due = schema.due(&table(&today), Some(&table(&history))).unwrap();
        let warnings =
            due.warnings.into_iter().filter(|warning| warning.code == WarningCode::ShortHistory);
        (
            encoding.encode(&due.instances[0]).unwrap().values().clone(),
            warnings.map(|warning| warning.message).collect(),
        )
    };
    let (whole, warnings) = input(days(19, restless));
    assert!(whole != *learned[19].values() && warnings.is_empty(), "{warnings:?}");
    let (bare, warnings) = input(lines("day,item,price", 0..4 * 19, |row| {
        format!("2024-01-{:02},{},{}", row / 4 + 1, row % 4, restless(row / 4, row % 4)[1])
    }));
    assert_eq!(bare, *learned[19].values());
    assert!(warnings[0].contains("the history has no `load`"), "{warnings:?}");
}
