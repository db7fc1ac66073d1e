//! The words of the LP format.

use super::errors::{malformed, unsupported};
use crate::linear::model::Relation;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    Number(f64),
    Sign(f64),
    Compare(Relation),
    Colon,
    Times,
}

const SYMBOLS: [(&str, Token); 12] = [
    ("<=", Token::Compare(Relation::AtMost)),
    ("=<", Token::Compare(Relation::AtMost)),
    (">=", Token::Compare(Relation::AtLeast)),
    ("=>", Token::Compare(Relation::AtLeast)),
    ("==", Token::Compare(Relation::Equal)),
    ("<", Token::Compare(Relation::AtMost)),
    (">", Token::Compare(Relation::AtLeast)),
    ("=", Token::Compare(Relation::Equal)),
    ("+", Token::Sign(1.0)),
    ("-", Token::Sign(-1.0)),
    (":", Token::Colon),
    ("*", Token::Times),
];

/// Appends the tokens of `text`, each with its `line`.
pub(super) fn split<'a>(
    mut text: &'a str,
    line: usize,
    tokens: &mut Vec<(Token<'a>, usize)>,
) -> Result<()> {
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return Ok(()) };
        let (length, token) = if text.starts_with("->") || text.starts_with("<->") {
            return unsupported(line, "indicator constraints");
        } else if first == '[' || first == '^' {
            return Err(Error::Quadratic { line });
        } else if let Some(&(symbol, token)) = SYMBOLS.iter().find(|s| text.starts_with(s.0)) {
            (symbol.len(), token)
        } else if first.is_ascii_digit() || first == '.' {
            let digits = &text[..number_length(text)];
            let Ok(number) = digits.parse() else {
                return malformed(line, format!("`{digits}` is not a number; correct it"));
            };
            (digits.len(), Token::Number(number))
        } else if first == ',' || first == ';' {
            return malformed(
                line,
                format!(
                    "`{first}` has no meaning here; write numbers as 1234.5, and end a statement \
                     with the line, as the CPLEX LP format does"
                ),
            );
        } else {
            let name = &text[..name_length(text)];
            let infinite = ["inf", "infinity"].iter().any(|word| name.eq_ignore_ascii_case(word));
            (name.len(), if infinite { Token::Number(f64::INFINITY) } else { Token::Name(name) })
        };
        tokens.push((token, line));
        text = &text[length..];
    }
}

/// A name may follow without a space, so an `e` is an exponent only if digits come after it.
fn number_length(text: &str) -> usize {
    let mantissa = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let rest = mantissa
        .strip_prefix(['e', 'E'])
        .map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest))
        .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(mantissa, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    text.len() - rest.len()
}

/// Within brackets an operator is part of the name, as in `flow[New-York,-1]`.
fn name_length(text: &str) -> usize {
    let mut depth = 0_usize;
    let end = text.find(|c: char| {
        match c {
            '[' | '(' => depth += 1,
            ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c.is_whitespace() || (depth == 0 && "+-*^<>=:".contains(c))
    });
    end.unwrap_or(text.len())
}
