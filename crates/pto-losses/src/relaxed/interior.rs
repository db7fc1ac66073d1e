//! A primal-dual interior-point method for `min q · x + γ ‖x‖² − μ Σ ln(slack)` over a polytope.
//!
//! Each inequality gets a variable `s` for its sum, so the constraints are `A x − s = 0` or
//! `A x = b`, and bounds. They are met up to `δ y`, where `y` are their prices. That tiny give keeps
//! the problem well posed when rows repeat or the polytope has no interior.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::{factor, solve};
use faer::{Mat, MatMut, Par};
use pto_solvers::Polytope;

use super::envelope::Envelope;

/// `δ`, for rows whose largest coefficient is 1.
const GIVE: f64 = 1e-10;
/// The share by which the diagonal grows, so that rounding cannot make the matrix indefinite.
const RIDGE: f64 = 1e-14;
/// How far the slacks' products with their prices may be from `μ`, as a share of it.
const CENTRED: f64 = 1e-7;
const MAX_ITERATIONS: usize = 100;

/// A finite bound on one variable.
struct Bound {
    variable: usize,
    /// 1 for a lower bound and −1 for an upper one.
    sign: f64,
    /// Kept apart from the variable, whose precision near 1 would not do.
    slack: f64,
    price: f64,
    /// What `slack × price` should become.
    aim: f64,
}

impl Bound {
    /// The changes in slack and price that go with a Newton `step` of the variables.
    fn changes(&self, step: &[f64]) -> (f64, f64) {
        let slack = self.sign * step[self.variable];
        (slack, (self.aim - self.price * slack) / self.slack - self.price)
    }
}

#[derive(Default)]
pub(super) struct Interior {
    /// `x`, then each `s`.
    values: Vec<f64>,
    /// Each `s`'s row.
    sums: Vec<usize>,
    bounds: Vec<Bound>,
    /// Each row's factor, right-hand side and price.
    scales: Vec<f64>,
    sides: Vec<f64>,
    prices: Vec<f64>,
    /// The inverse of each variable's curvature: `S` in `A S Aᵀ`.
    slopes: Vec<f64>,
    /// Holds the factor where it is narrow. Otherwise `dense` does.
    narrow: Option<Envelope>,
    dense: Option<Mat<f64>>,
    has_factor: bool,
}

impl Interior {
    /// The minimiser `x`. If rounding stalls the method, the last point on the way to it.
    pub(super) fn solve(&mut self, polytope: &Polytope, q: &[f64], gamma: f64, mu: f64) -> &[f64] {
        self.start(polytope, q.iter().fold(mu.max(1.0), |largest, cost| cost.abs().max(largest)));
        // The share of the first point's violation of the linear conditions that is left.
        let mut violation = 1.0;
        for iteration in 0..=MAX_ITERATIONS {
            let products = || self.bounds.iter().map(|bound| bound.slack * bound.price);
            let centred = products().all(|product| (product - mu).abs() <= CENTRED * mu);
            let gap = products().sum::<f64>() / self.bounds.len().max(1) as f64;
            let done = (centred && violation < 1e-12) || iteration == MAX_ITERATIONS;
            if !self.factorise(polytope, q.len(), gamma) || done {
                break;
            }
            // Mehrotra's rule: a trial step towards μ shows how far the gap can fall at once.
            self.bounds.iter_mut().for_each(|bound| bound.aim = mu);
            let (mut step, mut price_step) = self.newton(polytope, q, gamma);
            if gap > 2.0 * mu {
                let length = self.longest(&step);
                let aim = mu.max(gap * (1.0 - length).powi(2).max(1e-3));
                for bound in &mut self.bounds {
                    let (slack, price) = bound.changes(&step);
                    bound.aim = (aim - length * length * slack * price).max(0.1 * aim);
                }
                (step, price_step) = self.newton(polytope, q, gamma);
            }
            if !step.iter().chain(&price_step).all(|change| change.is_finite()) {
                break;
            }
            let length = self.longest(&step);
            for bound in &mut self.bounds {
                let (slack, price) = bound.changes(&step);
                bound.slack += length * slack;
                bound.price += length * price;
            }
            self.values.iter_mut().zip(step).for_each(|(value, change)| *value += length * change);
            self.prices
                .iter_mut()
                .zip(price_step)
                .for_each(|(price, change)| *price += length * change);
            violation *= 1.0 - length;
        }
        &self.values[..q.len()]
    }

    /// The gradient of `costs · x` in `q`, at the last solution.
    pub(super) fn sensitivity(&self, polytope: &Polytope, costs: &[f64]) -> Vec<f64> {
        let mut pull = costs.to_vec();
        pull.resize(self.values.len(), 0.0);
        let (step, _) = self.respond(polytope, pull, vec![0.0; self.sides.len()]);
        if step.iter().all(|slope| slope.is_finite()) { step } else { Vec::new() }
    }

    /// Starts in the middle of the box, with every slack times its price equal to `gap`.
    fn start(&mut self, polytope: &Polytope, gap: f64) {
        let (count, rows) = (polytope.columns.len(), polytope.rows.len());
        let mut largest = vec![0.0; rows];
        let mut spans = vec![(0.0, 0.0); rows];
        for &(row, value) in polytope.columns.iter().flat_map(|column| &column.entries) {
            largest[row] = value.abs().max(largest[row]);
            spans[row] = (spans[row].0 + value.min(0.0), spans[row].1 + value.max(0.0));
        }
        self.scales =
            largest.iter().map(|&size| if size > 0.0 { 1.0 / size } else { 0.0 }).collect();
        (self.values, self.sides, self.prices) =
            (vec![0.5; count], vec![0.0; rows], vec![0.0; rows]);
        let bound = |variable, sign, slack: f64| Bound {
            variable,
            sign,
            slack,
            price: gap / slack,
            aim: gap,
        };
        self.bounds = (0..count)
            .flat_map(|variable| [1.0, -1.0].map(|sign| bound(variable, sign, 0.5)))
            .collect();
        self.narrow = Envelope::of(polytope);
        self.sums.clear();
        for (row, &(lower, upper)) in polytope.rows.iter().enumerate() {
            let scale = self.scales[row];
            if scale == 0.0 || lower == upper {
                self.sides[row] = if scale == 0.0 { 0.0 } else { scale * upper };
                continue;
            }
            let (lower, upper) = (scale * lower, scale * upper);
            let (from, to) = (lower.max(scale * spans[row].0), upper.min(scale * spans[row].1));
            let margin = 0.25 * (upper - lower).min(1.0);
            let value = (0.5 * (from + to)).max(lower + margin).min(upper - margin);
            for (sign, slack) in [(1.0, value - lower), (-1.0, upper - value)] {
                if slack.is_finite() {
                    self.bounds.push(bound(self.values.len(), sign, slack));
                }
            }
            self.values.push(value);
            self.sums.push(row);
        }
    }

    /// Factorises `A S Aᵀ + δ I` at the current point, and returns whether that worked.
    fn factorise(&mut self, polytope: &Polytope, count: usize, gamma: f64) -> bool {
        let mut curvatures = vec![2.0 * gamma; count];
        curvatures.resize(self.values.len(), 0.0);
        self.bounds
            .iter()
            .for_each(|bound| curvatures[bound.variable] += bound.price / bound.slack);
        self.slopes = curvatures.iter().map(|curvature| 1.0 / curvature).collect();
        self.has_factor = match &mut self.narrow {
            Some(matrix) => {
                matrix.clear();
                for (column, slope) in polytope.columns.iter().zip(&self.slopes) {
                    for (at, &(row, value)) in column.entries.iter().enumerate() {
                        let below = column.entries[at..].iter();
                        below.for_each(|&(other, by)| matrix.add(other, row, slope * value * by));
                    }
                }
                matrix.rescale(&self.scales, |diagonal| diagonal * (1.0 + RIDGE) + GIVE);
                let slacks = self.sums.iter().zip(&self.slopes[count..]);
                slacks.for_each(|(&row, &slope)| matrix.add(row, row, slope));
                matrix.factorise()
            }
            None => self.factorise_dense(polytope, count),
        };
        self.has_factor
    }

    fn factorise_dense(&mut self, polytope: &Polytope, count: usize) -> bool {
        let rows = self.sides.len();
        let mut matrix = Mat::<f64>::zeros(rows, rows);
        for (column, slope) in polytope.columns.iter().zip(&self.slopes) {
            for (at, &(row, value)) in column.entries.iter().enumerate() {
                let below = matrix.col_as_slice_mut(row);
                column.entries[at..]
                    .iter()
                    .for_each(|&(other, by)| below[other] += slope * value * by);
            }
        }
        for row in 0..rows {
            let below = matrix.col_as_slice_mut(row).iter_mut().zip(&self.scales).skip(row);
            below.for_each(|(entry, scale)| *entry *= scale * self.scales[row]);
            matrix[(row, row)] = matrix[(row, row)] * (1.0 + RIDGE) + GIVE;
        }
        self.sums
            .iter()
            .zip(&self.slopes[count..])
            .for_each(|(&row, slope)| matrix[(row, row)] += slope);

        let (serial, tuning) = (Par::Seq, Default::default());
        let mut scratch =
            MemBuffer::new(factor::cholesky_in_place_scratch::<f64>(rows, serial, tuning));
        let stack = MemStack::new(&mut scratch);
        let outcome =
            factor::cholesky_in_place(matrix.as_mut(), Default::default(), serial, stack, tuning);
        self.dense = Some(matrix);
        outcome.is_ok()
    }

    /// The Newton step of the variables and of the rows' prices, towards the bounds' aims.
    fn newton(&self, polytope: &Polytope, q: &[f64], gamma: f64) -> (Vec<f64>, Vec<f64>) {
        let mut pull = self.transposed(polytope, &self.prices);
        for ((pull, cost), value) in pull.iter_mut().zip(q).zip(&self.values) {
            *pull += cost + 2.0 * gamma * value;
        }
        self.bounds
            .iter()
            .for_each(|bound| pull[bound.variable] -= bound.sign * bound.aim / bound.slack);
        let mut excess = self.product(polytope, &self.values);
        for ((excess, side), price) in excess.iter_mut().zip(&self.sides).zip(&self.prices) {
            *excess -= side + GIVE * price;
        }
        self.respond(polytope, pull, excess)
    }

    /// Solves `Δx / S + Aᵀ Δy = −pull` and `A Δx − δ Δy = −excess`.
    fn respond(
        &self,
        polytope: &Polytope,
        pull: Vec<f64>,
        excess: Vec<f64>,
    ) -> (Vec<f64>, Vec<f64>) {
        let mut step: Vec<f64> = pull.iter().zip(&self.slopes).map(|(pull, s)| -s * pull).collect();
        let mut prices = self.product(polytope, &step);
        prices.iter_mut().zip(excess).for_each(|(price, excess)| *price += excess);
        match (&self.narrow, &self.dense) {
            (Some(factor), _) if self.has_factor => factor.solve(&mut prices),
            (None, Some(factor)) if self.has_factor => {
                let column = MatMut::from_column_major_slice_mut(&mut prices, factor.nrows(), 1);
                solve::solve_in_place(factor.as_ref(), column, Par::Seq, MemStack::new(&mut []));
            }
            _ => return (vec![0.0; step.len()], prices),
        }
        let pushes = self.transposed(polytope, &prices).into_iter().zip(&self.slopes);
        step.iter_mut().zip(pushes).for_each(|(change, (push, slope))| *change -= slope * push);
        (step, prices)
    }

    /// The longest step, up to 1, that stops short of every bound.
    fn longest(&self, step: &[f64]) -> f64 {
        let fall = |bound: &Bound| {
            let (slack, price) = bound.changes(step);
            (-slack / bound.slack).max(-price / bound.price)
        };
        (0.995 / self.bounds.iter().map(fall).fold(0.0, f64::max)).min(1.0)
    }

    /// `A x − s`.
    fn product(&self, polytope: &Polytope, values: &[f64]) -> Vec<f64> {
        let mut rows = vec![0.0; self.sides.len()];
        for (column, value) in polytope.columns.iter().zip(values) {
            column.entries.iter().for_each(|&(row, by)| rows[row] += by * value);
        }
        rows.iter_mut().zip(&self.scales).for_each(|(row, scale)| *row *= scale);
        let sums = self.sums.iter().zip(&values[polytope.columns.len()..]);
        sums.for_each(|(&row, value)| rows[row] -= value);
        rows
    }

    /// The transpose of [`Self::product`].
    fn transposed(&self, polytope: &Polytope, prices: &[f64]) -> Vec<f64> {
        let scaled: Vec<f64> =
            prices.iter().zip(&self.scales).map(|(y, scale)| y * scale).collect();
        let columns = polytope.columns.iter();
        let pulls =
            columns.map(|column| column.entries.iter().map(|&(row, by)| by * scaled[row]).sum());
        pulls.chain(self.sums.iter().map(|&row| -prices[row])).collect()
    }
}
