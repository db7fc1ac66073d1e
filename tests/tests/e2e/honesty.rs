//! What a run must admit: unproven solves, a poor baseline, and too little time.

use std::fmt::Write;

use end_to_end::{CONFIG, Scratch, number, uniform};

fn page(scratch: &Scratch) -> String {
    String::from_utf8(scratch.read("run/report.html")).unwrap()
}

/// The prices, decided by a shell script whose `answer` follows the id. `$n` counts the requests
/// of one copy.
#[cfg(unix)]
fn with_solver(answer: &str) -> Scratch {
    let scratch = Scratch::with_prices();
    let script = r#"n=0; while read -r ask; do n=$((n + 1)); echo >> asked; id=${ask#*\"id\":}
        rest='"decision":{"0":1}'; ANSWER; echo "{\"id\":${id%%[,\}]*},$rest}"; done"#;
    scratch.write("solver.sh", script.replace("ANSWER", answer));
    let problem = "kind = \"command\"\ncommand = [\"sh\", \"solver.sh\"]";
    let config = CONFIG.replace("kind = \"top-k\"\nk = 2", problem);
    scratch.write("config.toml", config.replace("epochs = 30", "epochs = 4\npool = 4"));
    scratch
}

#[cfg(unix)]
#[test]
fn unproven_decisions_are_counted_beside_each_regret() {
    // The 60 optima are proven, and nothing after them.
    let scratch = with_solver(r#"[ "$(wc -l < asked)" -gt 60 ] && rest="$rest,\"proven\":false""#);
    let text = scratch.ok("search config.toml --out run");
    for shown in [&text, &page(&scratch)] {
        let expected = ["(6 unproven)", "(12 unproven)", "may be too high or too low"];
        assert!(expected.iter().all(|words| shown.contains(words)), "{shown}");
    }
    let result = scratch.json("search config.toml --out run --resume");
    let counts = ["/validation", "/test", "/baseline/validation", "/baseline/test"]
        .map(|regret| number(&result, &format!("{regret}/unproven")));
    assert_eq!(counts, [6.0, 12.0, 6.0, 12.0]);
    let compare = "compare config.toml --set compare.seeds=2 --set compare.methods=[l2]";
    assert!(scratch.ok(compare).contains("(24 unproven)"));
    assert!(!Scratch::with_prices().ok("train config.toml").contains("unproven"));
}

#[cfg(unix)]
#[test]
fn a_solvers_error_stops_the_run_at_once() {
    // While the rule is chosen, while the pool grows, while the model is tested, and in a trial that
    // learns from the solver.
    for (at, pool) in [(100, 4), (300, 4), (490, 4), (300, 0)] {
        let scratch = with_solver(&format!(r#"[ $n = {at} ] && rest='"error":"no licence"'"#));
        let output =
            scratch.run(&format!("search config.toml --threads 1 --set train.pool={pool}"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains("no licence"), "{message}");
        assert_eq!(scratch.read("asked").len(), at);
    }
}

#[cfg(unix)]
#[test]
fn a_resumed_run_does_not_solve_for_its_pool_again() {
    let scratch = with_solver(r#"[ "$(wc -l < asked)" = 490 ] && rest='"error":"no licence"'"#);
    let search = "search config.toml --threads 1 --out run --resume";
    assert!(!scratch.run(search).status.success());
    scratch.ok(search);
    let both = scratch.read("asked").len();
    scratch.ok("search config.toml --threads 1 --out whole");
    let whole = scratch.read("asked").len() - both;
    // The pool was four solves for each of 48 instances. Timing the solver takes from one to five.
    assert!(both - 490 <= whole - 4 * 48 + 4, "{both} against {whole}");
    assert!(scratch.read("run/model.safetensors") == scratch.read("whole/model.safetensors"));
}

#[test]
fn no_gain_is_claimed_against_an_l2_that_is_worse_than_chance() {
    // From day to day the price rises with the load, and within a day it falls.
    let mut table = String::from("day,slot,load,price\n");
    for (day, slot) in (0..100).flat_map(|day| (0..6).map(move |slot| (day, slot))) {
        let (level, offset) = (20.0 * uniform(day + 5000), uniform(6 * day + slot + 1));
        writeln!(table, "{day},{slot},{:.4},{:.4}", level + offset, level - offset).unwrap();
    }
    let scratch = Scratch::default();
    scratch.write("prices.csv", table);
    let config = CONFIG.replace("hidden = [8]", "kind = \"linear\"");
    scratch.write("config.toml", config.replace("ordered = true", "features = [\"load\"]"));
    let text = scratch.ok("search config.toml --out run");
    let result = scratch.json("search config.toml --out run --resume");
    assert!(number(&result, "/baseline/saving/interval/0") > 0.0);
    assert!(number(&result, "/baseline/test/mean") > number(&result, "/chance/test/mean"));
    assert!(text.contains("worse than deciding at random") && !text.contains("saves"), "{text}");
    let searched = page(&scratch);
    scratch.ok("compare config.toml --set compare.methods=[l2,atgp-mixed] --out run --force");
    for page in [searched, page(&scratch)] {
        assert!(
            page.contains("No gain was shown") && page.contains("worse than deciding at random")
        );
    }
}

#[test]
fn a_limited_search_has_its_baseline_and_says_if_it_hardly_trained() {
    let scratch = Scratch::with_prices();
    let limited = "search config.toml --set train.epochs=10000000 --set train.patience=0 --set model.kind=mlp --out run";
    for limit in [1.0, 1e-6] {
        let result = scratch.json(&format!("{limited} --force --set search.time_limit={limit}"));
        assert!(result["timed_out"] == true && result["baseline"]["test"].is_object(), "{result}");
        assert_eq!(number(&result, "/hardly_trained/wanted"), 3e7);
        assert!(page(&scratch).contains("hardly trained") && !page(&scratch).contains(">saved "));
    }
}

#[test]
fn warnings_about_the_data_are_kept_and_shown_as_text() {
    let scratch = Scratch::with_prices();
    scratch.ok("train config.toml --out run");
    assert!(!page(&scratch).contains("Warnings about the data"));
    let leak = |line: &str| format!("{line},{}\n", line.rsplit(',').next().unwrap());
    let table = end_to_end::prices(0..60).lines().map(leak).collect::<String>();
    scratch.write("prices.csv", table.replacen("price,price", "price,<b>paid", 1));
    scratch.ok("train config.toml --out run --force");
    let run: serde_json::Value = serde_json::from_slice(&scratch.read("run/run.json")).unwrap();
    assert!(run["warnings"][0].as_str().unwrap().contains("`<b>paid`"), "{}", run["warnings"]);
    scratch.ok("report run");
    assert!(page(&scratch).contains("&lt;b&gt;paid") && !page(&scratch).contains("<b>paid"));
}

#[test]
fn a_run_says_at_the_start_how_much_work_it_is() {
    let output = Scratch::with_prices().run("search config.toml");
    let note = String::from_utf8_lossy(&output.stderr);
    assert!(note.starts_with("note: this will take about ") && note.contains(" solves"), "{note}");
}

#[test]
fn training_on_all_rows_holds_out_the_newest() {
    let scratch = Scratch::with_prices();
    scratch.ok("train config.toml --all --out all");
    scratch.ok("train config.toml --set data.split=[54,6,0] --set train.refit=true --out split");
    assert!(scratch.read("all/regret.csv").starts_with(b"instance,model\n54,"));
    assert!(scratch.read("all/regret.csv") == scratch.read("split/regret.csv"));
}

/// `spoiled.csv` has other prices on the two days that are unknown when the test part begins.
#[test]
fn the_first_test_decision_rests_on_no_target_that_the_delay_hides() {
    let here = crate::cases::case("search-ignores-delay");
    let [clean, spoiled] = ["history", "spoiled"].map(|name| {
        here.ok(&format!("search config.toml --out {name} --set data.path={name}.csv"));
        let objectives = String::from_utf8(here.read(&format!("{name}/objectives.csv"))).unwrap();
        let first = objectives.lines().nth(1).unwrap().to_owned();
        (first, here.ok(&format!("decide {name} day41.csv --history known.csv")))
    });
    assert!(clean.0.starts_with("2024-02-10,"), "{}", clean.0);
    assert_eq!(clean, spoiled);
}
