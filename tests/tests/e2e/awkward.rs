//! Data that is awkward but legal.

use end_to_end::{CONFIG, Scratch, number, uniform};

/// `days` of `slots`, with the `[wind, price]` that `row` gives for a row's number and slot.
fn table(days: usize, slots: usize, row: impl Fn(usize, usize) -> [f64; 2]) -> Scratch {
    let scratch = Scratch::default();
    let line = |at: usize| {
        let [wind, price] = row(at, at % slots);
        format!("{},{},{wind:e},{price:e}\n", at / slots, at % slots)
    };
    scratch.write(
        "prices.csv",
        format!("day,slot,wind,price\n{}", String::from_iter((0..days * slots).map(line))),
    );
    scratch.write("config.toml", CONFIG.replace("epochs = 30", "epochs = 15"));
    scratch
}

/// The mean test regret of a search, whose model must then give finite predictions.
fn regret(scratch: &Scratch, settings: &str) -> f64 {
    let result = scratch.json(&format!("search config.toml --out run --force {settings}"));
    let decided = scratch.json("decide run prices.csv");
    assert!(decided["rows"].as_array().unwrap().iter().all(|row| row["prediction"].is_f64()));
    number(&result, "/test/mean")
}

#[test]
fn where_every_decision_is_best_there_is_no_regret() {
    let varied = |at, _| [uniform(at), uniform(at + 5000)];
    for space in ["mixed", "dog"].map(|space| format!("--set search.space={space}")) {
        for price in [0.0, 7.0] {
            assert_eq!(regret(&table(20, 4, |at, _| [uniform(at), price]), &space), 0.0);
            assert_eq!(regret(&table(20, 4, |_, _| [1.0, price]), &space), 0.0);
        }
        assert_eq!(regret(&table(20, 4, |at, _| [uniform(at), (at / 4) as f64]), &space), 0.0);
        assert_eq!(regret(&table(20, 1, varied), &format!("{space} --set problem.k=1")), 0.0);
        assert_eq!(regret(&table(20, 4, varied), &format!("{space} --set problem.k=4")), 0.0);
    }
}

#[test]
fn tiny_and_huge_targets_and_features_are_learned() {
    for (unit, level) in [(1e-9, 0.0), (1e12, 0.0), (1.0, 1e12)] {
        let scratch = table(60, 5, |at, _| [unit * uniform(at), level + unit * uniform(at)]);
        // Choosing blindly would lose half a unit a day.
        assert!(
            regret(&scratch, "--set data.features=[wind]") < 0.02 * unit,
            "{unit} around {level}"
        );
    }
}

#[test]
fn three_instances_are_enough_and_a_zero_optimum_has_no_share() {
    assert!(regret(&table(3, 5, |at, _| [uniform(at), uniform(at + 99)]), "").is_finite());
    let scratch = table(30, 5, |at, slot| [uniform(at), ((at / 5 + slot) % 5 / 2) as f64]);
    let test = &scratch.json("search config.toml")["test"];
    assert!(number(test, "/total") > 0.0 && test["normalized"].is_null(), "{test}");
}

#[test]
fn a_constant_prediction_has_the_regret_of_chance_whichever_items_come_first() {
    let blind = "--set model.kind=mlp --set model.per_item=false --set data.ordered=false \
        --set data.split=[20,10,370]";
    for best_first in [true, false] {
        let scratch =
            table(400, 6, |_, slot| [1.0, if best_first { slot } else { 5 - slot } as f64]);
        // Two of 0 to 5 at random cost 5 on average, where 1 was possible.
        assert!((regret(&scratch, blind) - 4.0).abs() < 0.4);
        let scored = scratch.json("evaluate run prices.csv --forecast wind");
        assert!((number(&scored, "/forecast/test/mean") - 4.0).abs() < 0.4);
    }
}

#[test]
fn if_every_trial_diverges_it_says_so_and_saves_no_model() {
    let scratch = Scratch::with_prices();
    for command in ["search", "compare"] {
        let output = scratch.run(&format!(
            "{command} config.toml --out run --set train.learning_rate=1e37 --set model.kind=mlp"
        ));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains("every trial failed: training diverged"), "{message}");
        assert!(
            output.status.code() == Some(1) && !scratch.path("run").exists(),
            "{command}: {message}"
        );
    }
}
