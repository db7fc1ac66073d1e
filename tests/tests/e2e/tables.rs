//! A user's own table, from training to decisions.

use std::fs::File;

use end_to_end::{CONFIG, Scratch, number, prices};
use serde_json::{Value, json};

const TRAIN: &str =
    "train config.toml --out run --set model.kind=linear --set loss.kind=l2 --set train.epochs=10";

/// [`prices`] with each row's cells rewritten, under `header`.
fn rewritten(
    header: &str,
    days: std::ops::Range<usize>,
    row: impl Fn([&str; 5]) -> String,
) -> String {
    let line = |line: &str| row(line.split(',').collect::<Vec<_>>().try_into().unwrap()) + "\n";
    format!("{header}\n") + &prices(days).lines().skip(1).map(line).collect::<String>()
}

fn trained(table: &str, settings: &str) -> (Scratch, Value) {
    let here = Scratch::with_prices();
    here.write("prices.csv", table);
    let summary = here.json(&format!("{TRAIN} {settings}"));
    (here, summary)
}

fn errors(here: &Scratch, args: &str) -> String {
    let output = here.run(args);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn every_saved_form_trains_the_clean_files_model() {
    let clean = prices(0..20);
    let (here, expected) = trained(&clean, "");
    here.write("new.csv", prices(20..22));
    let decisions = here.ok("decide run new.csv");
    let (header, body) = clean.split_once('\n').unwrap();
    let mut rows: Vec<&str> = body.lines().rev().collect();
    let newest_first = format!("{header}\n{}", rows.join("\n"));
    rows.sort_by_key(|row| row.rsplit(',').next());
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t"));
    let forms: [Vec<u8>; 8] = [
        clean.replace(',', ";").replace('.', ",").into(),
        clean.replace(',', "   ").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\u{feff}Prices\n\n{}", clean.replace('\n', ",\r\n\r\n")).into(),
        format!(" Day ,SLOT,Wind,Load, Price\n{body}").into(),
        rewritten(header, 0..20, |[d, s, w, l, p]| format!("{d},{s},{w},{l},${p}")).into(),
        newest_first.into(),
        format!("{header}\n{}", rows.join("\n")).into(),
    ];
    for (index, form) in forms.iter().enumerate() {
        here.write("prices.csv", form);
        let mut result = here.json(&format!("{TRAIN} --force"));
        // The columns are named as each file spells them.
        result["importance"] = result["importance"].to_string().to_lowercase().parse().unwrap();
        assert_eq!(result, expected, "form {index}");
        assert_eq!(here.ok("decide run new.csv"), decisions, "form {index}");
    }
    let piped =
        here.command("decide run -").stdin(File::open(here.path("new.csv")).unwrap()).output();
    assert_eq!(piped.unwrap().stdout, decisions.as_bytes());
}

#[test]
fn the_heavy_readers_are_on() {
    let here = Scratch::with_prices();
    let npz = [&b"PK\x03\x04"[..], &[0; 22], b"\x05\0\0\0x.npy"].concat();
    for (bytes, kind) in [(&b"PK\x03\x04"[..], "xlsx"), (b"PAR1\x15", "Parquet"), (&npz, "npz")] {
        here.write("prices.csv", bytes);
        here.refuses("solve config.toml", &[kind, "damaged"]);
    }
}

#[test]
fn one_day_reads_as_training_did_unless_told_otherwise() {
    let german = |[day, slot, wind, load, price]: [&str; 5]| {
        let day = day.parse::<usize>().unwrap() + 1;
        format!("{day:02}/01/2024;{slot};{wind};{load};{price}").replace('.', ",")
    };
    let (here, _) = trained(&rewritten("day;slot;wind;load;price", 0..20, german), "");
    let day = |date: &str, one: &str| {
        format!(
            "day;slot;wind;load;price\n{date};0;{one};0;1\n{date};1;0;{one};2\n{date};2;0;0;3\n"
        )
    };
    here.write("open.csv", day("03/04/2024", "1,125"));
    let prediction = |args: &str| {
        here.json(&format!("{args} --allow other-units"))["rows"][0]["prediction"].clone()
    };
    for (plain, setting) in [("1.1250", ""), ("1125", "--set data.format.decimal=point")] {
        here.write("plain.csv", day("2024-04-03", plain));
        assert_eq!(
            prediction(&format!("decide run open.csv {setting}")),
            prediction("decide run plain.csv")
        );
    }
    assert_eq!(here.json("evaluate run open.csv")["decisions"], 1);
    here.refuses("decide run open.csv --set train.epochs=1", &["data.format"]);
    here.refuses("evaluate run open.csv --set data.format.mark=x", &["unknown key `mark`"]);
    here.refuses("solve config.toml --set data.path=open.csv", &["ambiguous", "data.format."]);
}

#[test]
fn decide_copes_with_other_columns_and_names_a_missing_one() {
    let with_kind = |[d, s, w, l, p]: [&str; 5]| {
        format!("{d},{s},{w},{l},{p},{}", if s < "3" { "night" } else { "day" })
    };
    let (here, _) = trained(&rewritten("day,slot,wind,load,price,kind", 0..20, with_kind), "");
    here.write(
        "a.csv",
        rewritten("day,slot,wind,load,kind", 30..31, |[d, s, w, l, _]| {
            format!("{d},{s},{w},{l},dusk")
        }),
    );
    here.write(
        "b.csv",
        rewritten("Kind,note,load,wind,slot,day", 30..31, |[d, s, w, l, _]| {
            format!("dusk,hi,{l},{w},{s},{d}")
        }),
    );
    assert_eq!(here.ok("decide run a.csv"), here.ok("decide run b.csv"));
    assert!(errors(&here, "decide run a.csv").contains("`kind` is empty or new"));
    here.write("c.csv", prices(30..31));
    here.refuses("decide run c.csv", &["c.csv", "no column \"kind\""]);
}

#[test]
fn ids_stay_text_in_a_spreadsheet_and_unchanged_for_scripts() {
    const IDS: [&str; 6] = ["<script>", "=1+1", "-5", "+1e3", "@x", "007"];
    let named = |[d, s, w, l, p]: [&str; 5]| {
        format!("{d},{},{w},{l},-{p}", IDS[s.parse::<usize>().unwrap()])
    };
    let (here, _) =
        trained(&rewritten("day,slot,wind,load,price", 0..10, named), "--set problem.k=6");
    let column = |args: &str, at: usize| -> Vec<String> {
        here.ok(args)
            .lines()
            .skip(1)
            .take(6)
            .map(|line| line.split(',').nth(at).unwrap().into())
            .collect()
    };
    for (args, at) in [("decide run prices.csv", 1), ("solve config.toml --set problem.k=6", 4)] {
        assert_eq!(column(args, at), ["<script>", "'=1+1", "-5", "+1e3", "'@x", "007"]);
        assert_eq!(column(&format!("{args} --verbatim"), at), IDS);
        assert!(column(args, 2).iter().all(|cell| cell.parse::<f64>().unwrap() < 0.0));
    }
    assert_eq!(here.json("decide run prices.csv")["rows"][1]["item"], "=1+1");
    let solved = here.json("solve config.toml --set problem.k=6");
    assert!(solved["instances"][0]["decision"].as_object().unwrap().keys().eq(IDS));
    assert!(!String::from_utf8(here.read("run/report.html")).unwrap().contains("<script>"));
}

#[test]
fn a_leak_is_warned_of_and_a_forecast_is_scored() {
    let table = rewritten("day,slot,wind,load,price,copy", 0..20, |cells| {
        format!("{},{}", cells.join(","), cells[4])
    });
    let (here, summary) = trained(&table, "--set data.features=[wind,load]");
    let leak = format!("{} --set data.features=[copy]", TRAIN.replace("run", "leak"));
    assert!(errors(&here, &leak).contains("`copy` all but equals"));
    assert!(errors(&here, &TRAIN.replace("run", "default")).contains("`copy` is left out"));
    let perfect = here.json("evaluate run prices.csv --forecast copy --last 4");
    assert_eq!(
        (&perfect["test"], &perfect["forecast"]["test"]["total"]),
        (&summary["test"], &json!(0.0))
    );
    // Much wind means a low price, so as a forecast it decides badly.
    let poor = here.json("evaluate run prices.csv --forecast wind");
    let gap = number(&poor, "/forecast/test/mean") - number(&poor, "/test/mean");
    assert!(gap > 0.0 && (number(&poor, "/forecast/saving/mean") - gap).abs() < 1e-9);
    let text = here.ok("evaluate run prices.csv --forecast wind");
    assert_eq!(text.lines().filter(|line| line.starts_with("wind ")).count(), 2, "{text}");
    here.refuses("evaluate run prices.csv --forecast guess", &["no column \"guess\""]);
}

#[test]
fn filled_targets_are_shown_beside_the_regret() {
    let gap = |[d, s, w, l, p]: [&str; 5]| {
        format!(
            "{d},{s},{w},{l},{}",
            if d.ends_with(s) || s == "5" && d.ends_with(['6', '7', '8', '9']) { "?" } else { p }
        )
    };
    let (here, summary) = trained(
        &rewritten("day,slot,wind,load,price", 0..20, gap),
        "--set data.missing_targets=fill",
    );
    assert_eq!(number(&summary, "/filled/test"), 1.0 / 6.0);
    assert!(here.ok("evaluate run prices.csv").contains("16.67%"));
    assert!(
        String::from_utf8(here.read("run/report.html"))
            .unwrap()
            .contains("16.67% of the test data")
    );
    here.refuses("train config.toml", &["missing_targets"]);
}

#[test]
fn lags_decide_from_recent_history_and_pass_over_unavailable_items() {
    let header = "day,slot,wind,load,price,open";
    let row = |hidden: &'static str| {
        move |[d, s, w, l, p]: [&str; 5]| {
            format!("{d},{s},{w},{l},{},{}", if d == hidden { "" } else { p }, s != "2")
        }
    };
    let settings = "--set data.lags=[1,3] --set data.delay=1 --set data.available=open";
    let (here, _) = trained(&rewritten(header, 0..20, row("")), settings);
    here.write("recent.csv", rewritten(header, 16..20, row("19")));
    let (all, next) = (here.json("decide run prices.csv"), here.json("decide run recent.csv"));
    assert_eq!(next["rows"].as_array().unwrap()[..], all["rows"].as_array().unwrap()[114..]);
    assert_eq!(next["history"], 3);
    assert!(here.ok("decide run recent.csv").contains("\n19,2,,0\n"));
    here.refuses("train config.toml --set data.lags=[1]", &["config.toml", "data.delay"]);
}

#[test]
fn a_wide_table_trains_the_long_ones_model() {
    let (long, expected) = trained(&prices(0..20), "");
    let table = prices(0..20);
    let cells: Vec<Vec<&str>> =
        table.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let wide = |columns: &[(&str, usize)]| {
        let names = columns.iter().flat_map(|own| (0..6).map(|slot| format!("{}_{slot}", own.0)));
        let line = |day: &[Vec<&str>]| {
            let own = columns.iter().flat_map(|own| day.iter().map(|row| row[own.1]));
            own.collect::<Vec<_>>().join(",") + "\n"
        };
        names.collect::<Vec<_>>().join(",") + "\n" + &cells.chunks(6).map(line).collect::<String>()
    };
    let here = Scratch::default();
    here.write("wide.csv", wide(&[("wind", 2), ("load", 3), ("price", 4)]));
    here.write("new.csv", wide(&[("load", 3), ("wind", 2)]));
    let config = here.ok("init wide.csv --k 2 --sense min --features wind_*,load_* --out -");
    here.write("config.toml", config + &CONFIG[CONFIG.find("[model]").unwrap()..]);
    assert_eq!(here.json(TRAIN)["test"], expected["test"]);
    assert_eq!(here.ok("decide run new.csv"), long.ok("decide run prices.csv"));
}
