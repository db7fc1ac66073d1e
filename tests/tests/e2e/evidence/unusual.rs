//! Input that is odd but sound, which must not stop a daily job.

use end_to_end::{Scratch, uniform};

use crate::cases::{chosen, warnings, warns};
use crate::timeline::LINEAR;

/// The weekdays of 2024 up to September, without the first Wednesday in March.
fn dates() -> Vec<String> {
    let lengths = [31, 29, 31, 30, 31, 30, 31, 31];
    let all = (1..)
        .zip(lengths)
        .flat_map(|(month, days)| (1..=days).map(move |day| format!("2024-{month:02}-{day:02}")));
    let weekdays = all.enumerate().filter(|(at, _)| at % 7 < 5).map(|(_, date)| date);
    weekdays.filter(|date| date != "2024-03-06").collect()
}

/// Four items on the day at this position, with the day's `heat`.
fn day(position: usize, heat: &str, is_known: bool) -> String {
    let row = |item: usize| {
        let (date, wind) = (&dates()[position], 5.0 + uniform(4 * position + item + 1));
        let price = if is_known {
            format!("{:.2}", 9.0 + uniform(5000 + 4 * position + item))
        } else {
            String::new()
        };
        format!("{date},i{item},{wind:.3},{heat},{price}\n")
    };
    (0..4).map(row).collect()
}

fn known(position: usize) -> String {
    day(position, &format!("{:.1}", 15.0 + 10.0 * uniform(9000 + position)), true)
}

const HEADER: &str = "date,item,wind,heat,price\n";

fn trained() -> Scratch {
    let here = Scratch::default();
    here.write("rows.csv", HEADER.to_owned() + &(0..150).map(known).collect::<String>());
    here.write(
        "config.toml",
        "[data]\npath = 'rows.csv'\ninstance = 'date'\nitem = 'item'\ntarget = 'price'\n\
         features = ['wind', 'heat']\nlags = [1]\ndelay = 1\n[problem]\nkind = 'top-k'\nk = 1\nsense = 'min'\n",
    );
    here.ok(&format!("train config.toml {LINEAR} --set train.epochs=1"));
    here
}

#[test]
fn a_cold_day_is_decided_and_one_in_other_units_is_not() {
    let (here, decide) = (trained(), "decide run new.csv --history rows.csv");
    here.write("new.csv", HEADER.to_owned() + &day(150, "4", false));
    warns(&here, decide, &["`heat`"]);
    here.write("new.csv", HEADER.to_owned() + &day(150, "293", false));
    here.refuses(decide, &["`heat`", "units"]);
}

#[test]
fn a_history_that_is_late_by_a_holidays_length_is_warned_of() {
    let (here, decide) = (trained(), "decide run new.csv --history rows.csv");
    here.write("new.csv", HEADER.to_owned() + &day(150, "20", false));
    assert_eq!(warnings(&here, decide), "");
    here.write("new.csv", HEADER.to_owned() + &day(151, "20", false));
    warns(&here, decide, &["may be stale"]);
}

#[test]
fn an_old_outage_in_the_history_does_not_fail_tomorrow() {
    let here = trained();
    let past = (0..150).map(|at| if at == 100 { day(at, "", false) } else { known(at) });
    here.write("all.csv", HEADER.to_owned() + &past.collect::<String>() + &day(150, "20", false));
    let chosen = chosen(&here.ok("decide run all.csv"));
    assert!(chosen.len() == 1 && chosen[0].starts_with(&dates()[150]), "{chosen:?}");
}
