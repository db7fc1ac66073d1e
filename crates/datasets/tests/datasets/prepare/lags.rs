use datasets::Lags;

use super::*;

fn lagged(lags: &[usize], delay: usize) -> Columns {
    let mut columns = columns();
    columns.lags = Some(Lags::new(lags, delay).unwrap());
    columns
}

/// January's `days`, in which a costs the day's number and b 100 more, up to the day `known`.
fn january(days: impl IntoIterator<Item = usize>, known: usize) -> String {
    lines("day,item,price", days, |day| {
        let price = |base: usize| if day <= known { (base + day).to_string() } else { "".into() };
        format!("2024-01-{day:02},b,{}\n2024-01-{day:02},a,{}", price(100), price(0))
    })
}

#[test]
fn an_item_sees_its_own_earlier_targets_whatever_the_files_order() {
    let text = january((1..=20).rev(), 20);
    let found = schema(&text, lagged(&[7, 2], 2)).scenarios(&table(&text)).unwrap();
    assert_eq!((found.history, found.scenarios.len()), (7, 13));
    for scenario in found.scenarios {
        let day = scenario.truth.costs()[0];
        assert_eq!(scenario.instance.features(), [day - 2.0, day - 7.0, day + 98.0, day + 93.0]);
    }
}

#[test]
fn deciding_from_recent_history_sees_what_training_saw() {
    let text = january(1..=20, 20);
    let (schema, trained) =
        (schema(&text, lagged(&[2, 7], 2)), scenarios(&text, lagged(&[2, 7], 2)));
    // The 19th is not known yet, and need not be in the table.
    let due = schema.due(&table(&january((13..=18).chain([20]), 18)), None).unwrap();
    assert_eq!((due.history, due.instances.len(), due.warnings.len()), (6, 1, 0));
    assert_eq!(due.instances[0].features(), trained[12].instance.features());

    let short = schema.due(&table(&january([18, 20], 18)), None).unwrap();
    assert!(short.warnings[0].message.contains("lag 7 of `price` is missing in 2 of 2 rows"));
    assert_eq!(schema.due(&table(&text), None).unwrap().instances.len(), 20);
    refused(schema.due(&table(&january([20], 18)), None), &["give enough history"]);
    refused(schema.due(&table("day,item\n2024-01-20,a\n"), None), &["\"price\"", "recent history"]);
}

#[test]
fn a_lost_day_shifts_nothing_and_a_weekend_counts_for_nothing() {
    let lag = |days: Vec<usize>, day: &str| {
        let found = scenarios(&january(days, 31), lagged(&[1], 1));
        found.iter().find(|scenario| scenario.instance.id() == day).unwrap().instance.features()[0]
    };
    assert!(lag((1..=31).filter(|&day| day != 14).collect(), "2024-01-15").is_nan());
    assert_eq!(lag((1..=31).filter(|day| (day - 1) % 7 < 5).collect(), "2024-01-15"), 12.0);
    let months = scenarios("day,item,price\n202411,a,1\n202412,a,2\n202501,a,3\n", lagged(&[1], 1));
    assert_eq!(months[1].instance.features(), [2.0]);
}

#[test]
fn whatever_could_leak_is_refused() {
    refused(Lags::new(&[1, 7], 2), &["data.lags has 1", "2 or more"]);
    refused(Lags::new(&[0], 0), &["data.delay is 0"]);
    let unordered = table("day,item,price\nlater,a,1\nearlier,a,2\n");
    refused(fitted(&unordered, lagged(&[1], 1), cheapest(1)), &["which instance is older"]);
}
