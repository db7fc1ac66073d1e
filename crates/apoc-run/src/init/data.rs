//! What a table suggests for `[data]`.

use datasets::table::Table;
use datasets::{Clock, Guess, Layout, Period, Stamps};
use toml::Value;

use super::draft::Draft;
use super::starter::Finding;
use super::{limits, problem};
use crate::Result;

/// Fills in what the table suggests.
pub(super) fn guess(draft: &mut Draft, table: &Table) -> Result<()> {
    problem::guess(draft, table);
    let mut data = draft.data()?;
    data.wide |= data.items.is_some() || !data.item_columns.is_empty();
    let reserved = problem::columns(draft);
    let reserved: Vec<&str> = reserved.iter().map(String::as_str).collect();
    // A battery or a machine run needs slots of time, whatever else the rows could be.
    data.ordered |= draft.guide().is_some_and(|guide| guide.layout == Layout::Timeline);
    let Guess { mut columns, left_out, mut notes, .. } =
        Guess::new(table, data.columns()?, &reserved)?;
    // A day's one row is one order, where for other kinds it is one item of a week.
    if draft.guide().is_some_and(|guide| guide.layout == Layout::Amounts)
        && columns.period == Some(Period::Week)
    {
        (columns.period, columns.ordered) = (data.period, data.ordered);
    }
    if !columns.more_targets.is_empty() && draft.guessed.iter().any(|key| key == "data.target") {
        draft.notes.push(Finding::new(
            "data.target",
            "List each of the load, the generation and the two prices that is not known beforehand",
        ));
    }
    let ends = ["problem.from", "problem.to"].iter().filter_map(|key| draft.text(key));
    columns.identify_items(table, &ends.collect::<Vec<_>>());
    notes.retain(|note| note.0 != "data.item" || columns.item.is_none());
    let is_open = |note: &(String, String)| draft.get(&note.0).is_none();
    let notes: Vec<_> = notes.into_iter().filter(is_open).collect();
    draft.notes.extend(notes.into_iter().map(|(key, text)| Finding::new(key, text)));
    let named = |name: String| Some(name).filter(|name| !name.is_empty());
    let several = |parts: Vec<String>| Some(parts).filter(|parts| !parts.is_empty());
    draft.propose("data.instance", several(columns.instance_parts));
    draft.propose("data.instance", named(columns.instance));
    draft.propose("data.period", value(columns.period));
    draft.propose("data.item", several(columns.item_parts));
    draft.propose("data.item", columns.item);
    draft.propose("data.target", named(columns.target));
    draft.propose("data.series", columns.series);
    draft.propose("data.duplicates", value(columns.duplicates));
    let Clock { zone, written_in, day_start, stamps, slot, .. } = columns.clock;
    draft.propose("data.zone", value(zone));
    draft.propose("data.written_in", value(written_in));
    draft.propose("data.day_start", value(day_start));
    draft.propose("data.stamps", value(Some(stamps).filter(|&stamps| stamps != Stamps::default())));
    draft.propose("data.slot", value(slot));
    draft.propose("data.categories", Some(columns.categories).filter(|names| !names.is_empty()));
    draft.propose("data.ordered", columns.ordered.then_some(true));
    draft.propose("data.split", columns.ignored.first().cloned());
    draft.propose("data.available", columns.available);
    draft.propose("data.unavailable", columns.unavailable);
    if let Some(wide) = columns.wide {
        draft.propose("data.wide", Some(true));
        draft.propose(
            "data.item_columns",
            Some(wide.item_columns).filter(|names| !names.is_empty()),
        );
    }
    if draft.get("data.features").is_some() {
        return Ok(());
    }
    let mut features = columns.features.unwrap_or_default();
    // An item's weight is known beforehand, and often says much about its value.
    features.extend(draft.text("problem.weight").map(String::from));
    let mut limited = limits::features(draft, table);
    limited.retain(|name| features.iter().all(|feature| feature != name));
    features.extend(limited.into_iter().map(String::from));
    draft.left_out = left_out.into_iter().map(|(name, why)| Finding::new(name, why)).collect();
    for name in &draft.exclude {
        let name = table.column(name).map_or(name.as_str(), |column| column.name());
        if let Some(at) = features.iter().position(|feature| feature == name) {
            draft.left_out.push(Finding::new(features.remove(at), "it is known only afterwards"));
        }
    }
    draft.propose("data.features", Some(features));
    Ok(())
}

fn value(setting: Option<impl serde::Serialize>) -> Option<Value> {
    Value::try_from(setting?).ok()
}
