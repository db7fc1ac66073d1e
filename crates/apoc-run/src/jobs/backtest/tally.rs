//! What a back-test's windows have predicted, and the files that list its decisions.

use std::io::{self, Write};

use datasets::{Scenario, Schema, Unavailable};
use pto_sim::{Account, Ledger, Simulator};

use crate::baselines::{Baselines, Predicted, l2_method};
use crate::decisions::{shown_settings, write_rows};
use crate::explain::importance::Shuffles;
use crate::folder::{self, Files};
use crate::record::{HeldOut, write_objectives};
use crate::spreadsheet::io_error;
use crate::{Cells, Decided, Explanation, Result};

/// The instances of some windows in a row, and each method's predictions for them. Windows are
/// fitted in any order, and so they are decided only at the end, where state can carry over.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) scenarios: Vec<Scenario>,
    pub(super) model: Predicted,
    /// The model's again, as one number for each item.
    pub(super) shown: Predicted,
    /// These two are short if a window had no such baseline.
    pub(super) l2: Predicted,
    pub(super) rule: Predicted,
    pub(super) is_l2_untrained: bool,
    /// The rules that were used, one after another, in words.
    pub(super) rules: Vec<String>,
    /// One for each available item, if the decisions are explained.
    pub(super) explanations: Vec<Explanation>,
    pub(super) unavailable: Vec<Unavailable>,
    pub(super) shuffles: Shuffles,
    pub(super) warnings: Vec<String>,
}

impl Tally {
    pub(super) fn append(&mut self, later: Self) {
        self.scenarios.extend(later.scenarios);
        self.model.extend(later.model);
        self.shown.extend(later.shown);
        self.l2.extend(later.l2);
        self.rule.extend(later.rule);
        self.is_l2_untrained |= later.is_l2_untrained;
        self.rules.extend(later.rules);
        self.rules.dedup();
        self.explanations.extend(later.explanations);
        self.unavailable.extend(later.unavailable);
        self.shuffles.append(later.shuffles);
        self.warnings.extend(later.warnings);
    }

    /// Plays each method that predicted every instance.
    pub(super) fn play(
        &mut self,
        simulator: &Simulator,
        schema: &Schema,
        seed: u64,
    ) -> Result<Ledger> {
        let scenarios = &self.scenarios;
        let mut ledger =
            HeldOut::whole(schema, scenarios).ledger(simulator.play(scenarios, &self.model)?);
        if self.l2.len() == scenarios.len() {
            ledger.push(l2_method(simulator.play(scenarios, &self.l2)?, self.is_l2_untrained));
        }
        ledger.chance = Some(simulator.chance(scenarios, seed)?);
        let rule = (self.rule.len() == scenarios.len())
            .then(|| (self.rules.join(", and later by "), std::mem::take(&mut self.rule)));
        let baselines = Baselines { schema, scenarios, model: &self.model, rule, seed };
        self.warnings.splice(..0, baselines.play(simulator, &mut ledger)?);
        Ok(ledger)
    }

    /// The share of the targets that lay in their interval, if any has one.
    pub(super) fn coverage(&self) -> Option<f64> {
        let holds = |(Explanation { low, high, .. }, actual): (&Explanation, f64)| {
            Some(f64::from(u8::from(((*low)?..=(*high)?).contains(&actual))))
        };
        let actual = self.scenarios.iter().flat_map(first_targets);
        let held: Vec<f64> = self.explanations.iter().zip(actual).filter_map(holds).collect();
        (!held.is_empty()).then(|| held.iter().sum::<f64>() / held.len() as f64)
    }

    pub(super) fn add_files(
        &self,
        files: &mut Files,
        schema: &Schema,
        ledger: &Ledger,
    ) -> Result<()> {
        files.add_with(folder::DECISIONS, |out| {
            write_rows(
                out,
                &self.rows(schema, ledger.model()),
                !self.explanations.is_empty(),
                Cells::Guarded,
            )
        })?;
        files.add_with(folder::BASELINES, |out| self.write_baselines(out, schema, ledger))?;
        files.add_with(folder::OBJECTIVES, |out| write_objectives(out, ledger))
    }

    /// Each item's decision in the scenario at this `position`, as `decide` prints it.
    fn amounts(&self, schema: &Schema, account: &Account, position: usize) -> Vec<f64> {
        let mut amounts = vec![0.0; self.scenarios[position].instance.items().len()];
        for &(item, amount) in &account.taken[position] {
            amounts[item] += schema.problem.in_users_terms(amount);
        }
        amounts
    }

    fn rows(&self, schema: &Schema, model: &Account) -> Vec<Decided> {
        let (mut rows, mut explanations) = (Vec::new(), self.explanations.iter().cloned());
        let mut unavailable = self.unavailable.iter().peekable();
        for (position, Scenario { instance, .. }) in self.scenarios.iter().enumerate() {
            let decided = self.shown[position].iter().zip(self.amounts(schema, model, position));
            for (at, (item, (&prediction, amount))) in
                instance.items().iter().zip(decided).enumerate()
            {
                let (prediction, explanation) = (Some(prediction), explanations.next());
                rows.push(Decided {
                    prediction,
                    explanation,
                    settings: shown_settings(&schema.problem, &model.settings[position], at),
                    ..Decided::new(instance.id(), item, amount)
                });
            }
            while let Some(row) = unavailable.next_if(|row| row.instance == instance.id()) {
                rows.push(Decided::new(&row.instance, &row.item, 0.0));
            }
        }
        rows
    }

    /// `instance,item,actual`, then each method's decision.
    fn write_baselines(&self, out: impl Write, schema: &Schema, ledger: &Ledger) -> io::Result<()> {
        let (mut csv, methods) = (csv::Writer::from_writer(out), ledger.methods());
        let names = ["instance", "item", "actual"]
            .into_iter()
            .chain(methods.iter().map(|method| &*method.name));
        csv.serialize(names.map(|name| Cells::Guarded.text(name)).collect::<Vec<_>>())
            .map_err(io_error)?;
        for (position, scenario @ Scenario { instance, .. }) in self.scenarios.iter().enumerate() {
            let amounts: Vec<_> = methods
                .iter()
                .map(|method| self.amounts(schema, &method.account, position))
                .collect();
            for (at, (item, actual)) in
                instance.items().iter().zip(first_targets(scenario)).enumerate()
            {
                let ids = [instance.id(), item].map(|id| Cells::Guarded.text(id));
                let amounts: Vec<_> =
                    amounts.iter().map(|amounts| amounts[at].to_string()).collect();
                csv.serialize((ids, actual, amounts)).map_err(io_error)?;
            }
        }
        csv.flush()
    }
}

fn first_targets(Scenario { truth, .. }: &Scenario) -> impl Iterator<Item = f64> {
    truth.values().into_iter().step_by(truth.targets())
}
