//! The alternatives to a model: the best simple rule, and the user's own forecasts.

use datasets::{Rule, Rules, Scenario, Splits};
use pto_train::Model;

use super::MethodKind;
use super::ledger::{Column, Ledger};
use super::play::{Played, Player, effort};
use crate::Result;

const RULE: &str = "rule";
/// A rule is chosen on at most this many of the newest instances that were learned from.
const MOST: usize = 365;
/// Choosing takes about this many nanoseconds of solving, or else this many instances.
const WORK: (f64, usize) = (3e8, 20);
/// Unless there is a time limit, those instances may take this many.
const PATIENCE: f64 = 2e10;

impl Player<'_> {
    /// The rule with the least regret on the newest training and validation data. There is none
    /// where items do not recur. If the solver is too slow, it goes by squared error.
    pub(crate) fn choose_rule(self, splits: &Splits, is_hurried: bool) -> Result<Option<Rule>> {
        if self.schema.is_split_by_trip() {
            return Ok(None);
        }
        let known = || splits.known();
        let rules = Rules::new(known(), self.schema.columns.delay());
        let (list, count) = (rules.list(), known().count());
        let each = effort(&splits.validation) * list.len() as f64;
        let affordable = (WORK.0 / each) as usize;
        let solves = each * WORK.1 as f64 <= if is_hurried { WORK.0 } else { PATIENCE };
        // The older half is the rules' past.
        let size =
            if solves { affordable.clamp(WORK.1, MOST) } else { MOST }.min(count.div_ceil(2));
        let newest: Vec<Scenario> = known().skip(count - size).cloned().collect();
        if !rules.apply_to(&newest) {
            return Ok(None);
        }
        let mut scored = Vec::new();
        for rule in list {
            let score = |_, own: &Scenario| {
                let values = rules.forecast(rule, &own.instance);
                Ok(if solves {
                    self.play_one(own, &values)?.regret.total
                } else {
                    spread_of_errors(own, &values)
                })
            };
            scored.push((self.each(&newest, score)?.iter().sum::<f64>(), rule));
        }
        Ok(scored.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1))
    }

    fn by_rule(self, rules: &Rules, rule: Rule, scenarios: &[Scenario]) -> Result<Column> {
        let one = |_, own: &Scenario| self.play_one(own, &rules.forecast(rule, &own.instance));
        let played = Played::joined(&self.each(scenarios, one)?);
        Ok(Column { about: Some(rule.to_string()), ..Column::new(RULE, MethodKind::Rule, played) })
    }

    /// A column for each of `data.forecasts`. Where one lacks a value, it is given the decision of the
    /// `model`, so that a gap never counts in the model's favour.
    fn by_forecasts(self, scenarios: &[Scenario], model: &Model) -> Result<Vec<Column>> {
        let column = |(at, name): (usize, &String)| {
            let has_gap = |own: &Scenario| {
                let values = &own.instance.forecasts()[at];
                // A feed that did not arrive is often written as zeros.
                let is_blank = values.len() > 1 && values.iter().all(|&value| value == 0.0);
                is_blank || values.iter().any(|value| value.is_nan())
            };
            let one = |_, own: &Scenario| match has_gap(own) {
                true => self.play_one(own, &model.predict([&*own.instance])?.concat()),
                false => self.play_one(own, &own.instance.forecasts()[at]),
            };
            let gaps = scenarios
                .iter()
                .filter(|own| has_gap(own))
                .map(|own| own.truth.tasks().len())
                .sum();
            Ok(Column {
                gaps,
                ..Column::of_forecast(name, Played::joined(&self.each(scenarios, one)?))
            })
        };
        self.schema.columns.forecasts.iter().enumerate().map(column).collect()
    }
}

impl Ledger {
    /// Adds the `rule` and the user's forecasts, on the `scenarios` that `model` decided.
    pub(crate) fn add_baselines(
        &mut self,
        player: Player,
        scenarios: &[Scenario],
        rule: Option<(&Rules, Rule)>,
        model: &Model,
    ) -> Result<()> {
        self.columns
            .extend(rule.map(|(rules, rule)| player.by_rule(rules, rule, scenarios)).transpose()?);
        self.columns.extend(player.by_forecasts(scenarios, model)?);
        Ok(())
    }
}

impl Column {
    pub(crate) fn of_forecast(name: &str, played: Played) -> Self {
        let is_taken = [super::APOC, crate::record::L2, RULE, "hindsight"].contains(&name);
        let name = if is_taken { format!("{name} (column)") } else { name.into() };
        Self::new(&name, MethodKind::Forecast, played)
    }
}

/// The squared error of `values` apart from their level, which few decisions depend on.
fn spread_of_errors(scenario: &Scenario, values: &[f64]) -> f64 {
    let costs = scenario.truth.sense().costs(values);
    let errors = || costs.iter().zip(scenario.truth.costs()).map(|(own, truth)| own - truth);
    let mean = errors().sum::<f64>() / costs.len() as f64;
    errors().map(|error| (error - mean).powi(2)).sum()
}
