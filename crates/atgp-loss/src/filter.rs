use serde::{Deserialize, Serialize};

/// Narrower Gaussians give the same taps: only the items nearest the centre count.
const MIN_WIDTH: f64 = 1e-3;
/// Bounds the work per tap.
const MAX_ORDER: f64 = 1000.0;

/// A Derivative-of-Gaussian filter: the `order`-th derivative of a Gaussian of this `width`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "(f64, f64)", into = "(f64, f64)")]
#[non_exhaustive]
pub struct Filter {
    /// The paper's `n`. Between whole orders, the two neighbouring unit filters are blended.
    pub order: f64,
    /// The paper's `a`: the Gaussian's standard deviation, in items.
    pub width: f64,
}

impl Filter {
    /// A filter with the paper's parameters `(n, a)`.
    pub fn new(order: f64, width: f64) -> Self {
        Self { order, width }
    }

    /// Equation 5: the unit-norm weights on a reception field of `field` items, centred on it.
    ///
    /// They are all 0 when the derivative vanishes on the field, as an odd order does on one item.
    pub fn taps(&self, field: usize) -> Vec<f64> {
        let order = if self.order > 0.0 { self.order.min(MAX_ORDER) } else { 0.0 };
        let width = self.width.max(MIN_WIDTH);
        let lower = whole_order_taps(order as usize, width, field);
        let upper = whole_order_taps(order as usize + 1, width, field);
        let blend = order.fract();
        unit(lower.iter().zip(upper).map(|(a, b)| (1.0 - blend) * a + blend * b).collect())
    }
}

impl From<(f64, f64)> for Filter {
    fn from((order, width): (f64, f64)) -> Self {
        Self::new(order, width)
    }
}

impl From<Filter> for (f64, f64) {
    fn from(filter: Filter) -> Self {
        (filter.order, filter.width)
    }
}

/// `∂ⁿG/∂xⁿ ∝ Heₙ(−x/a) exp(−x²/2a²)`, through logarithms, because either factor alone can leave
/// the range of a float.
fn whole_order_taps(order: usize, width: f64, field: usize) -> Vec<f64> {
    let centre = (field as f64 - 1.0) / 2.0;
    let signed_logs: Vec<(f64, f64)> = (0..field)
        .map(|tap| {
            let u = (centre - tap as f64) / width;
            let (sign, log) = log_hermite(order, u);
            (sign, log - u * u / 2.0)
        })
        .collect();
    let peak = signed_logs.iter().map(|&(_, log)| log).fold(f64::MIN, f64::max);
    unit(signed_logs.iter().map(|(sign, log)| sign * (log - peak).exp()).collect())
}

/// The sign of the probabilists' Hermite polynomial `Heₙ(u)` and the logarithm of its size.
fn log_hermite(order: usize, u: f64) -> (f64, f64) {
    let (mut previous, mut current, mut log_scale) = (0.0, 1.0_f64, 0.0);
    for n in 0..order {
        (previous, current) = (current, u * current - n as f64 * previous);
        let size = current.abs().max(previous.abs());
        if size > 1e100 {
            (previous, current, log_scale) =
                (previous / size, current / size, log_scale + size.ln());
        }
    }
    (current.signum(), log_scale + current.abs().ln())
}

/// `row` scaled to length 1, unless it is all zeros.
pub(crate) fn unit(mut row: Vec<f64>) -> Vec<f64> {
    let norm = row.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
    if norm > 0.0 {
        row.iter_mut().for_each(|entry| *entry /= norm);
    }
    row
}
