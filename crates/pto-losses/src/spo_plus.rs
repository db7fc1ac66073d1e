use pto_solvers::Decision;

use crate::{Example, Kind, Loss, Result};

pub(crate) const KIND: Kind =
    Kind::new("spo-plus", |_, _| Box::<SpoPlus>::default()).with_solves(1.0);

/// SPO+, `max_z (2ĉ − c) · (z* − z)`, with subgradient `2 (z* − z)` at the maximiser: a convex
/// upper bound on regret (Elmachtoub & Grigas 2022).
///
/// Where the solver cannot prove its answer, as with negative cycles, `z*` and the predicted
/// decision compete with that answer, so that SPO+ ≥ regret ≥ 0 still holds.
#[derive(Default)]
struct SpoPlus {
    reflected: Vec<f64>,
    rival: Decision,
    chosen: Decision,
}

impl Loss for SpoPlus {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let (costs, tasks) = (example.truth.costs(), example.truth.tasks());
        self.reflected.clear();
        self.reflected.extend(predicted.iter().zip(costs).map(|(guess, cost)| 2.0 * guess - cost));
        let share = 1.0 / tasks.len() as f64;
        let mut sum = 0.0;
        for task in tasks {
            let optimum = task.optimum();
            let proven = task.problem().minimize(&self.reflected, &mut self.rival)?;
            let mut value = optimum.dot(&self.reflected) - self.rival.dot(&self.reflected);
            if !proven {
                task.problem().minimize(predicted, &mut self.chosen)?;
                // (2ĉ − c) · (z* − ẑ) is the regret plus twice this lead. An exact ẑ never trails
                // z* under ĉ; an unproven one may, and must not earn a discount for it.
                let lead = (optimum.dot(predicted) - self.chosen.dot(predicted)).max(0.0);
                let bound = self.chosen.dot(costs) - task.cost() + 2.0 * lead;
                if bound > value {
                    value = bound;
                    std::mem::swap(&mut self.rival, &mut self.chosen);
                }
            }
            // Otherwise z* itself is the best candidate, with no loss and no slope.
            if value >= 0.0 {
                sum += value;
                optimum.add_to(gradient, 2.0 * share);
                self.rival.add_to(gradient, -2.0 * share);
            }
        }
        Ok(share * sum)
    }
}
