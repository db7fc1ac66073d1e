//! The alternatives to a model: the best simple rule, the user's own forecasts and decisions, the
//! policies that need no forecast, and chance.

use datasets::{Instance, Rule, Rules, Scenario, Schema, Splits};
use pto_sim::{Account, Ledger, MODEL, Method, MethodKind, Simulator, effort};
use pto_solvers::{Decision, Prediction, Realized};

use crate::{Error, Result};

/// The name of the baseline that is trained for squared error.
pub(crate) const L2: &str = "l2";
const RULE: &str = "rule";
/// A rule is chosen on at most this many of the newest instances that were learned from.
const MOST: usize = 365;
/// Choosing takes about this many nanoseconds of solving, or else this many instances.
const WORK: (f64, usize) = (3e8, 20);
/// Unless there is a time limit, those instances may take this many.
const PATIENCE: f64 = 2e10;

/// A row of predicted targets for each scenario.
pub(crate) type Predicted = Vec<Vec<f64>>;

/// The rule with the least cost on the newest training and validation data. There is none where
/// items do not recur. If the solver is too slow, it goes by squared error.
pub(crate) fn choose_rule(
    simulator: &Simulator,
    schema: &Schema,
    splits: &Splits,
    is_hurried: bool,
) -> Result<Option<Rule>> {
    if schema.is_split_by_trip() {
        return Ok(None);
    }
    let rules = Rules::new(splits.known(), schema.columns.delay());
    let (list, count) = (rules.list(), splits.known().count());
    let each = effort(&splits.validation) * list.len() as f64;
    let affordable = (WORK.0 / each) as usize;
    let has_distributions = schema.problem.needs_distributions();
    let solves =
        has_distributions || each * WORK.1 as f64 <= if is_hurried { WORK.0 } else { PATIENCE };
    // The older half is the rules' past.
    let size = if solves { affordable.clamp(WORK.1, MOST) } else { MOST }.min(count.div_ceil(2));
    let newest: Vec<Scenario> = splits.known().skip(count - size).cloned().collect();
    if !rules.apply_to(&newest) {
        return Ok(None);
    }
    let mut scored = Vec::new();
    for rule in list {
        let predicted = by_rule(&rules, rule, &newest);
        let score = match solves {
            true => simulator.play(&newest, &predicted)?.regret().total,
            false => newest.iter().zip(&predicted).map(spread_of_errors).sum(),
        };
        scored.push((score, rule));
    }
    Ok(scored.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, rule)| rule))
}

pub(crate) fn by_rule(rules: &Rules, rule: Rule, scenarios: &[Scenario]) -> Predicted {
    scenarios.iter().map(|scenario| rules.forecast(rule, &scenario.instance)).collect()
}

/// The squared error of `values` apart from their level, which few decisions depend on.
fn spread_of_errors((scenario, values): (&Scenario, &Vec<f64>)) -> f64 {
    let actual = scenario.truth.values();
    let errors = || values.iter().zip(&actual).map(|(value, actual)| value - actual);
    let mean = errors().sum::<f64>() / values.len() as f64;
    errors().map(|error| (error - mean).powi(2)).sum()
}

pub(crate) fn l2_method(account: Account, hardly_trained: bool) -> Method {
    let mut method = Method::new(L2, MethodKind::L2, account);
    method.hardly_trained = hardly_trained;
    method
}

/// The method of the user's column that has this `name`.
pub(crate) fn column_method(name: &str, kind: MethodKind, account: Account) -> Method {
    let is_taken = [MODEL, L2, RULE, "hindsight"].contains(&name);
    let name = if is_taken { format!("{name} (column)") } else { name.into() };
    Method::new(&name, kind, account)
}

/// What is played beside a model, on the same scenarios.
pub(crate) struct Baselines<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) scenarios: &'a [Scenario],
    /// What the model predicted.
    pub(crate) model: &'a [Vec<f64>],
    /// The rule in words, and what it predicted.
    pub(crate) rule: Option<(String, Predicted)>,
    /// Seeds chance.
    pub(crate) seed: u64,
}

impl Baselines<'_> {
    /// Adds each of them to `ledger`, and chance if the model seems to beat any. Gives the warnings.
    pub(crate) fn play(self, simulator: &Simulator, ledger: &mut Ledger) -> Result<Vec<String>> {
        let (scenarios, columns, mut warnings) = (self.scenarios, &self.schema.columns, Vec::new());
        if let Some((words, predicted)) = &self.rule {
            let mut method =
                Method::new(RULE, MethodKind::Rule, simulator.play(scenarios, predicted)?);
            method.about = Some(words.clone());
            ledger.push(method);
        }
        let problems = scenarios.iter().take(1).map(|first| first.truth.tasks()[0].problem());
        for (at, (name, _)) in
            problems.flat_map(|problem| problem.fixed_policies(&problem.start())).enumerate()
        {
            let account = simulator.follow(scenarios, |_, problem, state| {
                Ok(problem.fixed_policies(state).swap_remove(at).1)
            })?;
            ledger.push(Method::new(name, MethodKind::Policy, account));
        }
        if self.schema.is_list() {
            let chance = ledger.chance.insert(simulator.chance(scenarios, self.seed)?).clone();
            ledger.push(Method::new("choosing at random", MethodKind::Policy, chance));
        }
        for (column, name) in columns.forecasts.iter().enumerate() {
            // A feed that did not arrive is often written as zeros.
            let has_gap = |instance: &Instance| {
                let values = &instance.forecasts()[column];
                values.len() > 1 && values.iter().all(|&value| value == 0.0)
                    || values.iter().any(|value| value.is_nan())
            };
            if self.is_scored(
                has_gap,
                &format!("the forecast `{name}` is missing or all 0"),
                &mut warnings,
            ) {
                let account = simulator.play(scenarios, &self.by_forecast(column, has_gap)?)?;
                ledger.push(column_method(name, MethodKind::Forecast, account));
            }
        }
        for (column, name) in columns.decisions.iter().enumerate() {
            let has_gap = |instance: &Instance| {
                instance.decisions()[column].iter().all(|value| value.is_nan())
            };
            if self.is_scored(has_gap, &format!("`{name}` is empty"), &mut warnings) {
                let account =
                    self.follow(simulator, column, has_gap).map_err(|error| match error {
                        pto_sim::Error::Interrupted => error.into(),
                        _ => Error::Input(format!("data.decisions `{name}`, {error}")),
                    })?;
                warnings.extend(too_good(name, &account, scenarios));
                ledger.push(column_method(name, MethodKind::Decisions, account));
            }
        }
        ledger.add_chance_if_needed(simulator, scenarios, self.seed)?;
        Ok(warnings)
    }

    /// Whether a column covers half the decisions. In a gap it decides as the model does, so that a
    /// gap never counts in the model's favour.
    fn is_scored(
        &self,
        has_gap: impl Fn(&Instance) -> bool,
        fault: &str,
        warnings: &mut Vec<String>,
    ) -> bool {
        let tasks = |scenario: &Scenario| scenario.truth.tasks().len();
        let count: usize = self.scenarios.iter().map(tasks).sum();
        let gaps: usize =
            self.scenarios.iter().filter(|scenario| has_gap(&scenario.instance)).map(tasks).sum();
        let effect = if 2 * gaps <= count {
            "it counts there as deciding like the model"
        } else {
            "it is not scored"
        };
        warnings.extend(
            (gaps > 0).then(|| format!("{fault} in {gaps} of the {count} decisions, so {effect}")),
        );
        2 * gaps <= count
    }

    /// A forecast is of the first target. The model forecasts any others.
    fn by_forecast(&self, column: usize, has_gap: impl Fn(&Instance) -> bool) -> Result<Predicted> {
        let predict = |(Scenario { instance, truth, .. }, model): (&Scenario, &Vec<f64>)| {
            if has_gap(instance) {
                return Ok(model.clone());
            }
            let prediction = Prediction::new(truth.tasks()[0].problem(), model);
            let mut values = prediction.map_err(|cause| Error::Failed(cause.to_string()))?.means();
            let firsts = values.iter_mut().step_by(truth.targets());
            firsts
                .zip(&instance.forecasts()[column])
                .for_each(|(value, forecast)| *value = *forecast);
            Ok(values)
        };
        self.scenarios.iter().zip(self.model).map(predict).collect()
    }

    /// The account of a column of decisions. An empty cell is 0, and the trips of an instance share it.
    fn follow(
        &self,
        simulator: &Simulator,
        column: usize,
        has_gap: impl Fn(&Instance) -> bool + Sync,
    ) -> pto_sim::Result<Account> {
        simulator.follow(self.scenarios, |position, problem, state| {
            let (instance, mut decision) = (&self.scenarios[position].instance, Decision::new());
            if has_gap(instance) {
                return problem
                    .decide(&self.model[position], state, &mut decision)
                    .map(|_| decision);
            }
            let share = |amount: &f64| {
                if amount.is_nan() { 0.0 } else { amount / instance.problems().len() as f64 }
            };
            problem
                .adopt(&instance.decisions()[column].iter().map(share).collect::<Vec<_>>(), state)
        })
    }
}

/// Decisions that beat hindsight have broken a rule.
fn too_good(name: &str, account: &Account, scenarios: &[Scenario]) -> Option<String> {
    let stand_alone = scenarios
        .iter()
        .all(|scenario| !scenario.truth.carries() && scenario.truth.tasks().len() == 1);
    let is_ahead = |made: &&Realized| {
        stand_alone
            && made.proven
            && made.hindsight - made.cost > 1e-6 * made.hindsight.abs().max(made.cost.abs())
    };
    let count = account.decisions.iter().filter(is_ahead).count();
    (count > 0).then(|| {
        format!("`{name}` beats hindsight in {count} decisions, so it does not keep to [problem] there; check that the two agree")
    })
}
