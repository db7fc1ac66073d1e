//! Guards on the rows that a model is scored on, and may next be trained on.

use std::collections::HashMap;

use super::by_series;
use super::column::Role;
use super::features::{empty_column, is_empty};
use super::finding::{Finding, summarise};
use super::glance::Glance;
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::{Result, Scenario, Schema, Warning};

impl Schema {
    /// What is broken in the instances that the model did not learn from. Those that are none of
    /// the `scenarios`, as for want of targets, count if they are newer than all that it did.
    pub(crate) fn guard_labelled(
        &self,
        arranged: &Arranged,
        scenarios: &[Scenario],
    ) -> Result<Vec<Warning>> {
        let Some(profile) = &self.profile else { return Ok(Vec::new()) };
        let learned: HashMap<&str, bool> = (scenarios.iter())
            .map(|scenario| (scenario.instance.id(), self.has_learned_from(scenario) == Some(true)))
            .collect();
        let is_learned = |group: &Group| match learned.get(&*group.id) {
            Some(&is_learned) => is_learned,
            None => profile.learned.contains(&group.id),
        };
        let (table, name) = (&arranged.table, &self.columns.target);
        let targets = table.column(name)?.numbers()?;
        let (mut unseen, mut found) = (Vec::new(), Vec::new());
        for groups in by_series(&arranged.groups.iter().collect::<Vec<_>>()) {
            let glances: Vec<_> =
                groups.iter().map(|group| Glance::of(group, |row| targets[row])).collect();
            let first_new =
                groups.iter().rposition(|group| is_learned(group)).map_or(0, |at| at + 1);
            // The targets of the newest instances may not be known yet.
            let settled = groups.len().saturating_sub(self.columns.delay());
            for (at, (&group, glance)) in groups.iter().zip(&glances).enumerate() {
                let is_scored = learned.get(&*group.id) == Some(&false);
                let Some(usual) = self.usual(group).filter(|_| is_scored || at >= first_new) else {
                    continue;
                };
                let usual = &usual.target;
                if at < settled
                    && usual.is_lacking(glance)
                    && is_empty(Some(usual), group, glance.gaps)
                {
                    found.push(empty_column(table, group, name, glance.gaps));
                }
                let repeat = glances[..at].last().and_then(|before| usual.repeat(glance, before));
                let fault =
                    repeat.or_else(|| usual.fault(glance, Role::Target)).filter(|_| is_scored);
                found.extend(fault.map(|fault| Finding::in_column(table, group, name, fault)));
                unseen.extend(is_scored.then_some(group));
            }
        }
        found.extend(self.guard_features(arranged, &unseen)?);
        found.extend(self.guard_limits(arranged, &unseen)?);
        found.extend(unseen.iter().filter_map(|group| self.guard_step(arranged, group)));
        found.retain(|finding| finding.code.is_broken());
        Ok(summarise(&found))
    }
}
