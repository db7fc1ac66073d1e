//! The alternatives to a model: the best simple rule, the user's own forecasts, and chance.

use datasets::{Rule, Rules, Scenario, Schema, Splits};
use pto_sim::{Account, Ledger, MODEL, Method, MethodKind, Simulator, effort};

use crate::Result;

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
    let solves = each * WORK.1 as f64 <= if is_hurried { WORK.0 } else { PATIENCE };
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

/// The method of the user's column of forecasts that has this `name`.
pub(crate) fn forecast_method(name: &str, account: Account) -> Method {
    let is_taken = [MODEL, L2, RULE, "hindsight"].contains(&name);
    let name = if is_taken { format!("{name} (column)") } else { name.into() };
    Method::new(&name, MethodKind::Forecast, account)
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
    /// Adds the rule and each of `data.forecasts` to `ledger`, and chance if the model seems to beat
    /// any. Gives a warning for each forecast with gaps.
    pub(crate) fn play(self, simulator: &Simulator, ledger: &mut Ledger) -> Result<Vec<String>> {
        let (scenarios, mut warnings) = (self.scenarios, Vec::new());
        if let Some((words, predicted)) = self.rule {
            let mut method =
                Method::new(RULE, MethodKind::Rule, simulator.play(scenarios, &predicted)?);
            method.about = Some(words);
            ledger.push(method);
        }
        for (column, name) in self.schema.columns.forecasts.iter().enumerate() {
            let (count, mut gaps) = (ledger.ids().len(), 0);
            let mut predict =
                |(Scenario { instance, truth, .. }, model): (&Scenario, &Vec<f64>)| {
                    let values = &instance.forecasts()[column];
                    // A feed that did not arrive is often written as zeros.
                    let is_blank = values.len() > 1 && values.iter().all(|&value| value == 0.0);
                    let has_gap = is_blank || values.iter().any(|value| value.is_nan());
                    gaps += usize::from(has_gap) * truth.tasks().len();
                    // It then decides as the model does, so that a gap never counts in the model's favour.
                    if has_gap { model.clone() } else { values.clone() }
                };
            let predicted: Predicted = scenarios.iter().zip(self.model).map(&mut predict).collect();
            let effect = if 2 * gaps <= count {
                ledger.push(forecast_method(name, simulator.play(scenarios, &predicted)?));
                "it counts there as deciding like the model"
            } else {
                "it is not scored"
            };
            warnings.extend((gaps > 0).then(|| {
                format!("the forecast `{name}` is missing or all 0 in {gaps} of the {count} decisions, so {effect}")
            }));
        }
        ledger.add_chance_if_needed(simulator, scenarios, self.seed)?;
        Ok(warnings)
    }
}
