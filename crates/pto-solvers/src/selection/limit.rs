use crate::{Error, Result};

/// Bounds on a weighted sum of the amounts that a [`crate::Selection`] takes.
#[derive(Debug, Clone, PartialEq)]
pub struct Limit {
    pub(crate) name: String,
    /// By ascending item.
    pub(crate) terms: Vec<(usize, f64)>,
    pub(crate) lower: f64,
    pub(crate) upper: f64,
}

impl Limit {
    /// The total amount of these `items`, as yet unbounded. Errors call it by its `name`.
    pub fn count(name: impl Into<String>, items: impl IntoIterator<Item = usize>) -> Self {
        Self::sum(name, items.into_iter().map(|item| (item, 1.0)))
    }

    /// The sum of amount × weight over these `(item, weight)` pairs, as yet unbounded.
    pub fn sum(name: impl Into<String>, terms: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_by_key(|term| term.0);
        Self { name: name.into(), terms, lower: f64::NEG_INFINITY, upper: f64::INFINITY }
    }

    /// Sets its lower bound.
    pub fn at_least(self, lower: f64) -> Self {
        Self { lower, ..self }
    }

    /// Sets its upper bound.
    pub fn at_most(self, upper: f64) -> Self {
        Self { upper, ..self }
    }

    /// Sets both bounds.
    pub fn exactly(self, total: f64) -> Self {
        self.at_least(total).at_most(total)
    }

    pub(crate) fn check(&self, size: usize) -> Result<()> {
        let name = &self.name;
        let mistake = if let Some((item, _)) = self.terms.last().filter(|term| term.0 >= size) {
            format!("{name} has item {item}, but there are only {size}; count items from 0")
        } else if let Some(pair) = self.terms.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            format!("{name} has item {} twice; remove one", pair[0].0)
        } else if let Some((item, weight)) = self.terms.iter().find(|term| !term.1.is_finite()) {
            format!("{name} gives item {item} the weight {weight}; give a finite number")
        } else if self.lower.is_nan() || self.upper.is_nan() {
            format!("{name} has a bound that is not a number; give a number")
        } else {
            return Ok(());
        };
        Err(Error::Invalid(mistake))
    }
}
