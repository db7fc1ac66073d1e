//! One decision beside the best possible, in a size that does not grow with the instance.

use datasets::Layout;
use pto_sim::DecisionId;
use pto_solvers::Decision;
use pto_train::ModelFile;
use serde::{Deserialize, Serialize};

use super::HeldOut;
use super::timeline::Timeline;
use crate::{Error, Result};

const MOST_PICKS: usize = 20;
/// More bars than this are too thin to see on a phone.
const MOST_BARS: usize = 120;
/// Amounts that differ by less than this share are the same, up to a solver's rounding.
const ROUNDING: f64 = 1e-7;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ExampleDecision {
    #[serde(flatten)]
    pub(crate) name: DecisionId,
    /// The trip's source and destination.
    pub(crate) ends: Option<[String; 2]>,
    pub(crate) items: usize,
    /// Whether the picks are the steps of a path.
    pub(crate) route: bool,
    /// Whether the items form a sequence.
    pub(crate) ordered: bool,
    /// Whether the predictions are forecasts of the target, not just scores.
    pub(crate) forecasts: bool,
    /// Whether the solver proved the best decision optimal.
    pub(crate) proven: bool,
    pub(crate) regret: f64,
    pub(crate) model: Side,
    pub(crate) best: Side,
    /// Every item, unless there are too many to draw.
    pub(crate) bars: Vec<Bar>,
    /// In place of the bars, for a schedule or storage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) timeline: Option<Timeline>,
}

/// One of the two decisions.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Side {
    /// Its objective under the true values.
    pub(crate) objective: f64,
    /// The items that it takes.
    pub(crate) taken: usize,
    /// How many of those the other decision leaves, or takes in another amount.
    pub(crate) differing: usize,
    /// The differences that weigh most, then what the two share. A path keeps its order.
    pub(crate) picks: Vec<Pick>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Pick {
    pub(crate) item: String,
    /// Its place in the decision, from 1.
    pub(crate) step: usize,
    /// 1 for a chosen item, or a variable's value.
    pub(crate) amount: f64,
    pub(crate) actual: f64,
    pub(crate) predicted: f64,
    pub(crate) differs: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Bar {
    pub(crate) item: String,
    pub(crate) actual: f64,
    pub(crate) model: bool,
    pub(crate) best: bool,
}

impl ExampleDecision {
    /// The decision whose regret, among `each`, is nearest their mean, so that it flatters nobody.
    pub(crate) fn typical(part: &HeldOut, each: &[f64], file: &ModelFile) -> Result<Option<Self>> {
        let mean = each.iter().sum::<f64>() / each.len() as f64;
        let distances = part.decisions().zip(each.iter().map(|regret| (regret - mean).abs()));
        let Some((held_out, _)) = distances.min_by(|a, b| a.1.total_cmp(&b.1)) else {
            return Ok(None);
        };
        let (instance, truth) = (&held_out.scenario.instance, &held_out.scenario.truth);
        // Those are shown as `Operations`.
        if !truth.is_linear() || truth.carries() || instance.is_list() {
            return Ok(None);
        }
        let predicted = file.model.predict([&**instance])?.concat();
        let solve = |values: &[f64]| {
            held_out.task.problem().solve(values).map_err(|cause| Error::Failed(cause.to_string()))
        };
        let solution = solve(&predicted)?;
        let (chosen, best) = (&solution.decision, held_out.task.optimum());
        let regret = (chosen.dot(truth.costs()) - best.dot(truth.costs())).max(0.0);

        let (items, sign, problem) = (instance.items(), truth.sense().sign(), &part.schema.problem);
        let actual = truth.sense().costs(truth.costs());
        let route = problem.guide().layout == Layout::Route;
        let side = |decision: &Decision, other: &Decision, regret: f64| {
            let other = other.to_dense(items.len());
            let pick = |(step, &(item, amount)): (usize, &(usize, f64))| {
                let gap = (amount - other.get(item)?).abs();
                let differs = gap > ROUNDING * amount.abs();
                let stake = if differs { gap } else { amount } * actual[item];
                let pick = Pick {
                    item: items[item].to_string(),
                    step,
                    amount: problem.in_users_terms(held_out.task.problem().amount(item, amount)),
                    actual: actual[item],
                    predicted: predicted[item],
                    differs,
                };
                Some((stake.abs(), pick))
            };
            let picks = (1..).zip(decision.entries()).filter_map(pick).collect();
            Side::new(sign * (held_out.task.cost() + regret), picks, route)
        };
        let taken = [chosen, best].map(|decision| decision.to_dense(items.len()));
        let bar = |item: usize| Bar {
            item: items[item].to_string(),
            actual: actual[item],
            model: taken[0][item] != 0.0,
            best: taken[1][item] != 0.0,
        };
        let timeline = match problem.is_in_time() {
            true => {
                Some(Timeline::new(instance, [&actual, &predicted], [&solution, &solve(&actual)?]))
            }
            false => None,
        };
        let drawn =
            if route || timeline.is_some() || items.len() > MOST_BARS { 0 } else { items.len() };
        Ok(Some(Self {
            name: held_out.name(),
            ends: held_out.trip.map(|trip| [trip.source.clone(), trip.destination.clone()]),
            items: items.len(),
            route,
            ordered: part.schema.columns.ordered,
            forecasts: file.forecasts,
            proven: held_out.task.proven(),
            regret,
            model: side(chosen, best, regret),
            best: side(best, chosen, 0.0),
            bars: (0..drawn).map(bar).collect(),
            timeline,
        }))
    }
}

impl Side {
    /// From each pick and how much of the objective rides on it.
    fn new(objective: f64, mut staked: Vec<(f64, Pick)>, route: bool) -> Self {
        let taken = staked.len();
        let differing = staked.iter().filter(|(_, pick)| pick.differs).count();
        staked.sort_by(|a, b| b.1.differs.cmp(&a.1.differs).then(b.0.total_cmp(&a.0)));
        let mut picks: Vec<Pick> =
            staked.into_iter().take(MOST_PICKS).map(|(_, pick)| pick).collect();
        if route {
            picks.sort_by_key(|pick| pick.step);
        }
        Self { objective, taken, differing, picks }
    }
}
