//! A schedule or a battery's trades, slot by slot.

use datasets::Instance;
use pto_solvers::Solution;
use serde::{Deserialize, Serialize};

/// A week of quarter-hours, with room for a change of the clocks. Later slots are not drawn.
pub(super) const MOST_SLOTS: usize = 676;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Timeline {
    pub(crate) slots: Vec<Slot>,
    pub(crate) model: Trajectory,
    pub(crate) best: Trajectory,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Slot {
    pub(crate) item: String,
    /// Its place in time. Unavailable and missing slots leave gaps.
    pub(crate) position: usize,
    pub(crate) actual: f64,
    pub(crate) predicted: f64,
}

/// One of the two decisions.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Trajectory {
    /// For each slot: 1 if it runs, or what is sold less what is bought.
    pub(crate) amounts: Vec<f64>,
    /// A store's level at the start, and after each slot. A schedule has none.
    pub(crate) levels: Vec<f64>,
    /// What its starts or its wear cost.
    pub(crate) fixed_cost: f64,
}

impl Timeline {
    pub(super) fn new(
        instance: &Instance,
        [actual, predicted]: [&[f64]; 2],
        [model, best]: [&Solution; 2],
    ) -> Self {
        let size = actual.len().min(MOST_SLOTS);
        let slot = |slot: usize| Slot {
            item: instance.items()[slot].to_string(),
            position: instance.positions().get(slot).copied().unwrap_or(slot),
            actual: actual[slot],
            predicted: predicted[slot],
        };
        let plan = |Solution { decision, others, .. }: &Solution| Trajectory {
            amounts: decision.to_dense(size),
            // A store lists these first.
            levels: others.iter().take(size + 1).map(|other| other.1).collect(),
            fixed_cost: decision.fixed_cost(),
        };
        Self { slots: (0..size).map(slot).collect(), model: plan(model), best: plan(best) }
    }

    pub(crate) fn is_storage(&self) -> bool {
        !self.model.levels.is_empty()
    }
}
