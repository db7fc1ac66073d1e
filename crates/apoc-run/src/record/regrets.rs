//! Regret decision by decision: whole in `regret.csv`, and condensed for the report.

use std::io::{self, Write};

use datasets::{Fold, Scenario, Schema, Trip};
use pto_sim::{Account, DecisionId, Ledger, is_rounding};
use pto_solvers::Task;
use serde::{Deserialize, Serialize};

use crate::Cells;
use crate::prepare::Prepared;
use crate::spreadsheet::io_error;

/// About a point per pixel.
const MOST_POINTS: usize = 500;
const WORST: usize = 5;

/// A method's name and its regret on each decision.
pub(crate) type Scores<'a> = (&'a str, &'a [f64]);

/// One part of the split, decision by decision, in the order of its regrets.
pub(crate) struct HeldOut<'a> {
    pub(crate) schema: &'a Schema,
    scenarios: &'a [Scenario],
    part: Fold,
    /// Whether it has the trips of every part.
    is_whole: bool,
}

/// One decision: an instance, or one trip in it.
pub(crate) struct HeldOutDecision<'a> {
    pub(crate) scenario: &'a Scenario,
    pub(crate) task: &'a Task,
    pub(super) trip: Option<&'a Trip>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Regrets {
    pub(crate) method: String,
    pub(crate) part: Fold,
    pub(crate) decisions: usize,
    pub(crate) first: DecisionId,
    pub(crate) last: DecisionId,
    /// Each point is the mean of this many consecutive decisions; the last may have fewer.
    pub(crate) span: usize,
    pub(crate) points: Vec<f64>,
    /// The decisions without regret.
    pub(crate) perfect: usize,
    pub(crate) l2: Option<BaselineRegrets>,
    pub(crate) worst: Vec<Worst>,
}

/// l2 on the same decisions.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct BaselineRegrets {
    pub(crate) points: Vec<f64>,
    /// The decisions that the method made better than l2 did.
    pub(crate) better: usize,
    pub(crate) worse: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Worst {
    #[serde(flatten)]
    pub(crate) name: DecisionId,
    pub(crate) regret: f64,
    pub(crate) l2: Option<f64>,
}

impl Regrets {
    /// The decisions whose regret is not that of l2.
    pub(crate) fn differing(&self) -> usize {
        self.l2.as_ref().map_or(0, |l2| l2.better + l2.worse)
    }
}

impl HeldOutDecision<'_> {
    pub(crate) fn name(&self) -> DecisionId {
        let trip = self.trip.map(|trip| trip.id.clone());
        DecisionId { instance: self.scenario.instance.id().into(), trip }
    }
}

impl<'a> HeldOut<'a> {
    pub(crate) fn new(data: &'a Prepared, part: Fold) -> Self {
        let scenarios = match part {
            Fold::Train => &data.splits.train,
            Fold::Validation => &data.splits.validation,
            Fold::Test => &data.splits.test,
        };
        Self { schema: &data.schema, scenarios, part, is_whole: false }
    }

    /// `scenarios` that were never split.
    pub(crate) fn whole(schema: &'a Schema, scenarios: &'a [Scenario]) -> Self {
        Self { schema, scenarios, part: Fold::Test, is_whole: true }
    }

    pub(super) fn count(&self) -> usize {
        self.scenarios.iter().map(|scenario| scenario.truth.tasks().len()).sum()
    }

    /// The independent occasions among its decisions.
    pub(crate) fn samples(&self) -> usize {
        if self.schema.is_split_by_trip() { self.count() } else { pto_sim::times(self.scenarios) }
    }

    /// A ledger of its decisions, on which the `model` has this account.
    pub(crate) fn ledger(&self, model: Account) -> Ledger {
        let ids = self.decisions().map(|decision| decision.name()).collect();
        Ledger::new(self.scenarios, model).with_ids(ids, self.samples())
    }

    pub(crate) fn decisions(&self) -> impl Iterator<Item = HeldOutDecision<'a>> {
        let Self { schema, scenarios, part, is_whole } = *self;
        scenarios.iter().flat_map(move |scenario| {
            // After a split by trip, an instance lists all its trips, but has only this part's tasks.
            let trips = scenario.instance.trips().iter().map(|&trip| &schema.trips()[trip]);
            let mut trips =
                trips.filter(move |trip| trip.fold.is_none_or(|fold| is_whole || fold == part));
            let tasks = scenario.truth.tasks().iter();
            tasks.map(move |task| HeldOutDecision { scenario, task, trip: trips.next() })
        })
    }

    /// `instance`, `trip` if there are trips, then a column per method.
    pub(crate) fn write_csv(&self, out: impl Write, methods: &[Scores]) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let names = &["instance", "trip"][..if self.schema.trips().is_empty() { 1 } else { 2 }];
        let header = names.iter().chain(methods.iter().map(|(name, _)| name));
        csv.write_record(header).map_err(io_error)?;
        for (position, decision) in self.decisions().enumerate() {
            let DecisionId { instance, trip } = decision.name();
            let ids = [&instance].into_iter().chain(&trip).map(|id| Cells::Guarded.text(id));
            let regrets = methods.iter().map(|(_, each)| each.get(position));
            csv.serialize((ids.collect::<Vec<_>>(), regrets.collect::<Vec<_>>()))
                .map_err(io_error)?;
        }
        csv.flush()
    }

    /// One method's regrets beside l2's, in a size that does not grow with their number.
    pub(crate) fn condense(&self, (method, each): Scores, l2: Option<&[f64]>) -> Regrets {
        let decisions: Vec<HeldOutDecision> = self.decisions().collect();
        let name = |position: usize| {
            decisions.get(position).map(HeldOutDecision::name).unwrap_or_default()
        };
        let span = each.len().div_ceil(MOST_POINTS).max(1);
        let points = |each: &[f64]| {
            each.chunks(span).map(|run| run.iter().sum::<f64>() / run.len() as f64).collect()
        };
        let above = |high: &[f64], low: &[f64]| {
            let gaps = high.iter().zip(low).map(|(high, low)| high - low);
            gaps.zip(&decisions)
                .filter(|(gap, decision)| *gap > 0.0 && !is_rounding(*gap, decision.task.cost()))
                .count()
        };
        let imperfect = above(each, &vec![0.0; each.len()]);
        let mut order: Vec<usize> = (0..each.len()).collect();
        order.sort_by(|&a, &b| each[b].total_cmp(&each[a]));
        let worst = |position: usize| Worst {
            name: name(position),
            regret: each[position],
            l2: l2.and_then(|l2| l2.get(position).copied()),
        };
        Regrets {
            method: method.into(),
            part: self.part,
            decisions: each.len(),
            first: name(0),
            last: name(each.len().saturating_sub(1)),
            span,
            points: points(each),
            perfect: each.len() - imperfect,
            l2: l2.map(|l2| BaselineRegrets {
                points: points(l2),
                better: above(l2, each),
                worse: above(each, l2),
            }),
            worst: order.into_iter().take(WORST.min(imperfect)).map(worst).collect(),
        }
    }
}
