use datasets::{Country, History, Period};

use super::*;

fn with_holidays(country: &str) -> Columns {
    let mut columns = columns();
    columns.holidays = Some(country.parse().unwrap());
    columns
}

#[test]
fn a_day_says_whether_it_is_a_holiday_and_which_days_around_it_are_off() {
    // Easter was on 20 April 2025, and the United States keeps neither its Friday nor its Monday.
    let text = lines("day,item,price", 17..24, |day| format!("2025-04-{day},a,1"));
    let flags = |country| -> Vec<String> {
        let digits = |day: &Scenario| day.instance.features().iter().map(f64::to_string).collect();
        scenarios(&text, with_holidays(country)).iter().map(digits).collect()
    };
    assert_eq!(flags("germany"), ["0001", "1101", "0111", "0111", "1110", "0010", "0000"]);
    assert_eq!(flags("United  States"), ["0000", "0001", "0101", "0110", "0010", "0000", "0000"]);
}

#[test]
fn in_a_week_each_row_goes_by_its_own_date() {
    let mut columns = with_holidays("France");
    (columns.item, columns.period, columns.features) = (None, Some(Period::Week), Some(Vec::new()));
    let text = lines("day,price", 8..22, |day| format!("2026-07-{:02},1", day - 2));
    let holidays =
        |week: &Scenario| week.instance.features().iter().step_by(4).position(|&flag| flag == 1.0);
    assert_eq!(scenarios(&text, columns).iter().map(holidays).collect::<Vec<_>>(), [None, Some(1)]);
}

#[test]
fn in_history_a_holiday_is_a_sunday() {
    let text = lines("day,item,price", 1..30, |day| format!("2025-04-{day:02},a,{day}"));
    let mut columns = with_holidays("Germany");
    columns.history = Some(History::new(1, &[]).unwrap());
    let found = scenarios(&text, columns);
    let same_weekday = |day: usize| *found[day - 1].instance.features().last().unwrap();
    assert_eq!([18, 21, 25, 28].map(same_weekday), [13.0, 20.0, 11.0, 14.0]);
}

#[test]
fn an_unknown_country_and_instances_without_dates_are_refused() {
    refused("DE".parse::<Country>(), &["`DE`", "Germany", "a column"]);
    refused(
        solved("day,item,price\n1,a,1\n2,a,2\n", with_holidays("Spain")),
        &["t.csv", "no date", "data.holidays"],
    );
}

#[test]
fn an_item_that_is_a_date_goes_by_it() {
    let text = lines("day,item,price", 0..14, |at| format!("{},2026-07-{:02},1", at / 7, at + 6));
    let found = scenarios(&text, with_holidays("France"));
    assert_eq!(found[1].instance.features()[..8], [0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn the_history_of_a_shop_that_closes_is_not_stale_after_a_holiday() {
    let open = (1..=30).filter(|day| ![18, 21].contains(day));
    let text = lines("day,item,price", open, |day| format!("2025-04-{day:02},a,{day}"));
    let mut columns = with_holidays("Germany");
    columns.history = Some(History::new(1, &[]).unwrap());
    let schema = schema(&text, columns);
    let is_decided = |day: &str| {
        schema
            .due(&table(&format!("day,item\n{day},a\n")), Some(&table(&text)))
            .unwrap()
            .broken
            .is_empty()
    };
    assert_eq!(["2025-05-02", "2025-05-03"].map(is_decided), [true, false]);
}
