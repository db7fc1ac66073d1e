//! What a table's columns suggest about the decision. They never say how many, or which way is best.

use datasets::table::Table;
use toml::Value;

use super::draft::Draft;
use super::limits;

/// Each kind with the keys that it needs, and the optional ones that the file explains.
const KINDS: &[(&str, &[&str], &[&str])] = &[
    ("top-k", &["k", "sense"], &[]),
    ("knapsack", &["weight", "capacity"], &[]),
    ("selection", &["limits", "sense"], &["amount", "most"]),
    ("shortest-path", &["from", "to", "source", "destination"], &[]),
    ("schedule", &["length", "sense"], &["min_run", "max_runs", "start_cost"]),
    ("storage", &["capacity", "power"], &["efficiency", "wear_cost", "start", "end"]),
    ("linear-program", &["file"], &["variables"]),
];
const ENDS: [[&str; 2]; 4] =
    [["from", "to"], ["from_node", "to_node"], ["tail", "head"], ["start_node", "end_node"]];
/// The keys that name a column outright.
const COLUMN_KEYS: [&str; 4] = ["weight", "quantity", "from", "to"];

pub(super) fn guess(draft: &mut Draft, table: &Table) {
    let find = |name: &str| table.column(name).ok().map(|column| column.name());
    let per_instance = |names: &[&str]| names.iter().copied().find_map(find).map(by_column);
    let ends = ENDS.iter().find_map(|[from, to]| find(from).zip(find(to)));
    let is_given = |key: &&&str| draft.get(&format!("problem.{key}")).is_some();
    let given = KINDS.iter().map(|own| (own.0, own.1.iter().chain(own.2).filter(is_given).count()));
    // The first of the kinds that have most of the given keys.
    let kind = match given.rev().filter(|own| own.1 > 0).max_by_key(|own| own.1) {
        _ if is_given(&&"limits") || is_given(&&"k") && is_given(&&"capacity") => "selection",
        Some((kind, _)) => kind,
        None if ends.is_some() => "shortest-path",
        None if find("weight").is_some() => "knapsack",
        None => "top-k",
    };
    draft.propose("problem.kind", Some(kind));
    match draft.text("problem.kind") {
        Some("top-k") => draft.propose("problem.k", per_instance(&["k"])),
        Some("knapsack") => {
            let is_free = |name: &&str| Some(*name) != draft.text("data.target");
            let weight = ["weight", "size", "cost"].into_iter().filter_map(find).find(is_free);
            draft.propose("problem.weight", weight);
            draft.propose("problem.capacity", per_instance(&["capacity", "budget"]));
        }
        Some("selection") => limits::absorb(draft),
        Some("linear-program") => draft.propose("problem.absent", Some("zero")),
        Some("shortest-path") => {
            draft.propose("problem.from", ends.map(|ends| ends.0));
            draft.propose("problem.to", ends.map(|ends| ends.1));
            if draft.get("problem.trips").is_none() {
                draft.propose("problem.source", per_instance(&["source", "origin"]));
                draft.propose("problem.destination", per_instance(&["destination"]));
            }
        }
        _ => {}
    }
}

/// `{ column = "name" }`
pub(super) fn by_column(name: &str) -> Value {
    toml::Table::from_iter([("column".into(), name.into())]).into()
}

/// The columns that `[problem]` names so far.
pub(super) fn columns(draft: &Draft) -> Vec<String> {
    let keys = draft.config.get("problem").and_then(Value::as_table).into_iter().flatten();
    let column = |(key, value): (&String, &Value)| {
        let named =
            if COLUMN_KEYS.contains(&key.as_str()) { value } else { value.get("column")? };
        named.as_str().map(String::from)
    };
    keys.filter_map(column).chain(limits::columns(draft).map(String::from)).collect()
}

/// The keys that the draft's kind of problem cannot do without.
pub(super) fn needs(draft: &Draft) -> Vec<String> {
    let kind = KINDS.iter().find(|kind| Some(kind.0) == draft.text("problem.kind"));
    let has_trips = draft.get("problem.trips").is_some();
    let needed = |key: &&&str| !(has_trips && ["source", "destination"].contains(key));
    // Timestamps are no variables' names.
    let is_unnamed = draft.text("problem.kind") == Some("linear-program")
        && draft.get("data.period").is_some()
        && draft.get("data.item").is_none();
    let keys = kind.iter().flat_map(|kind| kind.1).filter(needed);
    keys.chain(is_unnamed.then_some(&"variables")).map(|key| format!("problem.{key}")).collect()
}

/// Whether the draft's kind of problem may have `key`, and the file should say so.
pub(super) fn offers(draft: &Draft, key: &str) -> bool {
    KINDS.iter().any(|kind| Some(kind.0) == draft.text("problem.kind") && kind.2.contains(&key))
}

/// The kinds that `init` can ask about.
pub(super) fn kinds() -> Vec<&'static str> {
    KINDS.iter().map(|kind| kind.0).collect()
}
