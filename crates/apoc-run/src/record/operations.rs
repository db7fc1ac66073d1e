//! What the model did with its orders, its battery or its list, in a size that does not grow with the table.

use std::collections::BTreeMap;

use datasets::Scenario;
use pto_sim::{Account, Estimate, Ledger};
use serde::{Deserialize, Serialize};

use super::timeline::MOST_SLOTS;

const MOST_ITEMS: usize = 10;
const MOST_POINTS: usize = 200;
/// In percent.
const DEPTHS: [usize; 10] = [1, 2, 5, 10, 15, 20, 30, 40, 50, 75];

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Operations {
    Orders(Orders),
    Battery(BatteryUse),
    List(Vec<Depth>),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Orders {
    pub(crate) items: usize,
    pub(crate) costliest: Vec<ItemTotals>,
    /// The first and the last time.
    pub(crate) ends: [String; 2],
    /// Each point is the mean of this many consecutive times, over all items and series.
    pub(crate) span: usize,
    pub(crate) demand: Vec<f64>,
    pub(crate) ordered: Vec<f64>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ItemTotals {
    pub(crate) item: String,
    /// Of what was lost and what was left.
    pub(crate) cost: f64,
    pub(crate) sold: f64,
    pub(crate) lost: f64,
    /// On average.
    pub(crate) left: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct BatteryUse {
    /// The instance in which the model saved least against its baseline,
    pub(crate) worst: String,
    /// and the two objectives there.
    pub(crate) objectives: [f64; 2],
    /// The one whose saving is nearest the mean, so that it flatters nobody.
    pub(crate) typical: String,
    pub(crate) slots: Vec<String>,
    /// Its settings and its outcome, and for a store its `price`.
    pub(crate) columns: BTreeMap<String, Vec<f64>>,
}

/// The best rows of a list, going by the model.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Depth {
    pub(crate) percent: usize,
    pub(crate) rows: usize,
    /// Their targets, added up,
    pub(crate) total: f64,
    /// and how much better that is than for as many rows at random.
    pub(crate) gain: Estimate,
}

impl Depth {
    fn all(Scenario { truth, .. }: &Scenario, predicted: &[f64]) -> Vec<Self> {
        let (costs, predicted) = (truth.costs(), truth.sense().costs(predicted));
        let mut order: Vec<usize> = (0..costs.len()).collect();
        order.sort_by(|&a, &b| predicted[a].total_cmp(&predicted[b]));
        let mean = costs.iter().sum::<f64>() / costs.len() as f64;
        let depth = |percent: usize| {
            let rows = (percent * costs.len()).div_ceil(100);
            let share = rows as f64 / costs.len() as f64;
            let gain = |(rank, &item): (usize, &usize)| {
                (f64::from(rank < rows) - share) * (mean - costs[item])
            };
            let total = truth.sense().sign()
                * order[..rows].iter().map(|&item| costs[item]).sum::<f64>()
                + 0.0;
            Self {
                percent,
                rows,
                total,
                gain: Estimate::of_sum(&order.iter().enumerate().map(gain).collect::<Vec<_>>()),
            }
        };
        DEPTHS.map(depth).into()
    }
}

impl Operations {
    /// From the ledger of a model that has `predicted` these. The other kinds of problem have none.
    pub(crate) fn of(
        ledger: &Ledger,
        scenarios: &[Scenario],
        predicted: &[Vec<f64>],
    ) -> Option<Self> {
        if let ([list], [predicted]) = (scenarios, predicted)
            && list.instance.is_list()
        {
            return Some(Self::List(Depth::all(list, predicted)));
        }
        let orders = || Orders::of(ledger.model(), scenarios).map(Self::Orders);
        orders().or_else(|| BatteryUse::of(ledger, scenarios).map(Self::Battery))
    }
}

impl Orders {
    fn of(model: &Account, scenarios: &[Scenario]) -> Option<Self> {
        let (mut items, mut times) =
            (BTreeMap::<&str, (ItemTotals, f64)>::new(), Vec::<(&str, [f64; 2])>::new());
        for (position, Scenario { instance, truth, .. }) in scenarios.iter().enumerate() {
            let [cost, sold, lost, left] =
                ["cost", "sold", "lost", "left"].map(|name| model.column(position, name));
            let (cost, sold, lost, left) = (cost?, sold?, lost?, left?);
            for (at, item) in instance.items().iter().enumerate() {
                let (totals, count) = items.entry(item).or_default();
                totals.cost += cost[at];
                totals.sold += sold[at];
                totals.lost += lost[at];
                totals.left += left[at];
                *count += 1.0;
            }
            if times.last().is_none_or(|last| last.0 != instance.time()) {
                times.push((instance.time(), [0.0; 2]));
            }
            let [demand, ordered] = &mut times.last_mut()?.1;
            *demand += truth.values().iter().sum::<f64>();
            *ordered += model.taken[position].iter().map(|taken| taken.1).sum::<f64>();
        }
        let named = |(item, (totals, count)): (&str, (ItemTotals, f64))| ItemTotals {
            item: item.into(),
            left: totals.left / count,
            ..totals
        };
        let mut all: Vec<ItemTotals> = items.into_iter().map(named).collect();
        all.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        let span = times.len().div_ceil(MOST_POINTS).max(1);
        let [demand, ordered] = [0, 1].map(|at| {
            times
                .chunks(span)
                .map(|run| run.iter().map(|time| time.1[at]).sum::<f64>() / run.len() as f64)
                .collect()
        });
        Some(Self {
            items: all.len(),
            costliest: all.into_iter().take(MOST_ITEMS).collect(),
            ends: [times.first()?, times.last()?].map(|time| time.0.into()),
            span,
            demand,
            ordered,
        })
    }
}

impl BatteryUse {
    fn of(ledger: &Ledger, scenarios: &[Scenario]) -> Option<Self> {
        let model = ledger.model();
        model.column(0, "level")?;
        let (ours, theirs) = (
            model.costs(),
            ledger
                .against()
                .map_or(vec![0.0; scenarios.len()], |baseline| baseline.account.costs()),
        );
        let savings: Vec<f64> =
            theirs.iter().zip(&ours).map(|(theirs, ours)| theirs - ours).collect();
        let mean = savings.iter().sum::<f64>() / savings.len() as f64;
        let least = |score: &dyn Fn(f64) -> f64| {
            (0..savings.len()).min_by(|&a, &b| score(savings[a]).total_cmp(&score(savings[b])))
        };
        let (worst, typical) = (least(&|saving| saving)?, least(&|saving| (saving - mean).abs())?);
        let Scenario { instance, truth, .. } = &scenarios[typical];
        let price = model.column(typical, "buy_price").is_none().then(|| ("price", truth.values()));
        let columns = model.settings[typical].iter().chain(&model.outcomes[typical]).chain(&price);
        Some(Self {
            worst: scenarios[worst].instance.id().into(),
            objectives: [ours[worst], theirs[worst]].map(|cost| ledger.objective(cost)),
            typical: instance.id().into(),
            slots: instance.items().iter().take(MOST_SLOTS).map(ToString::to_string).collect(),
            columns: columns
                .map(|(name, values)| {
                    ((*name).into(), values.iter().take(MOST_SLOTS).copied().collect())
                })
                .collect(),
        })
    }
}
