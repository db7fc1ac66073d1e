//! The statements within one section of an LP file.

use super::errors::malformed;
use super::numbers::{bound, coefficient};
use super::tokens::Token::{self, Colon, Compare, Name, Number, Sign, Times};
use crate::linear::model::{Constraint, LinearModel, Relation};
use crate::{Error, Result};

pub(super) struct Statements<'a> {
    tokens: &'a [(Token<'a>, usize)],
    at: usize,
    model: &'a mut LinearModel,
}

fn mirrored(relation: Relation) -> Relation {
    match relation {
        Relation::AtMost => Relation::AtLeast,
        Relation::AtLeast => Relation::AtMost,
        Relation::Equal => Relation::Equal,
    }
}

impl<'a> Statements<'a> {
    pub(super) fn new(tokens: &'a [(Token<'a>, usize)], model: &'a mut LinearModel) -> Self {
        Self { tokens, at: 0, model }
    }

    pub(super) fn objective(&mut self) -> Result<()> {
        self.label();
        let (terms, constant) = self.expression()?;
        terms.iter().for_each(|&(variable, value)| self.model.objective[variable] += value);
        self.model.constant = constant;
        if self.peek(0).is_some() { self.expected("`+`, `-` or `Subject To`") } else { Ok(()) }
    }

    /// `name: terms <= number`, `name: number <= terms` or `name: number <= terms <= number`.
    pub(super) fn constraints(&mut self) -> Result<()> {
        while self.peek(0).is_some() {
            let unnamed = || format!("#{}", self.model.constraints.len() + 1);
            let name = if self.at_label() { String::new() } else { unnamed() };
            let name = self.label().map_or(name, String::from);
            let start = self.at;
            let mut left = self.leading_bound();
            if left.is_some() {
                // In `0 <= 3`, the first number is the whole left-hand side.
                let after = self.at;
                let only_numbers = self.number().is_some() && self.at_statement();
                self.at = if only_numbers { start } else { after };
                left = left.filter(|_| !only_numbers);
            }
            let (terms, constant) = self.expression()?;
            let (relation, rhs, range) = match (left, self.trailing_bound()?) {
                (None, None) => return self.expected("`+`, `-`, `<=`, `>=` or `=`"),
                (Some((relation, rhs)), None) | (None, Some((relation, rhs))) => {
                    (relation, rhs, f64::INFINITY)
                }
                (Some((first, far)), Some((second, rhs))) => {
                    if first == second || mirrored(first) != second {
                        return malformed(self.line(), "write a range as `1 <= x + y <= 2`");
                    }
                    let range = if second == Relation::AtMost { rhs - far } else { far - rhs };
                    if rhs.is_finite() { (second, rhs, range) } else { (first, far, f64::INFINITY) }
                }
            };
            if !self.at_statement() {
                return self.expected("a new line, since the right-hand side is one number,");
            }
            self.model.constraints.push(Constraint { name, terms, constant, relation, rhs, range });
        }
        Ok(())
    }

    /// `x free`, `x <= 4`, `1 <= x` or `1 <= x <= 4`.
    pub(super) fn bounds(&mut self) -> Result<()> {
        while self.peek(0).is_some() {
            let left = self.leading_bound();
            let position = self.variable()?;
            let right = self.trailing_bound()?;
            let free =
                matches!(self.peek(0), Some(Name(word)) if word.eq_ignore_ascii_case("free"));
            let variable = &mut self.model.variables[position];
            for (relation, value) in left.into_iter().chain(right) {
                if relation != Relation::AtMost {
                    variable.lower = value;
                }
                if relation != Relation::AtLeast {
                    variable.upper = value;
                }
            }
            if left.or(right).is_none() {
                if !free {
                    return self.expected("`<=`, `>=`, `=` or `free`");
                }
                (variable.lower, variable.upper) = (f64::NEG_INFINITY, f64::INFINITY);
                self.at += 1;
            }
        }
        Ok(())
    }

    /// Makes the listed variables integer, and returns them.
    pub(super) fn integers(&mut self) -> Result<Vec<usize>> {
        let listed = self.tokens.iter().map(|_| self.variable()).collect::<Result<Vec<_>>>()?;
        listed.iter().for_each(|&position| self.model.variables[position].integer = true);
        Ok(listed)
    }

    /// The terms and the constant of a sum, which may be empty.
    fn expression(&mut self) -> Result<(Vec<(usize, f64)>, f64)> {
        let (mut terms, mut constant, start) = (Vec::new(), 0.0, self.at);
        while match self.peek(0) {
            Some(Sign(_)) => true,
            Some(Name(_) | Number(_)) => self.at == start,
            _ => false,
        } {
            let mut factor = self.signs();
            if let Some(Number(number)) = self.peek(0) {
                factor *= coefficient(self.line(), number)?;
                self.at += 1;
                if self.peek(0) == Some(Times) {
                    self.at += 1;
                } else if !matches!(self.peek(0), Some(Name(_))) || self.at_label() {
                    constant += factor;
                    continue;
                }
            }
            terms.push((self.variable()?, factor));
            if let (Some(Times), Some(Name(_) | Times)) = (self.peek(0), self.peek(1)) {
                return Err(Error::Quadratic { line: self.line() });
            }
        }
        Ok((terms, constant))
    }

    /// `number <=`, as a bound on what follows.
    fn leading_bound(&mut self) -> Option<(Relation, f64)> {
        let start = self.at;
        if let (Some(number), Some(Compare(relation))) = (self.number(), self.peek(0)) {
            self.at += 1;
            return Some((mirrored(relation), number));
        }
        self.at = start;
        None
    }

    /// `<= number`.
    fn trailing_bound(&mut self) -> Result<Option<(Relation, f64)>> {
        let Some(Compare(relation)) = self.peek(0) else { return Ok(None) };
        self.at += 1;
        match self.number() {
            Some(number) => Ok(Some((relation, number))),
            None => self.expected("a number, with every variable on the left,"),
        }
    }

    fn number(&mut self) -> Option<f64> {
        let sign = self.signs();
        let Some(Number(number)) = self.peek(0) else { return None };
        self.at += 1;
        Some(bound(sign * number))
    }

    fn signs(&mut self) -> f64 {
        let mut product = 1.0;
        while let Some(Sign(sign)) = self.peek(0) {
            product *= sign;
            self.at += 1;
        }
        product
    }

    fn variable(&mut self) -> Result<usize> {
        let Some(Name(name)) = self.peek(0) else { return self.expected("a variable") };
        self.at += 1;
        Ok(self.model.declare(name))
    }

    fn label(&mut self) -> Option<&'a str> {
        let (Some(Name(name)), Some(Colon)) = (self.peek(0), self.peek(1)) else { return None };
        self.at += 2;
        Some(name)
    }

    fn at_label(&self) -> bool {
        matches!((self.peek(0), self.peek(1)), (Some(Name(_)), Some(Colon)))
    }

    /// Whether a new statement can start here.
    fn at_statement(&self) -> bool {
        self.peek(0).is_none() || self.at_label() || self.tokens[self.at - 1].1 < self.line()
    }

    fn peek(&self, ahead: usize) -> Option<Token<'a>> {
        self.tokens.get(self.at + ahead).map(|token| token.0)
    }

    fn line(&self) -> usize {
        self.tokens.get(self.at).or(self.tokens.last()).map_or(1, |token| token.1)
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.peek(0) {
            Some(Name(name)) => format!("`{name}`"),
            Some(Number(number)) => format!("`{number}`"),
            Some(Sign(_)) => "a sign".into(),
            Some(Compare(_)) => "a comparison".into(),
            Some(Colon) => "`:`".into(),
            Some(Times) => "`*`".into(),
            None => "the end of the section".into(),
        };
        malformed(self.line(), format!("expected {what} but found {found}; correct the statement"))
    }
}
