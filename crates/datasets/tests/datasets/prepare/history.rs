//! What ordered items see of the rest of their instance, and features of their own past.

use datasets::{Encoding, EncodingOptions, History, MissingRows, WarningCode};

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

/// What is due on day 18, after the days before it with their loads `changed`, and the codes of what is wrong with it.
fn after(changed: impl Fn(usize, usize) -> String) -> (Vec<Instance>, Vec<WarningCode>) {
    let line = |day: usize, slot: usize, load: String| {
        format!("2024-01-{:02},{slot},{load},{slot},{}", day + 1, day / 9)
    };
    let history = lines("day,item,load,hour,month,price", 0..4 * 18, |row| {
        let [load, price] = restless(row / 4, row % 4);
        format!("{},{price}", line(row / 4, row % 4, changed(row / 4, load)))
    });
    let today = lines("day,item,load,hour,month", 0..4, |slot| {
        line(18, slot, restless(18, slot)[0].to_string())
    });
    let loader = Loader::new(with_history(1), cheapest(1));
    let schema = loader.load(&table(&days(30, restless)), &Split::default()).unwrap().schema;
    let due = schema.due(&table(&today), Some(&table(&history))).unwrap();
    let codes = due
        .warnings
        .iter()
        .map(|warning| warning.code)
        .filter(|&code| code != WarningCode::PastInstance);
    (due.instances, codes.chain(due.broken.iter().filter_map(|fault| fault.code)).collect())
}

#[test]
fn a_history_without_recent_features_warns_and_gives_inputs_that_training_had_too() {
    let train = scenarios(&days(30, restless), with_history(1));
    let encoding = Encoding::fit(&train, EncodingOptions::default()).unwrap();
    let blind = encoding.encode_training(&train).unwrap().swap_remove(18);
    for (given, is_enough) in
        [(0..18, true), (14..18, true), (0..0, false), (17..18, false), (0..17, false)]
    {
        let (due, codes) =
            after(|day, load| if given.contains(&day) { load.to_string() } else { String::new() });
        assert_eq!(encoding.encode(&due[0]).unwrap() != blind, is_enough, "{given:?}");
        assert_eq!(codes, [WarningCode::ShortHistory][usize::from(is_enough)..], "{given:?}");
    }
}

#[test]
fn a_feature_in_other_units_in_the_history_stops_the_decision() {
    let codes = after(|_, load| (1000 * load).to_string()).1;
    assert_eq!(codes, [WarningCode::OtherUnits; 2], "a warning, and a broken instance");
}

#[test]
fn every_series_has_its_share_of_training_without_features() {
    let text = lines("day,shop,item,load,price", 0..120 * 6 * 2, |row| {
        format!("{},{},{},{},{}", row / 12, row / 2 % 6, row % 2, row * row % 17, row % 5)
    });
    let mut columns = with_history(1);
    columns.series = Some("shop".into());
    let train = scenarios(&text, columns);
    let encoding = Encoding::fit(&train, EncodingOptions::default()).unwrap();
    let mut blind = [0; 6];
    for (at, input) in encoding.encode_training(&train).unwrap().iter().enumerate() {
        blind[at % 6] += usize::from(*input != encoding.encode(&train[at].instance).unwrap());
    }
    assert!(blind.iter().all(|count| (16..=23).contains(count)), "{blind:?}");
}

#[test]
fn a_value_that_an_added_row_copied_is_not_set_against_its_past() {
    let rows = (0..200).filter(|row| row * row % 7 != 2);
    let text = lines("day,item,load,price", rows, |row| {
        format!("{},i{},{},5", row / 4, row % 4, row * row % 17)
    });
    let width = |missing_rows| {
        let mut columns = with_history(1);
        (columns.ordered, columns.missing_rows) = (false, Some(missing_rows));
        scenarios(&text, columns)[9].instance.width()
    };
    assert_eq!(
        [MissingRows::Unavailable, MissingRows::Zero, MissingRows::Previous].map(width),
        [19, 17, 17]
    );
}
