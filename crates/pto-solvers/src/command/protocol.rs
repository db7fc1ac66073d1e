//! The two lines of one solve.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::CommandProblem;
use crate::Decision;
use crate::error::REPORTED;

/// A misspelt `proven` must not pass for a proof, so unknown keys are refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reply {
    id: Option<u64>,
    decision: Option<Value>,
    proven: Option<bool>,
    fixed: Option<f64>,
    error: Option<String>,
}

pub(super) fn request(problem: &CommandProblem, id: u64, costs: &[f64]) -> String {
    let CommandProblem { sense, items, data, .. } = problem;
    // Adding zero turns −0 into 0.
    let values: Vec<f64> = costs.iter().map(|cost| sense.sign() * cost + 0.0).collect();
    json!({"id": id, "sense": sense, "items": items, "values": values, "data": data}).to_string()
        + "\n"
}

/// Overwrites `decision` and returns whether it is proven, or else what the command did wrong.
pub(super) fn read_answer(
    problem: &CommandProblem,
    id: u64,
    line: &str,
    decision: &mut Decision,
) -> Result<bool, String> {
    let answer: Reply = serde_json::from_str(line).map_err(|cause| {
        let start: String = line.trim().chars().take(80).collect();
        format!(
            "wrote `{start}`, which is no answer ({cause}); write one JSON object per line, and \
             send all other output to standard error"
        )
    })?;
    if let Some(error) = answer.error {
        return Err(format!("{REPORTED}{error}"));
    }
    if answer.id != Some(id) {
        return Err(format!(
            "did not answer with `id` {id}; give each request one answer, with the request's `id`"
        ));
    }
    let fixed = answer.fixed.unwrap_or(0.0);
    if fixed != 0.0 && !problem.command.fixed_part {
        return Err("answered with a `fixed` part; set `fixed_part` to true to allow it".into());
    }
    let amounts = amounts(&problem.items, answer.decision)?;
    decision.select(amounts.len(), |item| (amounts[item] != 0.0, amounts[item]));
    decision.set_fixed_cost(problem.sense.sign() * fixed);
    Ok(answer.proven.unwrap_or(true))
}

/// From a list in the items' order, or from an object by name that may leave zeros out.
fn amounts(items: &[String], decision: Option<Value>) -> Result<Vec<f64>, String> {
    let number = |item: &str, value: &Value| {
        let amount = value.as_f64().or(value.as_bool().map(f64::from));
        amount.ok_or_else(|| format!("gave item `{item}` the amount {value}; give a number"))
    };
    match decision {
        Some(Value::Array(list)) if list.len() == items.len() => {
            items.iter().zip(&list).map(|(item, value)| number(item, value)).collect()
        }
        Some(Value::Array(list)) => Err(format!(
            "gave {} amounts for {} items; list one amount per item, zeros included",
            list.len(),
            items.len()
        )),
        Some(Value::Object(by_name)) => {
            let positions: HashMap<&String, usize> = items.iter().zip(0..).collect();
            let mut amounts = vec![0.0; items.len()];
            for (item, value) in &by_name {
                let unknown = || format!("decided on `{item}`; name only the request's items");
                amounts[*positions.get(item).ok_or_else(unknown)?] = number(item, value)?;
            }
            Ok(amounts)
        }
        _ => Err("gave no `decision`; give a list of amounts, or an object of them by item".into()),
    }
}
