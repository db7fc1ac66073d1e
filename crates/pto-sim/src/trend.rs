//! How the savings built up over time, in a size that does not grow with the table.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{DecisionId, Ledger, Method, Stretch};

const MOST_POINTS: usize = 150;
/// With more months than this, years are listed.
const MOST_MONTHS: usize = 120;
/// Decisions without dates are listed in this many runs.
const RUNS: usize = 12;

/// A model's savings over time.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trend {
    /// The oldest decision.
    pub first: DecisionId,
    /// The newest.
    pub last: DecisionId,
    /// For each baseline, the total saved against it at evenly spread decisions, from 0 on.
    pub running: Vec<Vec<f64>>,
    /// `month`, `year` or `period`.
    pub unit: String,
    /// One of each of those.
    pub periods: Vec<Period>,
}

/// A month, a year or some other run of decisions.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Period {
    /// `2024-03`
    pub name: String,
    /// How many it has.
    pub decisions: usize,
    /// Each method's objectives, summed.
    pub totals: Vec<f64>,
}

impl Ledger {
    /// How the savings built up; none without a decision.
    pub fn trend(&self) -> Option<Trend> {
        let (count, points) = (self.ids.len(), self.ids.len().min(MOST_POINTS));
        let running = |baseline: &Method| {
            let sums = self.savings(baseline).scan(0.0, |sum, saving| {
                *sum += saving;
                Some(*sum)
            });
            let sums: Vec<f64> = [0.0].into_iter().chain(sums).collect();
            (0..=points).map(|point| sums[point * count / points]).collect()
        };
        let (first, last) = (self.ids.first()?.clone(), self.ids.last()?.clone());
        let (unit, runs) = self.periods();
        let period = |(name, run): (String, Range<usize>)| {
            let total = |method: &Method| {
                self.objective(
                    method.account.decisions[run.clone()]
                        .iter()
                        .map(|decision| decision.cost)
                        .sum(),
                )
            };
            Period { name, decisions: run.len(), totals: self.methods.iter().map(total).collect() }
        };
        Some(Trend {
            first,
            last,
            running: self.methods[1..].iter().map(running).collect(),
            unit: unit.into(),
            periods: runs.into_iter().map(period).collect(),
        })
    }

    fn periods(&self) -> (&'static str, Vec<(String, Range<usize>)>) {
        let by_name = |name: &dyn Fn((i16, i8)) -> String| {
            let mut runs: Vec<(String, Range<usize>)> = Vec::new();
            for (at, &month) in self.months.iter().enumerate() {
                let name = name(month?);
                match runs.last_mut().filter(|last| last.0 == name) {
                    Some(last) => last.1.end = at + 1,
                    None => runs.push((name, at..at + 1)),
                }
            }
            (runs.len() <= MOST_MONTHS).then_some(runs)
        };
        if let Some(months) = by_name(&|(year, month)| format!("{year}-{month:02}")) {
            return ("month", months);
        }
        if let Some(years) = by_name(&|(year, _)| year.to_string()) {
            return ("year", years);
        }
        let (count, size) = (self.ids.len(), self.ids.len().div_ceil(RUNS));
        let run = |start: usize| {
            (format!("from {}", self.ids[start].instance), start..count.min(start + size))
        };
        ("period", (0..count).step_by(size).map(run).collect())
    }

    /// The run of decisions over which the running total against `baseline` falls furthest.
    pub(crate) fn worst_stretch(&self, baseline: &Method) -> Option<Stretch> {
        let (run, loss) = deepest_fall(self.savings(baseline))?;
        let id = |at: usize| self.ids[at].instance.clone();
        Some(Stretch { first: id(run.start), last: id(run.end - 1), decisions: run.len(), loss })
    }
}

/// The run of `steps` with the lowest sum, and how far that is below 0, if any is.
fn deepest_fall(steps: impl Iterator<Item = f64>) -> Option<(Range<usize>, f64)> {
    let (mut start, mut fall, mut deepest) = (0, 0.0, None);
    for (at, step) in steps.enumerate() {
        fall -= step;
        if fall <= 0.0 {
            (start, fall) = (at + 1, 0.0);
        } else if deepest.as_ref().is_none_or(|(_, most)| fall > *most) {
            deepest = Some((start..at + 1, fall));
        }
    }
    deepest
}

#[cfg(test)]
mod tests {
    use super::deepest_fall;

    #[test]
    fn the_worst_stretch_is_the_worst_of_all_runs() {
        for code in 0..5usize.pow(6) {
            let steps: Vec<f64> =
                (0..6).map(|at| (code / 5usize.pow(at) % 5) as f64 - 2.0).collect();
            let runs = (0..6).flat_map(|from| (from..6).map(move |to| from..to + 1));
            let worst = runs.map(|run| -steps[run].iter().sum::<f64>()).fold(0.0, f64::max);
            let found = deepest_fall(steps.iter().copied());
            assert_eq!(found.as_ref().map_or(0.0, |deepest| deepest.1), worst);
            assert!(found.is_none_or(|(run, fall)| steps[run].iter().sum::<f64>() == -fall));
        }
    }
}
