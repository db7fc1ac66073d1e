use std::collections::HashMap;

use super::program::{Row, Variable};
use crate::{Error, Result, Sense};

/// A linear or mixed-integer model, as its file or its [builder](Self::builder) states it.
#[derive(Debug, Clone)]
pub struct LinearModel {
    pub(super) sense: Sense,
    pub(super) constant: f64,
    pub(super) names: Vec<String>,
    pub(super) objective: Vec<f64>,
    pub(super) variables: Vec<Variable>,
    pub(super) constraints: Vec<Constraint>,
    positions: HashMap<String, usize>,
}

/// Which of a row's bounds is its right-hand side.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Relation {
    AtMost,
    AtLeast,
    Equal,
}

#[derive(Debug, Clone)]
pub(super) struct Constraint {
    pub(super) name: String,
    pub(super) terms: Vec<(usize, f64)>,
    /// A number on the left-hand side.
    pub(super) constant: f64,
    pub(super) relation: Relation,
    pub(super) rhs: f64,
    /// How far an inequality's other bound is from the right-hand side.
    pub(super) range: f64,
}

impl Constraint {
    pub(super) fn new(name: String, relation: Relation) -> Self {
        Self { name, terms: Vec::new(), constant: 0.0, relation, rhs: 0.0, range: f64::INFINITY }
    }

    /// The row at this right-hand side, with each variable once and no zeros.
    pub(super) fn row(&self, rhs: f64) -> Row {
        let mut sorted = self.terms.clone();
        sorted.sort_by_key(|term| term.0);
        let merge = |same: &[(usize, f64)]| (same[0].0, same.iter().map(|term| term.1).sum());
        let terms = sorted.chunk_by(|a, b| a.0 == b.0).map(merge).filter(|term| term.1 != 0.0);
        let rhs = rhs - self.constant;
        let beyond = |range: f64| if range.is_finite() { rhs + range } else { range };
        let (lower, upper) = match self.relation {
            Relation::AtMost => (beyond(-self.range), rhs),
            Relation::AtLeast => (rhs, beyond(self.range)),
            Relation::Equal => (rhs, rhs),
        };
        Row { terms: terms.collect(), lower, upper }
    }
}

impl LinearModel {
    /// Whether the objective is minimised or maximised.
    pub fn sense(&self) -> Sense {
        self.sense
    }

    /// The variables' names, in the order of their first appearance.
    pub fn variables(&self) -> &[String] {
        &self.names
    }

    pub(super) fn empty(sense: Sense) -> Self {
        let (names, objective, variables, constraints, positions) = Default::default();
        Self { sense, constant: 0.0, names, objective, variables, constraints, positions }
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// The variable's position. A new one is continuous and not negative.
    pub(super) fn declare(&mut self, name: &str) -> usize {
        self.position(name).unwrap_or_else(|| {
            self.positions.insert(name.into(), self.names.len());
            self.names.push(name.into());
            self.objective.push(0.0);
            self.variables.push(Variable { lower: 0.0, upper: f64::INFINITY, integer: false });
            self.names.len() - 1
        })
    }

    pub(super) fn find_variable(&self, name: &str) -> Result<usize> {
        self.position(name).ok_or_else(|| {
            Error::Invalid(format!(
                "item `{name}` is not a variable of the model; name each item as the model's \
                 file does{}",
                such_as(name, self.names.iter())
            ))
        })
    }

    /// The constraint called `name`, or else the one that Pyomo renamed from it.
    pub(super) fn find_constraint(&self, name: &str) -> Result<usize> {
        let names = || self.constraints.iter().map(|constraint| &constraint.name);
        let renamed = ["c_u_", "c_l_", "c_e_"].map(|prefix| format!("{prefix}{name}_"));
        for wanted in [name].into_iter().chain(renamed.iter().map(String::as_str)) {
            let mut found = names().enumerate().filter(|(_, stated)| *stated == wanted);
            match (found.next(), found.next()) {
                (Some((position, _)), None) => return Ok(position),
                (Some(_), Some(_)) => {
                    return Err(Error::Invalid(format!(
                        "the model has several constraints named `{name}`; give each its own name"
                    )));
                }
                _ => {}
            }
        }
        Err(Error::Invalid(format!(
            "the model has no constraint named `{name}`; name it as the model's file does{}",
            such_as(name, names())
        )))
    }
}

/// The end of a message, with the `names` that look most like `wanted`.
///
/// Modelling tools rewrite punctuation, so letters and digits alone are compared.
fn such_as<'a>(wanted: &str, names: impl Iterator<Item = &'a String>) -> String {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let wanted = letters(wanted);
    let mut names: Vec<_> = names.collect();
    names.sort_by_cached_key(|name| {
        let spelled = letters(name);
        let shared = spelled.chars().zip(wanted.chars()).take_while(|(a, b)| a == b).count();
        (spelled != wanted, std::cmp::Reverse(shared))
    });
    let quoted: Vec<_> = names.iter().take(3).map(|name| format!("`{name}`")).collect();
    if quoted.is_empty() { String::new() } else { format!(", such as {}", quoted.join(", ")) }
}
