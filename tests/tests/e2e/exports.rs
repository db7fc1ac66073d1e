//! Parquet's notes, abbreviated numbers and folders of files read as a clean CSV does.

use end_to_end::{Scratch, number, prices};

use crate::cases::{case, chosen, solved, warnings};

#[test]
fn sparks_times_are_in_utc() {
    let here = case("parquet-int96");
    let spark = solved(&here, "c.toml --set data.path=spark-utc-days.parquet");
    assert!(spark.len() > 1 && spark.iter().all(|day| day.contains("03:00")), "{spark:?}");
    assert_eq!(solved(&here, "c.toml"), solved(&here, "c.toml --set data.path=int64.parquet"));
}

#[test]
fn a_remedy_names_the_key_that_is_not_yet_set() {
    let here = case("parquet-int96");
    let hour = |at: usize| format!("2024-01-{:02} {:02}:00,{at}\n", 1 + at / 24, at % 24);
    here.write("t.csv", format!("time,price\n{}", (23..95).map(hour).collect::<String>()));
    let warned = warnings(&here, "solve c.toml --set data.path=t.csv");
    assert!(
        warned.contains("set data.written_in") && !warned.contains("set data.zone"),
        "{warned}"
    );
}

#[test]
fn a_duration_is_the_same_in_any_unit() {
    let here = case("durations");
    here.ok("train c.toml --out run");
    assert_eq!(here.ok("decide run us.parquet"), here.ok("decide run ns.parquet"));
}

#[test]
fn a_frames_range_and_stacked_names_read_as_in_its_csv() {
    for here in ["parquet-range-index", "parquet-stacked-columns"].map(case) {
        assert_eq!(here.ok("solve c.toml"), here.ok("solve c.toml --set data.path=t.csv"));
    }
}

#[test]
fn thousands_and_millions_are_numbers() {
    let here = case("numbers-with-k-and-m");
    let trained = here.json("train config.toml --out run");
    assert!(number(&trained, "/test/mean") < 0.001, "{trained}");
    assert_eq!(chosen(&here.ok("decide run next.csv")), ["03/02/2025 C"]);
}

#[test]
fn files_may_gain_a_column_that_is_not_used() {
    let here = case("files-gain-a-column");
    let days = here.json("solve config.toml")["instances"].take();
    let costs: Vec<f64> = (0..4).map(|day| number(&days[day], "/objective")).collect();
    assert_eq!(costs, [86695.0, 89116.0, 89116.0, 92751.0]);
    here.refuses(
        "solve config.toml --set data.target=NEW_TRANSFER",
        &["demand_2022.csv has no column", "demand_2023.csv"],
    );

    here.write("wide-1.csv", "week,c_a,c_b\n1,1,2\n");
    here.write("wide-2.csv", "week,c_a,c_b,c_c\n2,1,2,0\n");
    here.refuses(
        "init wide-*.csv --target c_* --k 1 --sense min",
        &["wide-1.csv has no column \"c_c\""],
    );
}

#[test]
fn a_pattern_enters_a_hidden_folder_only_if_it_names_it() {
    let here = Scratch::with_prices();
    std::fs::create_dir_all(here.path("all/2024/.ipynb_checkpoints")).unwrap();
    here.write("all/2024/jan.csv", prices(0..2));
    here.write("all/2024/.ipynb_checkpoints/jan-checkpoint.csv", prices(1..4));
    let days = |pattern| solved(&here, &format!("config.toml --set data.path={pattern}")).len();
    assert_eq!(
        ["all/**/*.csv", "all/*/.ipynb_checkpoints/*.csv", "all/*/.i*/*"].map(days),
        [2, 3, 3]
    );
}
