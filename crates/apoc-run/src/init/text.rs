//! The draft as a commented file.

use std::path::PathBuf;

use datasets::table::Table;
use toml::Value;

use super::draft::Draft;
use super::starter::{Finding, Starter};
use super::{limits, problem};

/// The keys that the file explains, in its order, each with an example for when it is not set.
const KEYS: &[(&str, &str, &str)] = &[
    ("data.path", "", "The table, relative to this file"),
    ("data.wide", "", "Each row is a whole instance, and * in a name stands for the item"),
    ("data.where", "", "Only the rows with these values are read"),
    ("data.instance", "\"day\"", "The column whose value is the same in all rows of one decision"),
    ("data.period", "", "Each day, week or month of those timestamps is one decision"),
    ("data.zone", "", "The clock that days are cut on, such as \"Europe/Berlin\""),
    ("data.written_in", "", "The offset of the times, which are converted to that clock"),
    ("data.day_start", "", "The time at which a day begins"),
    ("data.stamps", "", "Which end of its slot a time names: start or end"),
    ("data.slot", "", "Every row is brought to this step"),
    ("data.series", "", "Each value of this column is decided apart"),
    ("data.item", "\"slot\"", "The column that names the things to choose among"),
    ("data.target", "\"price\"", "The column of the cost or value, known only afterwards"),
    ("data.duplicates", "", "How an item's repeated rows are merged: sum, mean, first or last"),
    ("data.item_columns", "", "More patterns with a column for each item"),
    ("data.available", "", "The column that says which items can be chosen each time"),
    ("data.unavailable", "", "The column that says which items cannot be chosen each time"),
    ("data.ordered", "true", "Whether the items form a sequence, such as time slots"),
    (
        "data.split",
        "[0.7, 0.1, 0.2]",
        "Train, validation and test: shares, oldest first, or two dates, or a column",
    ),
    ("data.features", "", "What to predict from. Each must be known when the decision is made"),
    ("data.categories", "", "The columns whose numbers are codes"),
    (
        "data.lags",
        "[1, 7]",
        "Each item's own targets from this many instances earlier, as features",
    ),
    ("data.history", "true", "Lets the search build features from each item's past"),
    (
        "data.forecasts",
        "[\"vendor\"]",
        "Columns of forecasts that you already have, to score beside the model",
    ),
    ("data.delay", "1", "With lags or history: how many instances old the newest known target is"),
    (
        "problem.kind",
        "",
        "The decision: top-k, knapsack, selection, shortest-path, schedule, storage or linear-program",
    ),
    ("problem.k", "4", "How many items to choose each time"),
    ("problem.sense", "\"min\"", "Whether small or large targets are better: min or max"),
    (
        "problem.limits",
        "",
        "What a choice must meet: counts and sums, of all items, per group or of some",
    ),
    ("problem.amount", "\"continuous\"", "Whether items may be taken in part"),
    ("problem.most", "3", "The most of one item, if not 1"),
    ("problem.weight", "\"weight\"", "The column of what each item takes of the budget"),
    (
        "problem.capacity",
        "100",
        "The most that the chosen items may weigh together, or that the store holds",
    ),
    ("problem.power", "25", "The most energy that the store buys or sells in an hour"),
    ("problem.efficiency", "0.9", "The share of what is bought that can be sold again"),
    ("problem.wear_cost", "2", "The cost of each unit sold"),
    ("problem.start", "0", "The store's level before the first slot"),
    ("problem.end", "0", "Its least level after the last slot, if not the same"),
    ("problem.length", "\"3h\"", "How long to run in all: a count of slots, or a time"),
    ("problem.min_run", "\"1h\"", "The shortest unbroken run"),
    ("problem.max_runs", "1", "The most runs. With 1, it runs in one piece"),
    ("problem.start_cost", "0", "The cost of starting a run"),
    ("problem.from", "\"from\"", "The column of the node where each arc starts"),
    ("problem.to", "\"to\"", "The column of the node where each arc ends"),
    ("problem.source", "\"A\"", "The node where the route starts"),
    ("problem.destination", "\"B\"", "The node where the route ends"),
    ("problem.file", "\"model.lp\"", "The LP or MPS file, whose variables are the items"),
    (
        "problem.variables",
        "\"net_{}\"",
        "The variable that a target prices; {} is the item, or its slot from 0",
    ),
    (
        "problem.absent",
        "",
        "With \"zero\", a variable whose row is missing is held at 0; with \"keep\" it has the file's coefficient",
    ),
];
/// A longer list gets a line per entry.
const LONGEST_LINE: usize = 100;

pub(super) fn meaning(key: &str) -> &'static str {
    KEYS.iter().find(|known| known.0 == key).map_or("", |known| known.2)
}

/// The keys that this draft cannot do without.
pub(super) fn needs(draft: &Draft) -> Vec<String> {
    let mut keys = vec!["data.target", "data.instance", "problem.kind"];
    if draft.get("data.wide").and_then(Value::as_bool) == Some(true) {
        keys.remove(1);
    }
    keys.into_iter().map(String::from).chain(problem::needs(draft)).collect()
}

pub(super) fn starter(draft: &Draft, table: &Table, config: Option<PathBuf>) -> Starter {
    let mut open = needs(draft);
    open.retain(|key| draft.get(key).is_none());
    let mut text = String::from(
        "# Written by `apoc init`. Check each guess, then run `apoc search` on this file.\n",
    );
    let mut rest = draft.config.clone();
    for section in ["data", "problem"] {
        text += &format!("\n[{section}]\n");
        let mut own = rest.remove(section).and_then(|own| own.try_into::<toml::Table>().ok());
        let own = own.get_or_insert_default();
        for &(key, example, meaning) in KEYS {
            let Some(name) = key.strip_prefix(&format!("{section}.")) else { continue };
            let notes: String = draft.notes_on(key).map(|note| format!("# {note}.\n")).collect();
            match own.remove(name) {
                Some(value) => text += &entry(draft, key, name, &value, &notes),
                None if open.iter().any(|open| open == key) => {
                    let example = match key {
                        "problem.limits" => &limits::example(draft, table),
                        _ => example,
                    };
                    text +=
                        &format!("# TO DO, not guessed. {meaning}.\n{notes}# {name} = {example}\n");
                }
                None if section == "data" && !(example.is_empty() && notes.is_empty())
                    || problem::offers(draft, name) =>
                {
                    let example = if example.is_empty() { "\"\"" } else { example };
                    text += &format!("# Optional. {meaning}.\n{notes}# {name} = {example}\n");
                }
                None => {}
            }
        }
        own.iter().for_each(|(name, value)| text += &format!("{name} = {value}\n"));
    }
    if !rest.is_empty() {
        text += &format!("\n{rest}");
    }
    let guess = |known: &(&str, &str, &str)| {
        let value =
            draft.get(known.0).filter(|_| draft.guessed.iter().any(|key| key == known.0))?;
        Some(Finding::new(known.0, value.to_string()))
    };
    Starter {
        config,
        text,
        guessed: KEYS.iter().filter_map(guess).collect(),
        open: open.iter().map(|key| Finding::new(key, meaning(key))).collect(),
        left_out: draft.left_out.clone(),
        notes: draft.notes.clone(),
        confirmed: draft.confirmed,
    }
}

fn entry(draft: &Draft, key: &str, name: &str, value: &Value, notes: &str) -> String {
    let mark = match key {
        "data.features" if draft.confirmed => "",
        "data.features" => "TO DO, not confirmed. ",
        _ if draft.guessed.iter().any(|guessed| guessed == key) => "Guessed. ",
        _ => "",
    };
    let mut text = format!("# {mark}{}.\n{notes}", meaning(key));
    for Finding { name, text: why } in draft.left_out.iter().filter(|_| key == "data.features") {
        // Debug quoting keeps a line break in a name from ending the comment.
        text += &format!("# {name:?} is left out: {why}.\n");
    }
    let line = format!("{name} = {value}\n");
    match value.as_array().filter(|_| line.len() > LONGEST_LINE) {
        Some(entries) => {
            let lines: String = entries.iter().map(|entry| format!("    {entry},\n")).collect();
            text + &format!("{name} = [\n{lines}]\n")
        }
        None => text + &line,
    }
}
