//! Finds features that give the target away.

/// Fewer pairs than this agree by chance.
const FEWEST: f64 = 10.0;
const CORRELATION: f64 = 0.995;
const EQUAL_SHARE: f64 = 0.9;
/// Pairs are looked for among this many features.
pub(crate) const WIDEST: usize = 200;

/// How closely a feature follows the target, gathered pair by pair (Welford's method).
#[derive(Clone, Default)]
pub(crate) struct Likeness {
    count: f64,
    means: [f64; 2],
    squares: [f64; 2],
    product: f64,
    non_zero: f64,
    equal: f64,
}

impl Likeness {
    pub(crate) fn add(&mut self, feature: f64, target: f64) {
        if feature.is_nan() || target.is_nan() {
            return;
        }
        self.count += 1.0;
        let steps = [feature - self.means[0], target - self.means[1]];
        self.means = [0, 1].map(|side| self.means[side] + steps[side] / self.count);
        self.squares[0] += steps[0] * (feature - self.means[0]);
        self.squares[1] += steps[1] * (target - self.means[1]);
        self.product += steps[0] * (target - self.means[1]);
        // Two sparse columns agree on their zeros whatever they mean.
        if feature != 0.0 || target != 0.0 {
            self.non_zero += 1.0;
            self.equal += f64::from((feature - target).abs() <= 1e-3 * target.abs());
        }
    }

    /// Whether it is the target in other units, or a copy in all but a few rows.
    pub(crate) fn is_close(&self) -> bool {
        let correlation = self.product / (self.squares[0].sqrt() * self.squares[1].sqrt());
        self.non_zero >= FEWEST
            && (correlation.abs() >= CORRELATION || self.equal >= EQUAL_SHARE * self.non_zero)
    }
}

/// Two positions at which the numbers of every row add up to its target, as parts of a total do.
pub(crate) fn summands(rows: &[(Vec<f64>, f64)]) -> Option<[usize; 2]> {
    let width = rows.first()?.0.len().min(WIDEST);
    let add_up = |&[one, other]: &[usize; 2]| {
        let parts = || rows.iter().map(|row| (row.0[one], row.0[other], row.1));
        let both = parts().filter(|(a, b, _)| a.abs() > 0.0 && b.abs() > 0.0);
        !parts().any(|(a, b, sum)| (a + b - sum).abs() > 1e-9 * sum.abs())
            && both.filter(|row| !row.2.is_nan()).count() as f64 >= FEWEST
    };
    (0..width).flat_map(|other| (0..other).map(move |one| [one, other])).find(add_up)
}
