//! From a table to scenarios, splits and inputs.

mod damage;
mod delay;
mod encoding;
mod features;
mod gaps;
mod guess;
mod history;
mod holidays;
mod lags;
mod layouts;
#[cfg(feature = "npz")]
mod npz;
mod order;
mod periods;
mod split;
mod trips;
mod wide;

use std::fmt::{Debug, Display};

use datasets::table::{Format, Table};
use datasets::{
    Columns, Instance, Labelled, Loader, ProblemSpec, Scenario, Schema, Split, Splits, TopKSpec,
};
use pto_solvers::Sense;

fn table(text: &str) -> Table {
    Table::from_bytes("t.csv", text.as_bytes(), &Format::default()).unwrap()
}

/// `header`, and a line for each of `rows`.
fn lines<T>(header: &str, rows: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    rows.into_iter().fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

fn columns() -> Columns {
    let mut columns = Columns::new("day", "price");
    columns.item = Some("item".into());
    columns
}

fn cheapest(k: usize) -> ProblemSpec {
    ProblemSpec::TopK(TopKSpec::new(k, Sense::Min))
}

fn fitted(table: &Table, columns: Columns, problem: ProblemSpec) -> datasets::Result<Schema> {
    Ok(Loader::new(columns, problem).solve(table)?.0)
}

fn solved(text: &str, columns: Columns) -> datasets::Result<Labelled> {
    Ok(Loader::new(columns, cheapest(1)).solve(&table(text))?.1)
}

fn divided(text: &str, columns: Columns, split: &Split) -> datasets::Result<Splits> {
    Ok(Loader::new(columns, cheapest(1)).load(&table(text), split)?.splits)
}

/// The schema for choosing the cheapest item, as it comes back from a model file.
fn schema(text: &str, columns: Columns) -> Schema {
    saved(&fitted(&table(text), columns, cheapest(1)).unwrap())
}

fn saved(schema: &Schema) -> Schema {
    serde_json::from_str(&serde_json::to_string(schema).unwrap()).unwrap()
}

fn scenarios(text: &str, columns: Columns) -> Vec<Scenario> {
    schema(text, columns).scenarios(&table(text)).unwrap().scenarios
}

fn ids(scenarios: &[Scenario]) -> Vec<&str> {
    scenarios.iter().map(|scenario| scenario.instance.id()).collect()
}

fn items(instance: &Instance) -> Vec<&str> {
    instance.items().iter().map(|item| &**item).collect()
}

/// All that training sees of `scenarios`.
fn meaning(scenarios: &[Scenario]) -> Vec<String> {
    let each = |Scenario { instance, truth, .. }: &Scenario| {
        format!("{:?}", (instance.id(), instance.items(), instance.features(), truth.costs()))
    };
    scenarios.iter().map(each).collect()
}

#[track_caller]
fn refused<T: Debug>(result: Result<T, impl Display>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}
