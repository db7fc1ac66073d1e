//! Comparisons as Markdown.

use apoc_search::{Comparison, Estimate, MethodResult};

/// The measure that a task's literature uses.
#[derive(Debug, Clone, Copy)]
pub enum Scale {
    Mean,
    Total,
    /// Total regret, in percent of the summed optima.
    Percent,
}

impl Scale {
    /// `estimate`, which is of a mean regret in `comparison`, as its mean and half-width here.
    pub fn of(self, comparison: &Comparison, estimate: Estimate) -> (f64, f64) {
        let (decisions, optimum) = comparison
            .chance
            .test
            .first()
            .map_or((0.0, 1.0), |all| (all.each.len() as f64, all.optimum));
        let factor = match self {
            Self::Mean => 1.0,
            Self::Total => decisions,
            Self::Percent => 100.0 * decisions / optimum,
        };
        (factor * estimate.mean, factor * (estimate.interval[1] - estimate.mean))
    }

    /// A method's regret and its interval.
    pub fn regret(self, comparison: &Comparison, method: &MethodResult) -> String {
        let (mean, margin) = self.of(comparison, comparison.regret(method));
        format!("{mean:.2} ± {margin:.2}")
    }
}

/// `a − b` with its paired interval, both being results on `comparison`'s test data.
pub fn versus(scale: Scale, comparison: &Comparison, a: &MethodResult, b: &MethodResult) -> String {
    let (mean, margin) = scale
        .of(comparison, Estimate::difference(&a.by_seed(), &b.by_seed(), comparison.instances));
    format!("{mean:+.2} ± {margin:.2}")
}

/// A table whose first row is its header.
pub fn markdown(rows: &[Vec<String>]) -> String {
    let mut lines: Vec<String> =
        rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    if let Some(header) = rows.first() {
        lines.insert(1, format!("|---|{}\n", "--:|".repeat(header.len().saturating_sub(1))));
    }
    lines.concat()
}
