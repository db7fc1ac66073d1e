//! A selection's limits: as flags and answers give them, and as the columns suggest them.

use datasets::table::{Column, Kind, Table};
use toml::Value;

use super::draft::Draft;

const KEY: &str = "problem.limits";
const BOUNDS: [&str; 3] = ["min", "max", "exactly"];
/// Columns that a limit is often about, if they are numbers or labels.
const BUDGETS: [&str; 7] = ["salary", "price", "cost", "weight", "size", "volume", "value"];
const GROUPS: [&str; 6] = ["club", "team", "sector", "supplier", "worker", "depot"];
const ROLES: [&str; 5] = ["position", "role", "category", "type", "kind"];
/// With more values than this, a column of labels makes a poor feature.
const FEW_LABELS: usize = 100;

/// One limit, from such text as `sum=price,max=83` or `where.position=DEF,min=3`.
pub(super) fn parse(text: &str) -> Result<Value, String> {
    let (mut limit, mut filter) = (toml::Table::new(), toml::Table::new());
    for part in text.split(',') {
        let (key, value) = part.split_once('=').unwrap_or((part, ""));
        let (key, value) = (key.trim(), value.trim().trim_matches(['"', '\'']));
        let number =
            value.parse().ok().filter(|parsed: &Value| parsed.is_integer() || parsed.is_float());
        let value = match (key, key.strip_prefix("where.")) {
            (_, Some(column)) if !value.is_empty() => {
                let values = filter.entry(column).or_insert(Value::Array(Vec::new()));
                values.as_array_mut().into_iter().for_each(|all| all.push(value.into()));
                continue;
            }
            ("sum" | "per", _) if !value.is_empty() => value.into(),
            _ if BOUNDS.contains(&key) && !value.is_empty() => {
                number.unwrap_or_else(|| by_column(value))
            }
            _ => {
                return Err(format!(
                    "`{part}` is no part of a limit; write one like exactly=11 or sum=price,max=83 \
                     or per=club,max=3 or where.position=DEF,min=3"
                ));
            }
        };
        if limit.insert(key.into(), value).is_some() {
            return Err(format!("`{key}` is given twice; give each limit apart"));
        }
    }
    limit.extend((!filter.is_empty()).then(|| entry("where", filter)));
    Ok(limit.into())
}

/// `{ column = "name" }`
pub(super) fn by_column(name: &str) -> Value {
    toml::Table::from_iter([entry("column", name)]).into()
}

fn entry(key: &str, value: impl Into<Value>) -> (String, Value) {
    (key.into(), value.into())
}

/// Adds `limits` to those that the draft has.
pub(super) fn add(draft: &mut Draft, limits: impl IntoIterator<Item = Value>) {
    let all: Vec<Value> = stated(draft).cloned().chain(limits).collect();
    if !all.is_empty() {
        draft.set(KEY, all);
    }
}

fn stated(draft: &Draft) -> impl Iterator<Item = &Value> {
    draft.get(KEY).and_then(Value::as_array).into_iter().flatten()
}

/// Whether the draft has limits, or a count and a budget, which only limits can state together.
pub(super) fn are_implied(draft: &Draft) -> bool {
    let is_set = |key| draft.get(key).is_some();
    is_set(KEY) || is_set("problem.k") && is_set("problem.capacity")
}

/// Restates top-k's and a knapsack's keys as limits.
pub(super) fn absorb(draft: &mut Draft) {
    let Some(Value::Table(problem)) = draft.config.get_mut("problem") else { return };
    let mut limit = |keys: &[(&str, &str)]| {
        let taken = keys.iter().filter_map(|&(from, to)| Some(entry(to, problem.remove(from)?)));
        Some(toml::Table::from_iter(taken)).filter(|limit| !limit.is_empty()).map(Value::from)
    };
    let limits = [limit(&[("k", "exactly")]), limit(&[("weight", "sum"), ("capacity", "max")])];
    add(draft, limits.into_iter().flatten());
}

/// The columns that the limits read to tell items apart.
fn item_columns(draft: &Draft) -> impl Iterator<Item = &str> {
    stated(draft).flat_map(|limit| {
        let filter = limit.get("where").and_then(Value::as_table).into_iter().flatten();
        let named = ["sum", "per"].into_iter().filter_map(|key| limit.get(key)?.as_str());
        named.chain(filter.map(|condition| condition.0.as_str()))
    })
}

/// All the columns that the limits name.
pub(super) fn columns(draft: &Draft) -> impl Iterator<Item = &str> {
    let bounds = stated(draft).flat_map(|limit| BOUNDS.map(|key| limit.get(key)?.get("column")));
    item_columns(draft).chain(bounds.flatten().filter_map(Value::as_str))
}

/// Those that make good features. They are known beforehand, and often say much about a value.
pub(super) fn features<'a>(draft: &Draft, table: &'a Table) -> Vec<&'a str> {
    let is_useful = |column: &&Column| {
        column.kind() == Kind::Number || column.labels().names().len() <= FEW_LABELS
    };
    let named: Vec<&str> =
        item_columns(draft).filter_map(|name| table.column(name).ok()).map(Column::name).collect();
    let columns = table.columns().iter().filter(|column| named.contains(&column.name()));
    columns.filter(is_useful).map(Column::name).collect()
}

/// Commented limits on the table's own columns, with `N` for each bound, which no table tells.
pub(super) fn example(draft: &Draft, table: &Table) -> String {
    let find = |names: &[&str], numeric: bool| {
        let columns = names.iter().filter_map(|name| table.column(name).ok());
        let mut free = columns.filter(|column| Some(column.name()) != draft.text("data.target"));
        free.find(|column| !numeric || column.kind() == Kind::Number)
    };
    // Debug quoting keeps a line break in a name from ending the comment.
    let mut lines = vec!["{ exactly = N }".to_string()];
    lines.extend(
        find(&BUDGETS, true).map(|column| format!("{{ sum = {:?}, max = N }}", column.name())),
    );
    lines.extend(
        find(&GROUPS, false).map(|column| format!("{{ per = {:?}, max = N }}", column.name())),
    );
    if let Some(roles) = find(&ROLES, false) {
        let (name, labels) = (roles.name(), roles.labels());
        let limit = |role| format!("{{ where = {{ {name:?} = {role:?} }}, min = N, max = N }}");
        lines.extend(labels.names().iter().filter(|role| !role.is_empty()).take(12).map(limit));
    }
    format!("[\n{}# ]", lines.iter().map(|line| format!("#     {line},\n")).collect::<String>())
}
