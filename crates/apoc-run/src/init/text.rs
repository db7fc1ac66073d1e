//! The draft as a commented file.

use std::path::PathBuf;

use datasets::table::Table;
use datasets::{Layout, ProblemSpec};
use toml::Value;

use super::draft::Draft;
use super::starter::{Finding, Starter};
use super::{limits, problem};

/// Each with an example for when it is not set, and its meaning.
const DATA_KEYS: &[(&str, &str, &str)] = &[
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
    ("data.target", "\"price\"", "The column of the cost, value or demand, known only afterwards"),
    ("data.duplicates", "", "How an item's repeated rows are merged: sum, mean, first or last"),
    (
        "data.missing_rows",
        "",
        "What a missing row means: unavailable, zero (its target is 0) or previous (the last row holds)",
    ),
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
    (
        "data.holidays",
        "\"Germany\"",
        "With dates: the country whose public holidays become features",
    ),
    ("data.history", "true", "Lets the search build features from each item's past"),
    (
        "data.forecasts",
        "[\"vendor\"]",
        "Columns of forecasts that you already have, to score beside the model",
    ),
    (
        "data.decisions",
        "[\"ordered\"]",
        "Columns of decisions that were really taken, to score beside the model",
    ),
    ("data.delay", "1", "With lags or history: how many instances old the newest known target is"),
];
/// A longer list gets a line per entry.
const LONGEST_LINE: usize = 100;

/// The keys that the draft's file explains, in its order, each with its example and its meaning.
fn explained(draft: &Draft) -> impl Iterator<Item = (String, &'static str, String)> {
    let data =
        DATA_KEYS.iter().map(|&(key, example, meaning)| (key.into(), example, meaning.into()));
    let mut kinds = ProblemSpec::names();
    let last = kinds.pop().unwrap_or_default();
    let kind = ("problem.kind".into(), "", format!("The decision: {} or {last}", kinds.join(", ")));
    let keys = draft.keys().iter().map(|key| (problem::path(key), key.example, key.meaning.into()));
    data.chain([kind]).chain(keys)
}

pub(super) fn meaning(draft: &Draft, key: &str) -> String {
    explained(draft).find(|known| known.0 == key).map(|known| known.2).unwrap_or_default()
}

/// The keys that this draft cannot do without.
pub(super) fn needs(draft: &Draft) -> Vec<String> {
    let mut keys = vec!["data.target", "data.instance", "problem.kind"];
    // Where no column can tell instances apart, items are chosen from one list.
    let is_list = draft.get("data.instance").is_none()
        && draft.guide().is_some_and(|guide| guide.layout == Layout::Items);
    if is_list || draft.get("data.wide").and_then(Value::as_bool) == Some(true) {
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
        let mut given = rest.remove(section).and_then(|given| given.try_into::<toml::Table>().ok());
        let given = given.get_or_insert_default();
        for (key, example, meaning) in explained(draft) {
            let key = key.as_str();
            let Some(name) = key.strip_prefix(&format!("{section}.")) else { continue };
            let notes: String = draft.notes_on(key).map(|note| format!("# {note}.\n")).collect();
            match given.remove(name) {
                Some(value) => text += &entry(draft, key, name, &value, &notes),
                None if open.iter().any(|open| open == key) => {
                    let example = match key {
                        "problem.limits" => &limits::example(draft, table),
                        _ => example,
                    };
                    text +=
                        &format!("# TO DO, not guessed. {meaning}.\n{notes}# {name} = {example}\n");
                }
                None if example.is_empty() && notes.is_empty() || is_superseded(draft, name) => {}
                None => {
                    let example = if example.is_empty() { "\"\"" } else { example };
                    text += &format!("# Optional. {meaning}.\n{notes}# {name} = {example}\n");
                }
            }
        }
        given.iter().for_each(|(name, value)| text += &format!("{name} = {value}\n"));
    }
    if !rest.is_empty() {
        text += &format!("\n{rest}");
    }
    let guessed = explained(draft).map(|known| known.0).filter(|key| draft.guessed.contains(key));
    Starter {
        config,
        text,
        guessed: guessed
            .filter_map(|key| Some(Finding::new(&key, draft.get(&key)?.to_string())))
            .collect(),
        open: open.iter().map(|key| Finding::new(key, meaning(draft, key))).collect(),
        left_out: draft.left_out.clone(),
        notes: draft.notes.clone(),
        confirmed: draft.confirmed,
    }
}

/// Whether the problem's key `name` would be needed, but for another that the draft has.
fn is_superseded(draft: &Draft, name: &str) -> bool {
    draft.keys().iter().any(|key| key.name == name && (key.is_needed)(&|_| false))
}

fn entry(draft: &Draft, key: &str, name: &str, value: &Value, notes: &str) -> String {
    let mark = match key {
        "data.features" if draft.confirmed => "",
        "data.features" => "TO DO, not confirmed. ",
        _ if draft.guessed.iter().any(|guessed| guessed == key) => "Guessed. ",
        _ => "",
    };
    let mut text = format!("# {mark}{}.\n{notes}", meaning(draft, key));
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
