//! Constraints as plain numbers, apart from any objective.

/// A row may be off by this share of the size of its terms.
const TOLERANCE: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Variable {
    pub(super) lower: f64,
    pub(super) upper: f64,
    pub(super) integer: bool,
}

impl Variable {
    pub(super) fn is_bounded(&self) -> bool {
        self.lower.is_finite() && self.upper.is_finite()
    }

    /// Narrows it so that `lower ≤ coefficient × x ≤ upper`.
    pub(super) fn narrow(&mut self, coefficient: f64, lower: f64, upper: f64) {
        let (from, to) = if coefficient > 0.0 { (lower, upper) } else { (upper, lower) };
        self.lower = self.lower.max(from / coefficient);
        self.upper = self.upper.min(to / coefficient);
        if self.integer {
            (self.lower, self.upper) = ((self.lower - 1e-9).ceil(), (self.upper + 1e-9).floor());
        }
        // Bounds that only rounding sets apart, either way round, are equal.
        if self.is_bounded() && (self.upper - self.lower).abs() <= 1e-13 * self.lower.abs() {
            self.upper = self.lower;
        }
    }

    /// The least and the greatest `coefficient × x`.
    pub(super) fn span(&self, coefficient: f64) -> (f64, f64) {
        let (a, b) = (coefficient * self.lower, coefficient * self.upper);
        (a.min(b), a.max(b))
    }
}

/// `lower ≤ terms · x ≤ upper`, with each variable at most once and no coefficient zero.
#[derive(Debug, Clone)]
pub(super) struct Row {
    pub(super) terms: Vec<(usize, f64)>,
    pub(super) lower: f64,
    pub(super) upper: f64,
}

impl Row {
    /// The least and the greatest sum that the variables' bounds allow, leaving out `except`.
    pub(super) fn span(&self, variables: &[Variable], except: Option<usize>) -> (f64, f64) {
        let others = self.terms.iter().filter(|term| Some(term.0) != except);
        let spans = others.map(|&(position, coefficient)| variables[position].span(coefficient));
        spans.fold((0.0, 0.0), |sum, span| (sum.0 + span.0, sum.1 + span.1))
    }

    pub(super) fn largest_coefficient(&self) -> f64 {
        self.terms.iter().fold(0.0, |largest, term| term.1.abs().max(largest))
    }

    fn holds(&self, point: &[f64]) -> bool {
        let (mut sum, mut size, mut least) = (0.0, 0.0, f64::INFINITY);
        for &(position, coefficient) in &self.terms {
            let term = coefficient * point[position];
            (sum, size, least) = (sum + term, size + term.abs(), least.min(coefficient.abs()));
        }
        let slack = TOLERANCE * least.max(size);
        self.lower - slack <= sum && sum <= self.upper + slack
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Program {
    pub(super) variables: Vec<Variable>,
    pub(super) rows: Vec<Row>,
}

impl Program {
    pub(super) fn has_integers(&self) -> bool {
        self.variables.iter().any(|variable| variable.integer)
    }

    pub(super) fn nonzeros(&self) -> usize {
        self.rows.iter().map(|row| row.terms.len()).sum()
    }

    /// Its coefficients and variables together, by which most work on it grows.
    pub(super) fn size(&self) -> f64 {
        (self.nonzeros() + self.variables.len()) as f64
    }

    /// Each variable's `(row, coefficient)` pairs.
    pub(super) fn columns(&self) -> Vec<Vec<(usize, f64)>> {
        let mut columns = vec![Vec::new(); self.variables.len()];
        for (number, row) in self.rows.iter().enumerate() {
            row.terms.iter().for_each(|&(position, value)| columns[position].push((number, value)));
        }
        columns
    }

    /// The same, with no variable integer.
    pub(super) fn relaxed(&self) -> Self {
        let relax = |&variable| Variable { integer: false, ..variable };
        Self { variables: self.variables.iter().map(relax).collect(), rows: self.rows.clone() }
    }

    /// A solver's `point`, moved onto bounds and whole numbers, if it then meets every row.
    pub(super) fn accept(&self, mut point: Vec<f64>) -> Option<Vec<f64>> {
        for (value, variable) in point.iter_mut().zip(&self.variables) {
            if !value.is_finite() {
                return None;
            }
            let clean =
                if variable.integer || value.abs() < 1e-12 { value.round() } else { *value };
            *value = clean.max(variable.lower).min(variable.upper);
        }
        self.rows.iter().all(|row| row.holds(&point)).then_some(point)
    }

    /// The variables with the bounds that a few passes over the rows imply.
    pub(super) fn implied_bounds(&self) -> Vec<Variable> {
        let mut variables = self.variables.clone();
        for row in (0..4).flat_map(|_| &self.rows) {
            let spans: Vec<_> = row.terms.iter().map(|&(at, a)| variables[at].span(a)).collect();
            let add = |a: (f64, f64), b: (f64, f64)| (a.0 + b.0, a.1 + b.1);
            // Sums from either end give the other terms' span without subtracting infinities.
            let mut after = vec![(0.0, 0.0); spans.len() + 1];
            (0..spans.len()).rev().for_each(|at| after[at] = add(after[at + 1], spans[at]));
            let mut before = (0.0, 0.0);
            for (at, &(position, coefficient)) in row.terms.iter().enumerate() {
                let (least, most) = add(before, after[at + 1]);
                variables[position].narrow(coefficient, row.lower - most, row.upper - least);
                before = add(before, spans[at]);
            }
        }
        variables
    }
}
