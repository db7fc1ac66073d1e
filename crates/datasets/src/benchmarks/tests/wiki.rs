use std::fs;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday, date};

use super::{archive, assert_says, lines};
use crate::benchmarks::{Error, Wiki};
use crate::generate::draws::Draws;

const TICKERS: [&str; 4] = ["AA", "BB.B", "CC", "NONE"];
const HOLIDAY: Date = date(2004, 8, 31);

#[derive(Clone)]
struct Row {
    ticker: &'static str,
    day: Date,
    close: f64,
    adjusted: f64,
    volume: f64,
}

/// Random walks on the weekdays from December 2003 to January 2005, bar one holiday.
fn market() -> Vec<Row> {
    let mut draws = Draws::new(4);
    let mut rows = Vec::new();
    for ticker in &TICKERS[..3] {
        let mut close = 50.0;
        for day in date(2003, 12, 1).series(1.day()).take_while(|&day| day < date(2005, 2, 1)) {
            if day != HOLIDAY && !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday) {
                close *= 1.0 + 0.02 * draws.normal();
                let volume = draws.uniform(1e3, 1e4);
                rows.push(Row { ticker, day, close, adjusted: close / 3.0, volume });
            }
        }
    }
    rows
}

fn read_text(csv: &str) -> Result<Wiki, Error> {
    Wiki::read_export(archive(&[("WIKI_PRICES_1.csv", csv.as_bytes())]).path(), &TICKERS)
}

fn read(rows: &[Row]) -> Wiki {
    let mut csv = String::from("ticker,date,open,close,adj_close,adj_volume\n");
    for Row { ticker, day, close, adjusted, volume } in rows.iter().rev() {
        csv += &format!("{},{day},,{close},{adjusted},{volume}\n", ticker.replace('.', "_"));
    }
    read_text(&csv).unwrap()
}

/// The monthly table and the daily one.
fn tables(wiki: &Wiki) -> [Vec<String>; 2] {
    [lines(|out| wiki.write_monthly(out)), lines(|out| wiki.write_daily(out))]
}

fn days_of<'a>(table: &'a [String], ticker: &str) -> Vec<&'a str> {
    table.iter().filter(|row| row.contains(ticker)).map(|row| &row[5..10]).collect()
}

#[test]
fn no_feature_depends_on_a_later_day() {
    let original = tables(&read(&market()));
    for cut in [date(2004, 7, 30), date(2004, 9, 15), date(2004, 10, 29)] {
        // Another future, with a split that restates the adjusted past as real ones do.
        let mut draws = Draws::new(9);
        let mut rows = market();
        for row in &mut rows {
            if row.day > cut {
                [row.close, row.adjusted, row.volume] = [(); 3].map(|()| draws.uniform(1.0, 99.0));
            } else {
                row.adjusted /= 2.0;
                row.volume *= 2.0;
            }
        }
        for (before, after) in original.iter().zip(tables(&read(&rows))) {
            assert_eq!(before.len(), after.len());
            for (before, after) in before.iter().zip(&after).skip(1) {
                let day: Date = before[..10].parse().unwrap();
                let [before, after] = [before, after].map(|row| row.rsplit_once(',').unwrap());
                assert_eq!(before.0 == after.0, day <= cut, "features of {day}, cut at {cut}");
                assert!(day < cut || before.1 != after.1, "the target of {day} is in the future");
            }
        }
    }
}

#[test]
fn features_match_their_definitions() {
    let rows: Vec<Row> = market().into_iter().filter(|row| row.ticker == "AA").collect();
    let at = |month, day| rows.iter().position(|row| row.day == date(2004, month, day)).unwrap();
    let today = at(9, 30);
    let gain = |from: usize, to: usize| rows[to].adjusted / rows[from].adjusted - 1.0;
    let average = |from: usize, value: &dyn Fn(usize) -> f64| {
        (from + 1..=today).map(value).sum::<f64>() / (today - from) as f64
    };
    let spread = |from| {
        (average(from, &|i| gain(i - 1, i).powi(2)) - average(from, &|i| gain(i - 1, i)).powi(2))
            .sqrt()
    };
    let volume = |from| average(from, &|i| rows[i].volume);

    let monthly = [at(8, 30), at(6, 30), at(3, 31), at(10, 29)];
    let daily = [today - 21, today - 63, today - 126, today + 1];
    for (table, [one, three, six, next]) in tables(&read(&market())).iter().zip([monthly, daily]) {
        let expected = [
            rows[today].close,
            gain(at(9, 23), today),
            gain(one, today),
            gain(three, today),
            gain(six, today),
            spread(one),
            spread(six),
            volume(one) / volume(six),
            gain(today, next),
        ];
        let row = table.iter().find_map(|row| row.strip_prefix("2004-09-30,AA,")).unwrap();
        assert_eq!(row.split(',').count(), expected.len());
        for (cell, expected) in row.split(',').zip(expected) {
            assert!((cell.parse::<f64>().unwrap() - expected).abs() < 1e-6, "{cell}, {expected}");
        }
    }
}

#[test]
fn a_stock_needs_six_month_ends_behind_it_and_one_ahead() {
    let mut rows = market();
    let listed = date(2004, 3, 10)..date(2004, 12, 20);
    rows.retain(|row| row.ticker != "CC" || listed.contains(&row.day));
    let [monthly, _] = tables(&read(&rows));
    assert_eq!(days_of(&monthly, "AA"), ["07-30", "08-30", "09-30", "10-29", "11-30", "12-31"]);
    assert_eq!(days_of(&monthly, "CC"), ["09-30", "10-29"]);
}

#[test]
fn holiday_rows_and_unlisted_tickers_change_nothing() {
    let mut rows = market();
    rows.push(Row { day: HOLIDAY, ..rows[0].clone() });
    rows.push(Row { ticker: "OTHER", ..rows[100].clone() });
    let wiki = read(&rows);
    assert_eq!(wiki.tickers().collect::<Vec<_>>(), TICKERS[..3]);
    assert_eq!(tables(&wiki), tables(&read(&market())));
}

#[test]
fn gaps_and_zero_volume_leave_every_feature_finite() {
    let mut rows = market();
    for row in rows.iter_mut().filter(|row| row.ticker == "AA") {
        row.volume = 0.0;
        if row.day.day() < 27 {
            row.close = 0.0;
        }
    }
    let [monthly, daily] = tables(&read(&rows));
    assert_eq!(days_of(&monthly, "AA").len(), 6);
    let mut cells = monthly[1..].iter().chain(&daily[1..]).flat_map(|row| row.split(',').skip(2));
    assert!(cells.all(|cell| cell.parse::<f64>().unwrap().is_finite()));
}

#[test]
fn both_layouts_give_the_same_tables() {
    let folder = tempfile::tempdir().unwrap();
    for name in TICKERS {
        let mut csv = String::from("Date,Close,Volume,Adj. Close,Adj. Volume\n");
        for row in market().iter().filter(|row| row.ticker == name) {
            csv += &format!("{},{},1,{},{}\n", row.day, row.close, row.adjusted, row.volume);
        }
        fs::write(folder.path().join(format!("{name}.csv")), csv).unwrap();
    }
    let wiki = Wiki::read_folder(folder.path(), &TICKERS).unwrap();
    assert_eq!(tables(&wiki), tables(&read(&market())));
    assert_says(Wiki::read_folder(folder.path(), &["ZZ"]), "ZZ.csv");
}

#[test]
fn damage_is_located() {
    let with = |rows| read_text(&format!("ticker,date,close,adj_close,adj_volume\n{rows}"));
    assert_says(with("AA,2004-01-02,x,1,1"), "line 2: `x` is not a price");
    assert_says(with("AA,2004-02-30,1,1,1"), "line 2: `2004-02-30` is not a date");
    assert_says(with("AA,2004-01-02,1,1,1\nAA,2004-01-02,2,2,2"), "AA has two rows for 2004-01-02");
    assert_says(with("AA,2004-01-02,,,"), "none of the wanted tickers");
    assert_says(read_text("code,message\n"), "no column `ticker`");
}
