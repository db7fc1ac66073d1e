//! Tables that would fool the user: codes, wild cells, months as numbers, and orders that leak.

use end_to_end::{Scratch, number, uniform};

use crate::cases::{warnings, warns};

const CONFIG: &str = "[data]\npath = 'd.csv'\ninstance = 'day'\nitem = 'item'\ntarget = 'y'\n\
                      [problem]\nkind = 'top-k'\nk = 3\nsense = 'max'\n\
                      [model]\nkind = 'linear'\n[loss]\nkind = 'l2'\n";

/// A folder with 100 days of 20 items. `cells` gives a row's `x,y` from its number, from 0.
fn days(cells: impl Fn(usize) -> String) -> Scratch {
    let here = Scratch::default();
    let rows = (0..2000).map(|row| format!("{},{},{}\n", row / 20, row % 20, cells(row)));
    here.write("d.csv", format!("day,item,x,y\n{}", rows.collect::<String>()));
    here.write("c.toml", CONFIG);
    here
}

fn regret(here: &Scratch, keys: &str) -> f64 {
    number(&here.json(&format!("train c.toml --out run --force {keys}")), "/test/mean")
}

/// A feature, and a target that follows it closely.
fn clean(row: usize) -> (f64, f64) {
    (uniform(row), 10.0 * uniform(row) + 2.0 * uniform(row + 5000))
}

#[test]
fn codes_are_categories_however_they_are_spelled() {
    let stores = |spell: fn(usize) -> String| {
        days(|row| {
            let store = (uniform(row) * 8.0) as usize;
            format!("{},{}", spell(store), (store * 5 % 8) as f64 + 2.0 * uniform(row + 5000))
        })
    };
    let named = regret(&stores(|store| format!("S{store:03}")), "");
    assert_eq!(regret(&stores(|store| format!("{store:03}")), ""), named);
    let plain = stores(|store| store.to_string());
    assert!(regret(&plain, "") > 5.0 * named);
    assert_eq!(regret(&plain, "--set data.categories=[x]"), named);

    let mixed = stores(|store| if store == 7 { "7+".into() } else { store.to_string() });
    mixed.refuses("train c.toml", &["7+", "data.categories"]);
    assert_eq!(regret(&mixed, "--set data.categories=[x]"), named);
    assert!(mixed.ok("init d.csv --out -").contains("\ncategories = [\"item\", \"x\"]\n"));
}

#[test]
fn a_wild_cell_is_named_and_does_not_flatten_its_column() {
    let with = |at: usize, spoil: fn((f64, f64)) -> (f64, f64)| {
        days(move |row| {
            let (x, y) = if row == at { spoil(clean(row)) } else { clean(row) };
            format!("{x},{y}")
        })
    };
    let healthy = with(usize::MAX, |cells| cells);
    assert_eq!(warnings(&healthy, "train c.toml"), "");
    let usual = regret(&healthy, "");
    for (here, cell) in [
        (with(100, |(_, y)| (9999.0, y)), "`x` is 9999"),
        (with(100, |(x, _)| (x, 999_999_999.0)), "`y` is 999999999"),
        (with(100, |(x, _)| (x, -9999.0)), "`y` is -9999"),
    ] {
        warns(&here, "train c.toml", &["d.csv, line 102", cell]);
        assert!(regret(&here, "") < 2.0 * usual, "{cell}");
        assert!(regret(&here, "--set data.lags=[1] --set data.delay=1") < 3.0 * usual, "{cell}");
    }
    // What came true in the test part is reported as it stands.
    let late = with(1990, |_| (0.0, 1e6));
    warns(&late, "train c.toml", &["line 1992", "may decide the regret"]);
    assert!(regret(&late, "") > 4e4);
}

#[test]
fn an_order_or_a_rank_or_a_sum_that_gives_the_target_away_is_named() {
    let sorted = days(|row| format!("0,{}", (row % 20) as f64 + uniform(row)));
    warns(&sorted, "train c.toml --set data.item=", &["order gives the target away"]);
    warns(&sorted, "train c.toml", &["if `item` is a rank"]);
    let rank = |row: usize| (row * 7 + row / 20) % 20;
    let ranked = days(|row| format!("{},{}", rank(row), (rank(row) as f64 + uniform(row)).exp()));
    warns(&ranked, "train c.toml", &["`x` ranks the items as the target does"]);

    let summed = days(|row| {
        let [one, other] = [row, row + 5000].map(|at| (100.0 * uniform(at)).round());
        format!("{one},{other},{}", one + other)
    });
    summed
        .write("d.csv", String::from_utf8(summed.read("d.csv")).unwrap().replacen("x,", "x,w,", 1));
    warns(&summed, "train c.toml", &["`x` is left out", "`w` is left out"]);
    warns(&summed, "train c.toml --set data.features=[x,w]", &["`x` and `w` add up to the target"]);
    assert_eq!(summed.json("init d.csv")["left_out"].as_array().unwrap().len(), 2);
}

#[test]
fn months_sort_as_months_however_they_are_written() {
    let model = |spell: fn(usize, usize) -> String| {
        let here = days(|_| String::new());
        let row = |row: usize| {
            let (month, item) = (row / 10, row % 10);
            let price = ((month + 3 * item) as f64 / 4.0).sin();
            format!("{},{item},{price}\n", spell(2015 + month / 12, 1 + month % 12))
        };
        here.write("d.csv", format!("day,item,y\n{}", (0..480).map(row).collect::<String>()));
        here
    };
    let lagged = |here: &Scratch| regret(here, "--set data.lags=[1] --set data.delay=1");
    let plain = lagged(&model(|year, month| format!("{year}-{month:02}")));
    assert_eq!(lagged(&model(|year, month| format!("{month:02}.{year}"))), plain);
    assert_eq!(lagged(&model(|year, month| format!("{year}.{month}"))), plain);
    let as_floats = model(|year, month| format!("{year}.{month}").trim_end_matches('0').into());
    as_floats.refuses("train c.toml", &["`2015.1`", "January and for October"]);
}
