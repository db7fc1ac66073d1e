//! Every method's result on every decision. All the evidence is worked out from it.

use std::io::{self, Write};

use apoc_search::Estimate;
use pto_solvers::{Regret, Sense};

use super::play::Played;
use super::{APOC, Evidence, FEWEST_DECISIONS, MethodKind, Outcome, Verdict};
use crate::Cells;
use crate::record::{DecisionId, HeldOut, ROUNDING};
use crate::spreadsheet::io_error;

pub(crate) struct Ledger {
    pub(super) sense: Sense,
    pub(super) entries: Vec<Entry>,
    /// The model, then its baselines.
    pub(crate) columns: Vec<Column>,
    pub(crate) chance: Option<Regret>,
    /// Whether the model learned from some of the decisions.
    pub(crate) is_flattered: bool,
    /// Whether trips were held out, and not times.
    is_by_trip: bool,
}

/// One decision.
pub(super) struct Entry {
    pub(super) id: DecisionId,
    /// What the series of one date share.
    time: String,
    pub(super) month: Option<(i16, i8)>,
    /// That of the best decision.
    pub(super) cost: f64,
}

/// One method.
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) kind: MethodKind,
    pub(crate) about: Option<String>,
    pub(crate) played: Played,
    /// The decisions for which it had no forecast.
    pub(crate) gaps: usize,
    pub(crate) hardly_trained: bool,
}

impl Column {
    pub(crate) fn new(name: &str, kind: MethodKind, played: Played) -> Self {
        Self { name: name.into(), kind, about: None, played, gaps: 0, hardly_trained: false }
    }

    pub(super) fn regrets(&self) -> &[f64] {
        &self.played.regret.each
    }
}

impl Ledger {
    /// The decisions of `part`, which the `model` made.
    pub(crate) fn new(part: &HeldOut, model: Played) -> Self {
        let entry = |own: crate::record::HeldOutDecision| Entry {
            id: own.name(),
            time: own.scenario.instance.time().into(),
            month: own.scenario.instance.month(),
            cost: own.task.cost(),
        };
        Self {
            sense: part.decisions().next().map_or(Sense::Min, |own| own.scenario.truth.sense()),
            entries: part.decisions().map(entry).collect(),
            columns: vec![Column::new(APOC, MethodKind::Model, model)],
            chance: None,
            is_flattered: false,
            is_by_trip: part.schema.is_split_by_trip(),
        }
    }

    /// Adds `later` decisions. Only the methods that made them too are kept.
    pub(crate) fn append(&mut self, mut later: Self) {
        self.entries.append(&mut later.entries);
        self.columns.retain_mut(|own| {
            let Some(more) = later.columns.iter().find(|more| more.name == own.name) else {
                return false;
            };
            own.played.append(&more.played);
            own.gaps += more.gaps;
            own.hardly_trained |= more.hardly_trained;
            if let Some((all, rule)) = own
                .about
                .as_mut()
                .zip(more.about.as_ref())
                .filter(|(all, rule)| !all.ends_with(*rule))
            {
                *all = format!("{all}, and later by {rule}");
            }
            true
        });
        self.chance.iter_mut().zip(&later.chance).for_each(|(own, more)| own.merge(more));
    }

    /// Warns of each forecast with gaps, and drops one that has little else.
    pub(crate) fn check_forecasts(&mut self) -> Vec<String> {
        let (count, mut warnings) = (self.entries.len(), Vec::new());
        self.columns.retain(|Column { name, gaps, .. }| {
            let is_kept = 2 * gaps <= count;
            let effect = if is_kept { "it counts there as deciding like the model" } else { "it is not scored" };
            warnings.extend((*gaps > 0).then(|| {
                format!("the forecast `{name}` is missing or all 0 in {gaps} of the {count} decisions, so {effect}")
            }));
            is_kept
        });
        warnings
    }

    /// The distinct times, which are what an interval may take as samples.
    fn times(&self) -> usize {
        self.entries.chunk_by(|a, b| a.time == b.time).count()
    }

    /// What the model saves against decisions with these `regrets`.
    pub(crate) fn saving(&self, regrets: &[f64]) -> Estimate {
        Estimate::difference(&[regrets], &[self.columns[0].regrets()], self.times())
    }

    /// Whether any baseline seems beaten, so that it must be set beside chance.
    pub(crate) fn needs_chance(&self) -> bool {
        self.columns.iter().any(|own| self.saving(own.regrets()).interval[0] > 0.0)
    }

    /// The model's saving on each decision against `baseline`, with 0 for mere rounding.
    pub(super) fn savings<'a>(&'a self, baseline: &'a Column) -> impl Iterator<Item = f64> {
        let gaps = baseline
            .regrets()
            .iter()
            .zip(self.columns[0].regrets())
            .map(|(other, own)| other - own);
        gaps.zip(&self.entries)
            .map(|(gap, own)| if gap.abs() > ROUNDING * own.cost.abs() { gap } else { 0.0 })
    }

    fn is_sound(&self, baseline: &Column) -> bool {
        let is_worse = |chance: &Regret| baseline.played.regret.total > chance.total;
        !baseline.hardly_trained && !self.chance.as_ref().is_some_and(is_worse)
    }

    fn verdict(&self, baseline: &Column) -> Verdict {
        let count = if self.is_by_trip { self.entries.len() } else { self.times() };
        let differing = self.savings(baseline).filter(|&saving| saving != 0.0).count();
        match Verdict::of(&self.saving(baseline.regrets()), count) {
            Verdict::Gain | Verdict::Loss if 2 * differing < FEWEST_DECISIONS => Verdict::TooFew,
            Verdict::Gain if self.is_flattered => Verdict::Learned,
            Verdict::Gain if !self.is_sound(baseline) => Verdict::PoorBaseline,
            verdict => verdict,
        }
    }

    /// The baseline that a conclusion is drawn against. Of the user's alternatives it is the one
    /// that did best, so the pick never flatters the model.
    pub(super) fn against(&self) -> Option<&Column> {
        let rank = |own: &Column| (!self.is_sound(own), own.kind == MethodKind::L2);
        let by_regret =
            |a: &Column, b: &Column| a.played.regret.total.total_cmp(&b.played.regret.total);
        self.columns[1..].iter().min_by(|a, b| rank(a).cmp(&rank(b)).then(by_regret(a, b)))
    }

    /// An objective in the user's terms. Adding 0 turns −0 into 0.
    pub(super) fn objective(&self, cost: f64) -> f64 {
        self.sense.sign() * cost + 0.0
    }

    pub(crate) fn evidence(&self) -> Evidence {
        let (count, best) =
            (self.entries.len() as f64, self.entries.iter().map(|own| own.cost).sum::<f64>());
        let outcome = |own: &Column| Outcome {
            name: own.name.clone(),
            kind: own.kind,
            about: own.about.clone(),
            objective: self.objective(best + own.played.regret.total) / count,
            total: self.objective(best + own.played.regret.total),
            test: (&own.played.regret).into(),
            saving: self.saving(own.regrets()),
            verdict: (own.kind != MethodKind::Model).then(|| self.verdict(own)),
        };
        Evidence {
            sense: self.sense,
            decisions: self.entries.len(),
            hindsight: self.objective(best) / count,
            chance: self.chance.as_ref().map(|own| self.objective(best + own.total) / count),
            methods: self.columns.iter().map(outcome).collect(),
            against: self.against().map(|own| own.name.clone()),
            worst_stretch: self.against().and_then(|own| self.worst_stretch(own)),
        }
    }

    /// `instance`, `trip` if there are trips, `hindsight`, then each method's objective.
    pub(crate) fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let has_trips = self.entries.iter().any(|own| own.id.trip.is_some());
        let names =
            ["instance"].into_iter().chain(has_trips.then_some("trip")).chain(["hindsight"]);
        let names = names.chain(self.columns.iter().map(|own| &*own.name));
        csv.serialize(names.map(|name| Cells::Guarded.text(name)).collect::<Vec<_>>())
            .map_err(io_error)?;
        for (at, Entry { id, cost, .. }) in self.entries.iter().enumerate() {
            let ids = [&id.instance].into_iter().chain(&id.trip).map(|id| Cells::Guarded.text(id));
            let regrets = [0.0].into_iter().chain(self.columns.iter().map(|own| own.regrets()[at]));
            let objectives = regrets.map(|regret| self.objective(cost + regret));
            csv.serialize((ids.collect::<Vec<_>>(), objectives.collect::<Vec<_>>()))
                .map_err(io_error)?;
        }
        csv.flush()
    }
}
