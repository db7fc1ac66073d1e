//! The sections of the CPLEX LP format.

use super::errors::{cut_short, malformed, unsupported};
use super::statements::Statements;
use super::tokens::{self, Token};
use crate::linear::model::LinearModel;
use crate::{Result, Sense};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Section {
    Objective(Sense),
    Constraints,
    Bounds,
    Integers,
    Binaries,
    /// Some writers always print its header, so it is refused only if it has content.
    Unsupported(&'static str),
    End,
}

/// A header comes before any other that it starts with.
const HEADERS: [(&[&str], Section); 10] = [
    (&["minimize", "minimise", "minimum", "min"], Section::Objective(Sense::Min)),
    (&["maximize", "maximise", "maximum", "max"], Section::Objective(Sense::Max)),
    (
        &["subject to", "such that", "s.t.", "st.", "st", "lazy constraints", "user cuts"],
        Section::Constraints,
    ),
    (&["bounds", "bound"], Section::Bounds),
    (&["general constraints", "pwlobj"], Section::Unsupported("non-linear functions")),
    (&["generals", "general", "gen", "integers", "integer"], Section::Integers),
    (&["binaries", "binary", "bin"], Section::Binaries),
    (&["semi-continuous", "semis", "semi"], Section::Unsupported("semi-continuous variables")),
    (&["sos"], Section::Unsupported("special ordered sets")),
    (&["end"], Section::End),
];

/// The section that `text` opens, the header as written, and the rest of the line.
fn header(text: &str) -> Option<(Section, &str, &str)> {
    let mut all =
        HEADERS.iter().flat_map(|(words, section)| words.iter().map(move |w| (w, *section)));
    all.find_map(|(word, section)| {
        let (written, rest) = text.split_at_checked(word.len())?;
        let whole = rest.is_empty() || rest.starts_with(char::is_whitespace);
        (whole && written.eq_ignore_ascii_case(word)).then(|| (section, written, rest.trim_start()))
    })
}

pub(super) fn parse(text: &str) -> Result<LinearModel> {
    let mut model = LinearModel::empty(Sense::Min);
    let (mut current, mut tokens, mut binaries) = (None, Vec::new(), Vec::new());
    let (mut capitalised, mut margin) = (false, 0);
    for (whole, line) in text.lines().zip(1..) {
        let code = whole.split('\\').next().unwrap_or(whole);
        let mut content = code.trim();
        if let Some((section, word, rest)) = header(content) {
            // A variable or a constraint may be called `bin` or `max`.
            let capital = word.starts_with(char::is_uppercase);
            let indent = code.len() - code.trim_start().len();
            let unlike_header = indent > margin || (capitalised && !capital);
            let in_objective = matches!(current, Some(Section::Objective(_)));
            let is_name = match section {
                Section::Objective(_) => current.is_some(),
                _ if rest.starts_with([':', '<', '>', '=']) => true,
                Section::Constraints if in_objective => false,
                _ if in_objective && indent > margin => true,
                _ if rest.starts_with(['+', '-']) => true,
                _ => {
                    let pending = tokens.iter().any(|token: &(_, _)| token.0 == Token::Name(word));
                    let known = pending || model.position(word).is_some();
                    (known && (unlike_header || !rest.is_empty()))
                        || rest.eq_ignore_ascii_case("free")
                }
            };
            if !is_name {
                if matches!(current, Some(Section::Integers | Section::Binaries)) {
                    check_list(&tokens, &model)?;
                }
                let mut statements = Statements::new(&tokens, &mut model);
                match current {
                    Some(Section::Objective(_)) => statements.objective()?,
                    Some(Section::Constraints) => statements.constraints()?,
                    Some(Section::Bounds) => statements.bounds()?,
                    Some(Section::Integers) => drop(statements.integers()?),
                    Some(Section::Binaries) => binaries.extend(statements.integers()?),
                    _ => {}
                }
                tokens.clear();
                match section {
                    Section::Objective(_) if rest.to_lowercase().starts_with("multi-obj") => {
                        return malformed(line, "the model has several objectives; keep one");
                    }
                    Section::Objective(sense) => {
                        (model.sense, capitalised, margin) = (sense, capital, indent)
                    }
                    _ if current.is_none() => return no_objective(line),
                    Section::End => return Ok(with_binaries(model, &binaries)),
                    _ => {}
                }
                (current, content) = (Some(section), rest);
            }
        }
        match current {
            _ if content.is_empty() => {}
            None => return no_objective(line),
            Some(Section::Unsupported(what)) => return unsupported(line, what),
            Some(_) => tokens::split(content, line, &mut tokens)?,
        }
    }
    if current.is_none() { no_objective(1) } else { cut_short(text, "End") }
}

/// Refuses a header in the middle of a line of names, where it would pass for a new variable.
fn check_list(tokens: &[(Token, usize)], model: &LinearModel) -> Result<()> {
    for pair in tokens.windows(2) {
        if let [(Token::Name(name), line), _] = *pair
            && let Some((Section::Integers | Section::Binaries | Section::Unsupported(_), ..)) =
                header(name)
            && model.position(name).is_none()
        {
            return malformed(line, format!("`{name}` starts a section; put it on a new line"));
        }
    }
    Ok(())
}

fn no_objective<T>(line: usize) -> Result<T> {
    malformed(
        line,
        "this is neither an LP file, which starts with `Minimize` or `Maximize`, nor an MPS \
         file, which starts with `NAME`; export the model in one of those formats",
    )
}

/// Bounds may come before or after the list of binaries, and only narrow them.
fn with_binaries(mut model: LinearModel, binaries: &[usize]) -> LinearModel {
    for &position in binaries {
        let variable = &mut model.variables[position];
        (variable.lower, variable.upper) = (variable.lower.max(0.0), variable.upper.min(1.0));
    }
    model
}
