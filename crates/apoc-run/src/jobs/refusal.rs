//! What `decide` makes of its warnings, and of the instances that it leaves undecided.

use std::collections::{BTreeSet, HashMap, HashSet};

use datasets::{Undecided, Warning, WarningCode};

use crate::{Decisions, Error, Request, Result};

/// Logs the warnings that refuse nothing. If any instance is undecided, it gives the refusal.
pub(super) fn conclude(mut decisions: Decisions, request: &Request) -> Result<Decisions> {
    let is_allowed = |warning: &&Warning| request.allow.contains(&warning.code);
    let doubts: Vec<Warning> =
        decisions.warnings.iter().filter(|warning| !is_allowed(warning)).cloned().collect();
    let mut faults = std::mem::take(&mut decisions.undecided);
    // Of many columns with one fault, the first stands for the rest, which the warnings list.
    let mut told = HashSet::new();
    faults.retain(|fault| told.insert((fault.instance.clone(), fault.code)));

    let message = if request.strict && !(doubts.is_empty() && faults.is_empty()) {
        let doubts = doubts.iter().map(|doubt| line(Some(doubt.code), &doubt.message));
        let others = faults.iter().filter(|fault| fault.code.is_none());
        let lines: String = doubts.chain(others.map(|fault| line(None, &fault.reason))).collect();
        let mut decided = HashSet::new();
        let rows = std::mem::take(&mut decisions.rows).into_iter().map(|row| row.instance);
        let withheld = rows.filter(|instance| decided.insert(instance.clone()));
        faults
            .extend(withheld.map(|instance| Undecided::new(instance, "--strict allows no doubt")));
        (decisions.routes, decisions.variables) = Default::default();
        format!("--strict allows no doubt, so nothing was decided:{lines}")
    } else {
        let passed = decisions
            .warnings
            .iter()
            .filter(|warning| is_allowed(warning) || !warning.code.is_broken());
        passed.for_each(|warning| tracing::warn!("{}", warning.message));
        if faults.is_empty() {
            return Ok(decisions);
        }
        explain(&faults)
    };
    decisions.undecided = by_instance(faults);
    Err(Error::Refused { message, decisions: Box::new(decisions) })
}

fn line(code: Option<WarningCode>, text: &str) -> String {
    code.map_or(format!("\n  {text}"), |code| format!("\n  {code}: {text}"))
}

fn explain(faults: &[Undecided]) -> String {
    let count = faults.iter().map(|fault| &fault.instance).collect::<HashSet<_>>().len();
    let lines: String = faults.iter().map(|fault| line(fault.code, &fault.reason)).collect();
    let codes: BTreeSet<String> =
        faults.iter().filter_map(|fault| Some(fault.code?.to_string())).collect();
    let remedy = match Vec::from_iter(codes).join(",") {
        codes if codes.is_empty() => codes,
        codes => format!("\nIf the input is as it should be, add --allow {codes}"),
    };
    format!("{count} of the instances got no decision:{lines}{remedy}")
}

/// One for each instance, with the first one's code and the reasons of all.
fn by_instance(faults: Vec<Undecided>) -> Vec<Undecided> {
    let (mut merged, mut positions) = (Vec::<Undecided>::new(), HashMap::new());
    for fault in faults {
        let at = *positions.entry(fault.instance.clone()).or_insert(merged.len());
        match merged.get_mut(at) {
            Some(first) => first.reason += &format!(". {}", fault.reason),
            None => merged.push(fault),
        }
    }
    merged
}
