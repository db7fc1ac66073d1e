//! A table without instances.

use std::fmt::Write;

use end_to_end::{number, uniform};

use crate::cases::{case, chosen, warnings};
use crate::sheet::{self, SMALL, folder, total};

pub const LIST: &str = "item = 'customer'\ntarget = 'bought'\nfeatures = ['visits', 'age']";
pub const BEST: &str = "kind = 'top-k'\nk = '10%'\nsense = 'max'";

/// The buyers come first. A quarter of all buy, and nearly all of the best tenth.
pub fn customers(rows: std::ops::Range<usize>) -> String {
    let mut text = [String::from("customer,visits,age,cost,bought\n"), String::new()];
    for row in rows {
        let [visits, age, luck] = [0, 1, 2].map(|stream| uniform(3 * row + stream));
        let buys = luck < visits.powi(3);
        writeln!(
            text[usize::from(!buys)],
            "c{row},{visits:.3},{age:.3},{},{}",
            1 + row % 3,
            if buys { "yes" } else { "no" }
        )
        .unwrap();
    }
    text.concat()
}

#[test]
fn the_test_part_is_one_list_with_intervals_over_its_rows() {
    let here = folder(&customers(0..4000), LIST, BEST);
    let evidence = &here.json("search config.toml --out run")["evidence"];
    assert_eq!((number(evidence, "/decisions"), number(evidence, "/rows")), (1.0, 800.0));
    assert!(total(evidence, "apoc") > 0.75 * 80.0 && total(evidence, "apoc") <= 80.0, "{evidence}");
    let random = evidence["methods"].as_array().unwrap().last().unwrap();
    assert!(evidence["against"] == random["name"] && random["verdict"] == "gain", "{evidence}");
    let width = number(random, "/saving/interval/1") - number(random, "/saving/interval/0");
    assert!((8.0..30.0).contains(&width), "{random}");
    assert!(sheet::text(&here, "run/report.html").contains("Best 5%"));

    for (rows, picked) in [(1, 1), (3, 1), (250, 25), (9000, 900)] {
        let unlabelled = |line: &str| format!("{}\n", line.rsplit_once(',').unwrap().0);
        here.write(
            "new.csv",
            customers(5000..5000 + rows).lines().map(unlabelled).collect::<String>(),
        );
        assert_eq!(chosen(&here.ok("decide run new.csv --strict")).len(), picked);
    }
    assert_eq!(chosen(&here.ok("decide run new.csv --set problem.k=7")).len(), 7);
    assert!(warnings(&here, "evaluate run rows.csv").contains("flatters"));
    here.write("new.csv", customers(5000..6000));
    assert_eq!(warnings(&here, "evaluate run new.csv"), "");
    here.refuses("backtest config.toml", &["a list", "apoc search"]);
}

#[test]
fn a_count_or_a_budget_is_scaled_to_the_test_part() {
    // A fifth of the rows have far more than 40 buyers, and over 20 of those cost 1.
    for (problem, best) in [
        ("kind = 'top-k'\nk = 200\nsense = 'max'", 40.0),
        ("kind = 'knapsack'\nweight = 'cost'\ncapacity = 100", 20.0),
        (
            "kind = 'selection'\nsense = 'max'\nlimits = [{ sum = 'cost', max = 100 }, { max = 50 }]",
            10.0,
        ),
    ] {
        let result =
            folder(&customers(0..2000), LIST, problem).json(&format!("train config.toml {SMALL}"));
        assert_eq!(number(&result, "/evidence/hindsight"), best, "{problem}");
    }
}

#[test]
fn init_takes_a_share() {
    let here = case("k-as-percent");
    let starter =
        here.json("init customers.csv --target bought --k 5% --sense max --yes --out config.toml");
    assert_eq!(starter["open"], serde_json::json!([]));
    assert_eq!(
        here.json("solve config.toml")["instances"][0]["decision"].as_object().unwrap().len(),
        10
    );
    here.ok(&format!("search config.toml {SMALL}"));
}

#[test]
fn init_finds_the_answer_and_the_id_and_a_limit_with_a_fraction_holds() {
    let here = folder(
        &customers(0..400),
        LIST,
        "kind = 'selection'\nsense = 'max'\namount = 'continuous'\nlimits = [{ max = 20.5 }]",
    );
    here.write("list.csv", customers(0..400).replacen("customer", "CustomerID", 1));
    here.ok("init list.csv --k 5% --sense max --yes");
    let config = crate::sheet::text(&here, "list.toml");
    assert!(
        config.contains("\ntarget = \"bought\"") && config.contains("\nitem = \"CustomerID\""),
        "{config}"
    );

    here.ok(&format!("train config.toml {SMALL} --out run"));
    let taken = crate::sheet::parse(&here.ok("decide run rows.csv"));
    assert_eq!(taken.iter().map(|row| row.number("decision")).sum::<f64>(), 20.5);
}
