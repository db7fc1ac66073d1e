//! What the report says, against figures worked out from the table.

use serde_json::Value;

use super::{odd_names, opening, price, roads, saved, shop, small_shop, text};

fn float(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn assert_close(a: f64, b: f64) {
    assert!((a - b).abs() < 1e-9, "{a} is not {b}");
}

/// The number in an id such as `d12`.
fn index(id: &str) -> usize {
    id[1..].parse().unwrap()
}

fn picks(side: &Value) -> Vec<&str> {
    side["picks"].as_array().unwrap().iter().map(|pick| pick["item"].as_str().unwrap()).collect()
}

fn rows(csv: &str) -> Vec<Vec<&str>> {
    csv.lines().skip(1).map(|line| line.split(',').collect()).collect()
}

/// Fails unless `sentence` gives the mean and both ends of `saving`, to the digits that it shows.
fn assert_states(sentence: &str, saving: &Value) {
    let words = sentence.split([' ', '−']).map(|word| word.trim_end_matches([',', '.']));
    let numbers: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
    let [low, high] = [0, 1].map(|end| float(&saving["interval"][end]));
    for size in [float(&saving["mean"]), low, high].map(f64::abs) {
        assert!(
            numbers.iter().any(|said| (said - size).abs() <= 1e-3 * size),
            "{size}: {sentence}"
        );
    }
    assert_eq!(sentence.starts_with("No gain was shown"), low <= 0.0, "{sentence}");
}

#[test]
fn a_search_reports_its_saving_and_the_decisions_that_decide_makes() {
    let scratch = small_shop();
    let longer = scratch.json("search shop.toml --out longer --set data.split=[16,4,20]");
    let (evidence, sentence) =
        (&longer["evidence"], opening(&text(&scratch, "longer/report.html")));
    let mut methods = evidence["methods"].as_array().unwrap().iter();
    assert_states(
        &sentence,
        &methods.find(|own| own["name"] == evidence["against"]).unwrap()["saving"],
    );

    let result = scratch.json("search shop.toml --out run");
    let page = text(&scratch, result["report"].as_str().unwrap());
    assert!(opening(&page).starts_with("No gain was shown: 8 test decisions cannot tell"));
    let sections =
        ["decisions cost", "One decision", "Regret per instance", "is made of", "Search progress"];
    assert!(sections.map(|title| page.find(title).unwrap()).is_sorted());

    let decided = scratch.ok("decide run shop.csv");
    let decided = rows(&decided);
    let chosen = |day: usize| -> Vec<&str> {
        let taken = decided.iter().filter(|row| index(row[0]) == day && row[3] == "1");
        taken.map(|row| row[1]).collect()
    };
    let regret = |day: usize| {
        let mut prices: Vec<f64> = (0..6).map(|item| price(day, item)).collect();
        let paid: f64 = chosen(day).iter().map(|item| prices[index(item)]).sum();
        prices.sort_by(f64::total_cmp);
        paid - prices[0] - prices[1]
    };
    let (run, table) = (saved(&scratch, "run/run.json"), text(&scratch, "run/regret.csv"));
    assert!(table.starts_with("instance,model,l2\nd32,") && rows(&table).len() == 8, "{table}");
    for (position, row) in rows(&table).iter().enumerate() {
        assert_close(row[1].parse().unwrap(), regret(index(row[0])));
        assert_close(float(&run["regrets"]["points"][position]), regret(index(row[0])));
    }

    let example = &run["example"];
    let day = index(example["instance"].as_str().unwrap());
    let from_mean = |day: usize| (regret(day) - float(&result["test"]["mean"])).abs();
    assert!((32..40).all(|other| from_mean(day) <= from_mean(other) + 1e-9));
    assert_close(float(&example["regret"]), regret(day));
    let mut shown = picks(&example["model"]);
    shown.sort_unstable();
    assert_eq!(shown, chosen(day));
}

#[test]
fn a_run_says_when_it_has_no_baseline_or_no_test_data() {
    let scratch = small_shop();
    // No item comes twice, so there is no rule.
    let table = text(&scratch, "shop.csv");
    let own_names =
        |line: &str| line.replacen(",i", &format!(",{}i", &line[..line.find(',').unwrap()]), 1);
    let rows: Vec<String> = table.lines().skip(1).map(own_names).collect();
    scratch.write("shop.csv", format!("day,item,hint,size,price\n{}", rows.join("\n")));
    scratch.ok("train shop.toml --out plain");
    let sentence = opening(&text(&scratch, "plain/report.html"));
    assert!(sentence.contains("8 test decisions") && sentence.contains("no baseline"));
    for command in ["train shop.toml --all", "search shop.toml --set data.split=[0.8,0.2,0]"] {
        scratch.ok(&format!("{command} --out untested --force"));
        let page = text(&scratch, "untested/report.html");
        assert!(opening(&page).starts_with("There was no test data"), "{command}");
        assert!(page.contains("validation decisions") && !page.contains("Test regret"));
    }
}

#[test]
fn a_knapsack_is_valued_with_its_quantities() {
    let scratch =
        shop(20, 8, "kind = 'knapsack'\nweight = 'size'\nquantity = 'size'\ncapacity = 6");
    scratch.ok("train shop.toml --out run");
    let example = &saved(&scratch, "run/run.json")["example"];
    let day = index(example["instance"].as_str().unwrap());
    let size = |item: usize| (1 + item % 3) as f64;
    let value = |items: Vec<usize>| items.iter().map(|&item| size(item) * price(day, item)).sum();
    for side in [&example["model"], &example["best"]] {
        assert_close(
            float(&side["objective"]),
            value(picks(side).into_iter().map(index).collect()),
        );
    }
    let subsets =
        (0..256).map(|set| (0..8).filter(|item| set >> item & 1 == 1).collect::<Vec<_>>());
    let fitting = subsets.filter(|items| items.iter().copied().map(size).sum::<f64>() <= 6.0);
    assert_close(float(&example["best"]["objective"]), fitting.map(value).fold(0.0, f64::max));
}

#[test]
fn a_trip_keeps_its_name_and_its_order_after_a_split_by_trip() {
    let scratch = roads();
    scratch.ok("train roads.toml --out run");
    let table = text(&scratch, "run/regret.csv");
    let trips: Vec<&str> = rows(&table).iter().map(|row| row[1]).collect();
    assert_eq!(trips, ["t2", "t5", "t8", "t11"].repeat(3));

    let example = &saved(&scratch, "run/run.json")["example"];
    let trip = index(example["trip"].as_str().unwrap());
    for side in [&example["model"], &example["best"]] {
        let follow = |at: usize, arc: &str| {
            let (from, to) = arc.split_once('>').unwrap();
            assert_eq!(index(from), at);
            index(to)
        };
        assert_eq!(picks(side).into_iter().fold(2 * trip, follow), 2 * trip + 12);
    }
    assert!(text(&scratch, "run/report.html").contains("Regret per trip"));
}

#[test]
fn a_comparison_reports_paired_savings_and_what_was_skipped() {
    let scratch = shop(80, 6, "kind = 'knapsack'\nweight = 'size'\ncapacity = 4");
    let compare = |methods: &str| {
        let settings = format!("--set compare.methods={methods} --set compare.seeds=2");
        let result = scratch.json(&format!("compare shop.toml --out run --force {settings}"));
        (result, text(&scratch, "run/report.html"))
    };
    let (result, page) = compare(r#"["l2","spo-plus","neural-sort"]"#);
    let saving = &saved(&scratch, "run/comparison.json")["methods"][1]["saving"]["l2"];
    let [l2, spo] = [0, 1].map(|method| float(&result["methods"][method]["test"]["mean"]));
    assert_close(float(&saving["mean"]), l2 - spo);
    assert_states(&opening(&page), saving);
    assert!(page.contains("Paired differences") && page.contains("No result for neural-sort"));
    let table = text(&scratch, "run/regret.csv");
    assert_close(rows(&table).iter().map(|row| row[2].parse::<f64>().unwrap() / 16.0).sum(), spo);

    assert!(opening(&compare(r#"["spo-plus"]"#).1).contains("no baseline"));
    assert!(opening(&compare(r#"["l2"]"#).1).starts_with("No gain was shown"));
    assert!(opening(&compare(r#"["neural-sort"]"#).1).contains("no method gave a result"));
}

#[test]
fn names_stay_text_and_the_page_refers_to_nothing() {
    let scratch = odd_names();
    scratch.ok("search odd.toml --out search");
    scratch.ok("compare odd.toml --out compare --set compare.methods=[\"l2\"]");
    for run in ["search", "compare"] {
        let page = text(&scratch, &format!("{run}/report.html"));
        for markup in ["<script", "<img", "<link", "href", "url(", "@import", "://"] {
            assert!(!page.contains(markup), "{run} has {markup}");
        }
        assert!(page.contains("&lt;script&gt;price") && page.contains("odd&amp;amp;.csv"));
        let table = text(&scratch, &format!("{run}/regret.csv"));
        assert!(rows(&table).iter().all(|row| row[0].starts_with("'=<script>")), "{table}");
    }
    assert!(text(&scratch, "search/report.html").contains("&lt;script&gt;document.title"));
    let first = &saved(&scratch, "search/run.json")["regrets"]["first"]["instance"];
    assert!(first.as_str().unwrap().starts_with("=<script>"));
}
