//! What tuning chose for each method, and whether that can be trusted.

use apoc_search::{Comparison, MethodResult};

use super::markdown;

/// A row per task and tuned method.
#[derive(Default)]
pub struct TuningTable {
    rows: Vec<Vec<String>>,
    /// How many chose a value at the edge of a grid, and how many did clearly worse for tuning.
    faults: [usize; 2],
}

impl TuningTable {
    pub fn add(&mut self, task: &str, comparison: &Comparison) {
        for MethodResult { name, tuned, .. } in &comparison.methods {
            let Some(tuned) = tuned else { continue };
            let is_worse = tuned.saving.is_some_and(|saving| saving.interval[1] < 0.0);
            self.faults[0] += usize::from(tuned.at_edge());
            self.faults[1] += usize::from(is_worse);
            let regrets = match tuned.untuned_validation.zip(tuned.saving) {
                Some((untuned, saving)) => [
                    format!("{untuned:.3}"),
                    format!("{:.3}", untuned - saving.mean),
                    format!("{:+.3} ± {:.3}", saving.mean, saving.interval[1] - saving.mean),
                ],
                None => ["–"; 3].map(String::from),
            };
            let edge = if tuned.at_edge() { "yes" } else { "no" };
            let choice = [task.into(), name.clone(), tuned.to_string(), edge.into()];
            self.rows.push([&choice[..], &regrets].concat());
        }
    }

    pub fn markdown(&self) -> String {
        let header = ["Task", "Method", "Chosen", "At an edge", "Untuned", "Tuned", "Saving"];
        let [at_edge, worse] = self.faults;
        format!(
            "Mean validation regret per decision. Of {} tuned methods, {at_edge} chose a value at \
             the edge of a grid, and {worse} did significantly worse than untuned.\n\n{}",
            self.rows.len(),
            markdown(&[&[header.map(String::from).to_vec()], &self.rows[..]].concat())
        )
    }
}
