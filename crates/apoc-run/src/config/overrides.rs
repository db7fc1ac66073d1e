use datasets::Schema;
use datasets::table::Format;
use toml::{Table, Value};

use super::explain;
use crate::{Error, Result};

const PROBLEM: &str = "problem.";

/// Applies one `section.key=value`. The value is TOML, or else plain text; none removes the key.
pub(crate) fn apply(config: &mut Table, setting: &str) -> Result<()> {
    let malformed = || {
        Error::Input(format!(
            "--set {setting}: write it as section.key=value, like train.epochs=50"
        ))
    };
    let (path, text) = setting.split_once('=').ok_or_else(malformed)?;
    let (sections, key) = path.trim().rsplit_once('.').ok_or_else(malformed)?;
    let mut table = config;
    for section in sections.split('.') {
        let entry = table.entry(section).or_insert_with(|| Table::new().into());
        if !entry.is_table() {
            *entry = Table::new().into();
        }
        table = entry.as_table_mut().ok_or_else(malformed)?;
    }
    // A loss is either named or taken from a run, so setting one way withdraws the other.
    if sections == "loss"
        && (key == "from"
            || key == "kind" && table.get("kind").and_then(Value::as_str) != Some(text))
    {
        table.clear();
    }
    put(table, key, text);
    Ok(())
}

/// Applies those of `settings` that concern the problem to a saved model's `schema`.
pub(crate) fn set_problem(schema: &mut Schema, settings: &[String]) -> Result<()> {
    for setting in settings {
        let Some((key, text)) = setting.strip_prefix(PROBLEM).and_then(|rest| rest.split_once('='))
        else {
            continue;
        };
        let value = (!text.is_empty()).then(|| serde_json::json!(value(text.trim())));
        schema
            .set_problem(key.trim(), value)
            .map_err(|cause| Error::Input(format!("--set {setting}: {cause}")))?;
    }
    Ok(())
}

/// A model's `format` after each of `settings`, which may concern only that and the problem.
pub(crate) fn format_with(format: &Format, settings: &[String]) -> Result<Format> {
    let mut format = format.clone();
    for setting in
        settings.iter().filter(|setting| !(setting.starts_with(PROBLEM) && setting.contains('=')))
    {
        let refuse = |cause: String| Error::Input(format!("--set {setting}: {cause}"));
        let Some((key, text)) =
            setting.strip_prefix("data.format.").and_then(|s| s.split_once('='))
        else {
            return Err(refuse(
                "a saved model takes only problem.KEY=VALUE and data.format.KEY=VALUE; train again to change the rest"
                    .into(),
            ));
        };
        let mut table = Table::try_from(&format).unwrap_or_default();
        put(&mut table, key.trim(), text);
        format = table.try_into().map_err(|error| refuse(explain(&error)))?;
    }
    Ok(format)
}

fn put(table: &mut Table, key: &str, text: &str) {
    match text {
        "" => table.remove(key),
        _ => table.insert(key.into(), value(text.trim())),
    };
}

fn value(text: &str) -> Value {
    match (text.parse::<Value>(), text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))) {
        (Ok(value), _) if !value.is_datetime() => value,
        // A shell takes the quotes out of ["a","b"].
        (_, Some(list)) => Value::Array(list.split(',').map(|entry| value(entry.trim())).collect()),
        _ => text.into(),
    }
}
