//! What a guard found in one instance, and the warnings that many such findings add up to.

use std::collections::HashMap;

use super::column::Fault;
use crate::arrange::group::Group;
use crate::table::Table;
use crate::warning::and_more;
use crate::{Warning, WarningCode};

pub(crate) struct Finding {
    /// The instance whose decision rests on it.
    pub(crate) instance: String,
    pub(crate) code: WarningCode,
    pub(crate) column: Option<String>,
    pub(super) place: String,
    pub(super) words: String,
}

impl Finding {
    /// One in `group`, which is in `table`.
    pub(crate) fn new(table: &Table, group: &Group, code: WarningCode, words: String) -> Self {
        Self { instance: group.id.clone(), code, column: None, place: group.place(table), words }
    }

    /// That `column` has this `fault` in `group`.
    pub(super) fn in_column(table: &Table, group: &Group, column: &str, fault: Fault) -> Self {
        Self::new(table, group, fault.code, format!("`{column}` {}", fault.words)).about(column)
    }

    pub(crate) fn about(self, column: &str) -> Self {
        Self { column: Some(column.into()), ..self }
    }

    /// The same, as one in the past that the decision of `due` reads.
    pub(super) fn behind(self, due: &Group) -> Self {
        let place = format!("{}, in the history of `{}`", self.place, due.id);
        Self { instance: due.id.clone(), place, ..self }
    }

    /// The place, the cause and the remedy.
    pub(crate) fn message(&self) -> String {
        format!("{}: {}", self.place, self.words)
    }
}

/// A warning for each code and column, which names the first of its `findings` and counts the rest.
pub(crate) fn summarise(findings: &[Finding]) -> Vec<Warning> {
    let (mut alike, mut positions) = (Vec::<(&Finding, Vec<String>)>::new(), HashMap::new());
    for finding in findings {
        let at = *positions.entry((finding.code, &finding.column)).or_insert_with(|| {
            alike.push((finding, Vec::new()));
            alike.len() - 1
        });
        alike[at].1.push(finding.instance.clone());
    }
    let warning = |(first, instances): (&Finding, Vec<String>)| {
        let message = format!("{}{}: {}", first.place, and_more(instances.len() - 1), first.words);
        Warning { code: first.code, column: first.column.clone(), message, instances }
    };
    alike.into_iter().map(warning).collect()
}
