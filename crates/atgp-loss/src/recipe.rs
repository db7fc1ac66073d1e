//! Any loss as data, so that it can be searched for, saved, explained and built again.

mod component;
mod sum;

use std::fmt;

use pto_losses::{Error, Kind, Loss, Result, Setup, require_linear};
use pto_solvers::Problem;
use serde::{Deserialize, Serialize};

pub use component::Component;
use sum::Sum;

/// One weighted part of a [`Recipe`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Term {
    /// Its weight in the sum.
    pub weight: f64,
    /// The loss, or the family of ATGP rows.
    pub component: Component,
    /// ATGP's temperature γ.
    pub gamma: f64,
    /// ATGP weights each row by `|L_r·c|` to this power, from 0 to 1.
    pub gap: f64,
    /// Whether ATGP takes the mean over its rows. The paper takes the sum.
    pub mean: bool,
}

impl Term {
    /// `component` with weight 1. Rows get equation 3 as it stands, at γ = 1.
    pub fn new(component: Component) -> Self {
        Self { weight: 1.0, component, gamma: 1.0, gap: 0.0, mean: false }
    }

    /// The same term at temperature `gamma`.
    pub fn with_gamma(self, gamma: f64) -> Self {
        Self { gamma, ..self }
    }

    /// The same term with this gap weighting.
    pub fn with_gap(self, gap: f64) -> Self {
        Self { gap, ..self }
    }

    /// The same term as `weight` times a mean over its rows.
    pub fn weighted(self, weight: f64) -> Self {
        Self { weight, mean: true, ..self }
    }
}

/// A weighted sum of losses. Its numbers suit costs with a standard deviation of 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recipe {
    /// The parts of the sum.
    pub terms: Vec<Term>,
}

impl Recipe {
    /// The sum of `terms`.
    pub fn new(terms: impl IntoIterator<Item = Term>) -> Self {
        Self { terms: terms.into_iter().collect() }
    }

    /// One loss of `pto-losses`, with its default parameter unless one is given.
    pub fn baseline(kind: &str, parameter: Option<f64>) -> Self {
        Self::new([Term::new(Component::baseline(kind, parameter))])
    }

    /// Fails, with the reason, if a number is out of range or a term cannot train for `problem`.
    pub fn check(&self, problem: &dyn Problem) -> Result<()> {
        for term in &self.terms {
            match &term.component {
                Component::Baseline { kind, .. } => Kind::named(kind)?.check(problem)?,
                Component::Decisions { .. } => require_linear("comparing decisions", problem)?,
                _ if !problem.quantities().is_empty() => {
                    require_linear("comparing items", problem)?
                }
                _ => {}
            }
        }
        self.build(&Setup::new(0)).map(drop)
    }

    /// Builds the loss for one training run.
    pub fn build(&self, setup: &Setup) -> Result<Box<dyn Loss>> {
        let mut parts = Vec::new();
        for (position, term) in (0..).zip(&self.terms) {
            require(term.weight > 0.0, "a term's weight", term.weight, "above 0")?;
            let mut setup = *setup;
            setup.seed = setup.seed.wrapping_add(position);
            parts.push((term.weight, component::build(term, &setup)?));
        }
        match parts.len() {
            0 => Err(Error::Invalid("the loss has no terms; give it at least one".into())),
            1 if parts[0].0 == 1.0 => Ok(parts.swap_remove(0).1),
            _ => Ok(Box::new(Sum::new(parts))),
        }
    }
}

/// One line per term, for people.
impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total: f64 = self.terms.iter().map(|term| term.weight).sum();
        for (position, term) in self.terms.iter().enumerate() {
            if position > 0 {
                writeln!(f)?;
            }
            if self.terms.len() > 1 {
                write!(f, "{:3.0}% ", 100.0 * term.weight / total)?;
            }
            write!(f, "{}", term.component)?;
            if !matches!(term.component, Component::Baseline { .. }) {
                write!(f, "; γ = {:.2}", term.gamma)?;
            }
            if term.gap > 0.0 {
                write!(f, ", {:.0}% weighted by the cost of a mistake", 100.0 * term.gap)?;
            }
        }
        Ok(())
    }
}

fn require(holds: bool, name: &str, value: f64, range: &str) -> Result<()> {
    if holds && value.is_finite() {
        return Ok(());
    }
    Err(Error::Invalid(format!("{name} is {value}; give a number {range}")))
}
