//! Nothing that is known only afterwards reaches a decision, or the evidence for it.

use end_to_end::{Scratch, uniform};

use super::{hours, market};
use crate::cases::{case, warnings, warns};

#[test]
fn no_constraint_reads_the_target_or_an_outcome() {
    let here = case("target-as-constraint");
    here.refuses("search outcome.toml", &["`demand` is in data.outcomes"]);
    here.refuses("search config.toml", &["`demand` is the target"]);
    for key in
        ["problem.quantity=demand", "problem.capacity={column='Demand'}", "data.available=demand"]
    {
        let args = format!("solve config.toml --set problem.weight=margin --set {key}");
        here.refuses(&args, &["is the target, so it is not known"]);
    }
}

#[test]
fn the_default_features_leave_out_what_init_would() {
    let here = market(0);
    here.write("hours.csv", hours(0..60).replacen("load", "actual_load", 1));
    let train = "train config.toml --out run --force --set loss.kind=l2 --set data.features";
    warns(&here, &format!("{train}="), &["`actual_load` is left out", "only afterwards"]);
    let [by_default, without] = ["=", "=[time,wind,moon,vendor]"]
        .map(|list| here.json(&format!("{train}{list}"))["test"].take());
    assert_eq!(by_default, without);
    assert_eq!(warnings(&here, &format!("{train}=[actual_load]")), "");
}

#[test]
fn customers_that_share_a_row_number_make_no_rule() {
    let here = Scratch::default();
    let row = |at: usize| {
        let score = uniform(at + 1);
        format!("{},C{at},{score:.3},{}\n", at / 20, u8::from(uniform(at + 5000) < score))
    };
    here.write(
        "d.csv",
        format!("batch,customer,score,bought\n{}", (0..1200).map(row).collect::<String>()),
    );
    let data =
        "[data]\npath = 'd.csv'\ninstance = 'batch'\ntarget = 'bought'\nfeatures = ['score']\n";
    here.write("c.toml", format!("{data}[problem]\nkind = 'top-k'\nk = 2\nsense = 'max'\n"));
    let has_rule = |keys: &str| {
        let result =
            here.json(&format!("train c.toml --out run --force --set train.epochs=2 {keys}"));
        result["evidence"]["methods"]
            .as_array()
            .unwrap()
            .iter()
            .any(|method| method["kind"] == "rule")
    };
    assert!(has_rule("--set data.ordered=true") && !has_rule(""));

    // A list that is no longer than a batch needs no batch column.
    let list =
        |count| (0..count).map(|at| format!("N{at},{:.3}\n", uniform(at + 1))).collect::<String>();
    here.write("new.csv", format!("customer,score\n{}", list(20)));
    warns(&here, "decide run new.csv", &["one decision"]);
    here.write("new.csv", format!("customer,score\n{}", list(40)));
    here.refuses("decide run new.csv", &["\"batch\""]);
}

#[test]
fn a_recipe_is_reused_only_for_the_task_that_it_was_tested_on() {
    let here = case("silent-recipe-change");
    let task = "--set problem.k=2 --set problem.sense=max";
    let searched = here.json(&format!("search config.toml --out b --set train.epochs=2 {task}"));
    assert!(searched["parts"][0].is_object(), "train.epochs leaves the race on: {searched}");
    let again = "train config.toml --all --set train.epochs=2 --set loss.from=b";
    here.refuses(again, &["problem.k was 2", "problem.sense was max and is now min"]);
    here.refuses(
        &format!("{again} {task} --set data.features=[wind]"),
        &["data.features was unset"],
    );
    here.write("longer.csv", here.read("history.csv"));
    here.ok(&format!("{again} {task} --set data.path=longer.csv --set data.split=[0.8,0.2,0]"));
    here.write("loss.json", here.read("b/loss.json"));
    here.ok(&format!("{again} --set loss.from=loss.json"));
}
