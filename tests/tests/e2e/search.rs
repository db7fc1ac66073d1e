use std::time::{Duration, Instant};

use end_to_end::{Scratch, number, prices};

#[test]
fn without_a_command_the_help_starts_from_demo() {
    assert!(Scratch::default().ok("").lines().take(2).any(|line| line.contains("apoc demo")));
}

#[test]
fn demo_searches_says_its_data_is_generated_and_leaves_no_files() {
    let scratch = Scratch::default();
    let text = scratch.ok("demo --set train.epochs=2 --set search.rounds=1");
    assert!(
        ["generated data", "trials", "this model", "l2 baseline"]
            .iter()
            .all(|words| text.contains(words)),
        "{text}"
    );
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
}

#[test]
fn decisions_on_unlabelled_days_are_those_that_the_test_regret_came_from() {
    let scratch = Scratch::with_prices();
    let reported = number(&scratch.json("search config.toml --out run"), "/test/total");
    let days = prices(48..60);
    let (unlabelled, targets): (Vec<&str>, Vec<&str>) =
        days.lines().map(|line| line.rsplit_once(',').unwrap()).unzip();
    scratch.write("new.csv", unlabelled.join("\n"));
    let output = scratch.ok("decide run/model.safetensors new.csv");
    let lines: Vec<&str> = output.lines().collect();
    assert_eq!((lines[0], lines.len()), ("instance,item,prediction,decision", 73));

    let targets: Vec<f64> = targets[1..].iter().map(|price| price.parse().unwrap()).collect();
    let mut regret = 0.0;
    for (lines, prices) in lines[1..].chunks(6).zip(targets.chunks(6)) {
        let chosen: Vec<f64> = lines
            .iter()
            .zip(prices)
            .filter(|(line, _)| line.ends_with(",1"))
            .map(|pair| *pair.1)
            .collect();
        let mut sorted = prices.to_vec();
        sorted.sort_by(f64::total_cmp);
        assert_eq!(chosen.len(), 2);
        regret += chosen[0] + chosen[1] - sorted[0] - sorted[1];
    }
    assert!(regret > 0.0 && (regret - reported).abs() < 1e-9, "{regret} against {reported}");
    scratch.write("labelled.csv", days);
    assert_eq!(number(&scratch.json("evaluate run labelled.csv"), "/test/total"), reported);
}

#[test]
fn a_seed_gives_one_model_on_any_number_of_threads() {
    let scratch = Scratch::with_prices();
    for space in ["mixed", "dog", "dense"] {
        let model = |seed: u32, threads: u32| {
            scratch.ok(&format!("search config.toml --set search.space={space} --seed {seed} --threads {threads} --out run --force"));
            scratch.read("run/model.safetensors")
        };
        assert!(model(1, 1) == model(1, 2), "{space}");
        assert!(model(1, 2) != model(2, 2), "{space}");
    }
}

#[test]
fn test_targets_play_no_part_in_the_model() {
    let scratch = Scratch::with_prices();
    scratch.ok("search config.toml --out first");
    let altered =
        prices(48..60).lines().skip(1).map(|line| format!("{line}e2\n")).collect::<String>();
    scratch.write("prices.csv", prices(0..48) + &altered);
    scratch.ok("search config.toml --out second");
    assert!(scratch.read("first/model.safetensors") == scratch.read("second/model.safetensors"));
}

#[test]
fn the_search_does_not_care_about_the_targets_units() {
    let scratch = Scratch::with_prices();
    let plain = scratch.json("search config.toml");
    // Powers of two change no rounding, so the whole search must repeat exactly.
    for factor in [2f64.powi(-40), 2f64.powi(35)] {
        let scale = |line: &str| {
            let (rest, price) = line.rsplit_once(',').unwrap();
            price
                .parse::<f64>()
                .map_or(format!("{line}\n"), |price| format!("{rest},{:e}\n", price * factor))
        };
        scratch.write("prices.csv", prices(0..60).lines().map(scale).collect::<String>());
        let scaled = scratch.json("search config.toml");
        assert_eq!(scaled["loss"], plain["loss"]);
        assert_eq!(number(&scaled, "/test/mean"), factor * number(&plain, "/test/mean"));
    }
}

#[test]
fn training_with_a_searched_loss_repeats_the_searchs_model() {
    let scratch = Scratch::with_prices();
    scratch.write("config.toml", end_to_end::CONFIG.replace("learning_rate = 0.02", ""));
    scratch.ok("search config.toml --out found");
    scratch.ok("train config.toml --set loss.from=found --out again");
    assert!(scratch.read("found/model.safetensors") == scratch.read("again/model.safetensors"));
    assert!(scratch.json("train config.toml --set loss.from=found --all")["test"].is_null());
}

#[test]
fn a_time_limit_ends_a_long_search_with_a_model() {
    let scratch = Scratch::with_prices();
    let started = Instant::now();
    let result = scratch.json(
        "search config.toml --set search.rounds=100000 --set search.time_limit=0.5 --out run",
    );
    assert!(started.elapsed() < Duration::from_secs(60), "the limit was ignored");
    assert_eq!(result["timed_out"], true);
    assert_eq!(scratch.ok("decide run prices.csv").lines().count(), 361);
}

#[test]
fn a_run_is_replaced_only_on_request() {
    let scratch = Scratch::with_prices();
    scratch.ok("train config.toml --out run");
    scratch.refuses("train config.toml --out run", &["run", "--force"]);
    let folders = [(); 2].map(|()| scratch.json("train config.toml")["model"].clone());
    assert_ne!(folders[0], folders[1]);
}

#[test]
fn shuffling_unordered_items_moves_regret_no_more_than_a_seed_does() {
    let scratch = Scratch::default();
    // Without an item column, the rows' order is all that tells the items apart.
    let config = end_to_end::CONFIG.replace("item = \"slot\"", "features = ['wind', 'load']");
    scratch.write("config.toml", config.replace("ordered = true", "split = [60, 20, 220]"));
    let text = prices(0..300);
    let mut lines: Vec<(usize, &str)> = text.lines().enumerate().collect();
    let regrets = |lines: &[(usize, &str)]| {
        scratch.write("prices.csv", lines.iter().map(|line| line.1).collect::<Vec<_>>().join("\n"));
        let run = |seed| scratch.json(&format!("search config.toml --seed {seed}"));
        [0, 1, 2, 3, 4].map(|seed| number(&run(seed), "/test/mean"))
    };
    let plain = regrets(&lines);
    for day in lines[1..].chunks_mut(6) {
        day.sort_by(|a, b| {
            end_to_end::uniform(a.0 + 9999).total_cmp(&end_to_end::uniform(b.0 + 9999))
        });
    }
    let shuffled = regrets(&lines);
    let mean_gap = |pairs: Vec<(usize, usize)>, other: [f64; 5]| {
        pairs.iter().map(|&(a, b)| (plain[a] - other[b]).abs()).sum::<f64>() / pairs.len() as f64
    };
    let by_shuffle = mean_gap((0..5).map(|seed| (seed, seed)).collect(), shuffled);
    let by_seed = mean_gap((0..5).flat_map(|a| (0..a).map(move |b| (a, b))).collect(), plain);
    // Equal effects would give a ratio of 1, give or take the noise of five seeds.
    assert!(by_shuffle < 1.5 * by_seed, "{plain:?} against {shuffled:?}");
}
