//! The draft's `[problem]`, by the guide of its kind.

use datasets::table::Table;
use datasets::{Clues, Form, Guide, Key, ProblemSpec};
use toml::Value;

use super::draft::Draft;
use super::limits;

pub(super) fn guess(draft: &mut Draft, table: &Table) {
    draft.propose("problem.kind", likeliest(draft, table).map(|guide| guide.name));
    let Some(guide) = draft.guide() else { return };
    if takes_limits(guide) {
        limits::absorb(draft);
    }
    let (target, is_set) = (draft.text("data.target"), &|key: &str| draft.get(key).is_some());
    let text = &|key: &str| draft.text(key).map(String::from);
    for (name, value) in (guide.guess)(&Clues { table, target, is_set, text }) {
        let key = if name.contains('.') { name.into() } else { format!("problem.{name}") };
        draft.propose(&key, value.and_then(|json| Value::try_from(json).ok()));
    }
}

/// The first of the kinds that have most of the given keys, or else the last that suits `table`.
fn likeliest(draft: &Draft, table: &Table) -> Option<&'static Guide> {
    let guides = || {
        ProblemSpec::GUIDES
            .iter()
            .filter(|guide| takes_limits(guide) || !limits::are_implied(draft))
    };
    let is_given = |key: &&Key| !key.example.is_empty() && draft.get(&path(key)).is_some();
    let given = |guide: &&Guide| guide.keys.iter().filter(is_given).count();
    let by_keys = guides().rev().max_by_key(given).filter(|guide| given(guide) > 0);
    by_keys.or_else(|| guides().rfind(|guide| (guide.suits)(table))).or(guides().next())
}

fn takes_limits(guide: &Guide) -> bool {
    guide.keys.iter().any(|key| key.form == Form::Limits)
}

/// The name of `key` with its section.
pub(super) fn path(key: &Key) -> String {
    format!("problem.{}", key.name)
}

/// The columns that `[problem]` names so far.
pub(super) fn columns(draft: &Draft) -> Vec<String> {
    let values = draft.config.get("problem").and_then(Value::as_table).into_iter().flatten();
    let column = |(name, value): (&String, &Value)| {
        let is_column = draft.keys().iter().any(|key| key.name == name && key.form == Form::Column);
        if is_column { value } else { value.get("column")? }.as_str().map(String::from)
    };
    values.filter_map(column).chain(limits::columns(draft).map(String::from)).collect()
}

/// The keys that the draft's kind of problem cannot do without.
pub(super) fn needs(draft: &Draft) -> impl Iterator<Item = String> {
    draft.keys().iter().filter(|key| (key.is_needed)(&|other| draft.get(other).is_some())).map(path)
}
