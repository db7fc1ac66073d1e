use toml::{Table, Value};

use crate::{Error, Result};

/// Applies one `section.key=value`. The value is TOML, or else plain text.
pub(super) fn apply(config: &mut Table, setting: &str) -> Result<()> {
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
    table.insert(key.into(), value(text.trim()));
    Ok(())
}

fn value(text: &str) -> Value {
    match (text.parse::<Value>(), text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))) {
        (Ok(value), _) if !value.is_datetime() => value,
        // A shell takes the quotes out of ["a","b"].
        (_, Some(list)) => Value::Array(list.split(',').map(|entry| value(entry.trim())).collect()),
        _ => text.into(),
    }
}
