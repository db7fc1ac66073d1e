//! The MPS format, free and fixed.

use std::collections::{HashMap, HashSet};

use super::{bound, coefficient, cut_short, malformed, unsupported};
use crate::linear::LinearModel;
use crate::linear::model::{Constraint, Relation};
use crate::{Error, Result, Sense};

/// The characters that each field takes up in the fixed format.
const FIELDS: [(usize, usize); 6] = [(1, 3), (4, 12), (14, 22), (24, 36), (39, 47), (49, 61)];

/// The free format reads most fixed files too, but not those with spaces in their names.
pub(super) fn parse(text: &str) -> Result<LinearModel> {
    let reach = |error: &Error| match error {
        Error::Format { line, .. } | Error::Quadratic { line } => *line,
        _ => 0,
    };
    read(text, |line| Some(line.split_whitespace().collect())).or_else(|free| {
        read(text, fixed_fields)
            .map_err(|fixed| if reach(&fixed) > reach(&free) { fixed } else { free })
    })
}

/// The fields that are not blank, unless there is text between them.
fn fixed_fields(line: &str) -> Option<Vec<&str>> {
    let part = |from: usize, to: usize| line.get(from.min(line.len())..to.min(line.len()));
    let (mut fields, mut last) = (Vec::new(), 0);
    for (from, to) in FIELDS {
        part(last, from).filter(|gap| gap.trim().is_empty())?;
        fields.extend(Some(part(from, to)?.trim()).filter(|field| !field.is_empty()));
        last = to;
    }
    part(last, last + 1)?.trim().is_empty().then_some(fields)
}

#[derive(Clone, Copy)]
enum Target {
    Objective,
    /// A further row of type `N`, which constrains nothing.
    Unused,
    Constraint(usize),
}

struct Reader<'a> {
    model: LinearModel,
    line: usize,
    rows: HashMap<&'a str, Target>,
    objective: Option<&'a str>,
    /// Whether the columns are between integer markers.
    integer: bool,
    /// Marked columns that have had no bound yet, and so are binary.
    unbounded: HashSet<usize>,
    with_lower_bound: HashSet<usize>,
    /// The name of the one vector that each section may hold.
    vectors: HashMap<&'static str, &'a str>,
}

const SECTIONS: [&str; 11] = [
    "NAME", "OBJSENSE", "OBJNAME", "ROWS", "LAZYCONS", "USERCUTS", "COLUMNS", "RHS", "RANGES",
    "BOUNDS", "ENDATA",
];

fn read<'a>(text: &'a str, split: fn(&'a str) -> Option<Vec<&'a str>>) -> Result<LinearModel> {
    let (rows, objective, integer, unbounded, with_lower_bound, vectors) = Default::default();
    let model = LinearModel::empty();
    let mut reader =
        Reader { model, line: 0, rows, objective, integer, unbounded, with_lower_bound, vectors };
    let mut section = "NAME";
    for (content, line) in text.lines().zip(1..) {
        reader.line = line;
        // PuLP gives the sense in a comment and nowhere else.
        if let Some(sense) = content.strip_prefix("*SENSE:") {
            reader.sense(sense.trim())?;
        }
        let mut words = content.split_whitespace();
        let Some(first) = words.next().filter(|_| !content.starts_with('*')) else { continue };
        let (first, second) = (first.to_ascii_uppercase(), words.next());
        let mut fields = None;
        if !content.starts_with(char::is_whitespace) {
            let has_value =
                ["NAME", "OBJSENSE", "OBJNAME"].contains(&&*first) && reader.rows.is_empty();
            match (&*first, SECTIONS.iter().find(|&&known| known == first)) {
                ("ENDATA", _) => return Ok(reader.finish()),
                ("QUADOBJ" | "QMATRIX" | "QSECTION" | "QCMATRIX" | "CSECTION", _) => {
                    return Err(Error::Quadratic { line });
                }
                ("SOS", _) => return unsupported(line, "special ordered sets"),
                ("INDICATORS", _) => return unsupported(line, "indicator constraints"),
                ("GENCONS" | "PWLOBJ", _) => return unsupported(line, "non-linear functions"),
                (_, Some(known)) if has_value || second.is_none() => {
                    section = known;
                    let Some(value) = second.filter(|_| section != "NAME") else { continue };
                    fields = Some(vec![value]);
                }
                _ => {}
            }
        }
        let fields = fields.or_else(|| split(content)).unwrap_or_default();
        match (section, &fields[..]) {
            ("OBJSENSE", _) => reader.sense(content.split_whitespace().last().unwrap_or(""))?,
            ("OBJNAME", &[name]) => reader.objective = Some(name),
            ("ROWS" | "LAZYCONS" | "USERCUTS", &[kind, name]) => reader.row(kind, name)?,
            ("COLUMNS", &[_, "'MARKER'", "'INTORG'"]) => reader.integer = true,
            ("COLUMNS", &[_, "'MARKER'", "'INTEND'"]) => reader.integer = false,
            ("COLUMNS", [name, pairs @ ..]) if matches!(pairs.len(), 2 | 4) => {
                reader.column(name, pairs)?;
            }
            ("RHS" | "RANGES", [_, _, ..]) => reader.sides(section, &fields)?,
            ("BOUNDS", [kind, rest @ ..]) => reader.bound(&kind.to_ascii_uppercase(), rest)?,
            _ => return reader.misshapen(section),
        }
    }
    cut_short(text, "ENDATA")
}

impl<'a> Reader<'a> {
    fn sense(&mut self, word: &str) -> Result<()> {
        self.model.sense = match word.to_ascii_uppercase().get(..3) {
            Some("MIN") => Sense::Min,
            Some("MAX") => Sense::Max,
            _ => return malformed(self.line, format!("`{word}` is no sense; write MIN or MAX")),
        };
        Ok(())
    }

    fn row(&mut self, kind: &str, name: &'a str) -> Result<()> {
        let mut add = |relation| {
            self.model.constraints.push(Constraint::new(name.into(), relation));
            Target::Constraint(self.model.constraints.len() - 1)
        };
        let target = match &*kind.to_ascii_uppercase() {
            "N" if *self.objective.get_or_insert(name) == name => Target::Objective,
            "N" => Target::Unused,
            "L" => add(Relation::AtMost),
            "G" => add(Relation::AtLeast),
            "E" => add(Relation::Equal),
            _ => return malformed(self.line, format!("`{kind}` is no row type; use N, L, G or E")),
        };
        if self.rows.insert(name, target).is_some() {
            return malformed(self.line, format!("row `{name}` is listed twice; rename one"));
        }
        Ok(())
    }

    fn column(&mut self, name: &str, pairs: &[&str]) -> Result<()> {
        let position = self.model.declare(name);
        if self.integer {
            self.model.variables[position].integer = true;
            self.unbounded.insert(position);
        }
        for pair in pairs.chunks_exact(2) {
            let (target, value) = (self.target(pair[0])?, self.number(pair[1])?);
            let value = coefficient(self.line, value)?;
            match target {
                Target::Objective => self.model.objective[position] += value,
                Target::Unused => {}
                Target::Constraint(row) => {
                    self.model.constraints[row].terms.push((position, value))
                }
            }
        }
        Ok(())
    }

    /// A line of right-hand sides or of ranges.
    fn sides(&mut self, section: &'static str, fields: &[&'a str]) -> Result<()> {
        let (vector, pairs) = fields.split_at(fields.len() % 2);
        self.check_vector(section, vector)?;
        for pair in pairs.chunks_exact(2) {
            let value = bound(self.number(pair[1])?);
            match (self.target(pair[0])?, section) {
                (Target::Objective, "RHS") => self.model.constant = -coefficient(self.line, value)?,
                (Target::Constraint(row), "RHS") => self.model.constraints[row].rhs = value,
                (Target::Constraint(row), _) => {
                    let constraint = &mut self.model.constraints[row];
                    constraint.range = value.abs();
                    if constraint.relation == Relation::Equal {
                        constraint.relation =
                            if value < 0.0 { Relation::AtMost } else { Relation::AtLeast };
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn bound(&mut self, kind: &str, fields: &[&'a str]) -> Result<()> {
        let needs_value = !["FR", "MI", "PL", "BV"].contains(&kind);
        let (vector, name, value) = match *fields {
            _ if kind == "SC" || kind == "SI" => {
                return unsupported(self.line, "semi-continuous variables");
            }
            [_, name, value] => (&fields[..1], name, self.number(value)?),
            [name, value] if needs_value => (&fields[..0], name, self.number(value)?),
            [_, name] => (&fields[..1], name, 0.0),
            [name] if !needs_value => (&fields[..0], name, 0.0),
            _ => return self.misshapen("BOUNDS"),
        };
        self.check_vector("BOUNDS", vector)?;
        let Some(position) = self.model.position(name) else {
            return malformed(self.line, format!("`{name}` is not in COLUMNS; check its spelling"));
        };
        let (value, infinity) = (bound(value), f64::INFINITY);
        let (lower, upper) = match kind {
            "LO" | "LI" => (Some(value), None),
            // By convention, a negative upper bound takes away the default lower bound.
            "UP" | "UI" if value < 0.0 && !self.with_lower_bound.contains(&position) => {
                (Some(-infinity), Some(value))
            }
            "UP" | "UI" => (None, Some(value)),
            "FX" => (Some(value), Some(value)),
            "FR" => (Some(-infinity), Some(infinity)),
            "MI" => (Some(-infinity), None),
            "PL" => (None, Some(infinity)),
            "BV" => (Some(0.0), Some(1.0)),
            _ => {
                return malformed(
                    self.line,
                    format!("`{kind}` is no bound type; use LO, UP or FX"),
                );
            }
        };
        let variable = &mut self.model.variables[position];
        variable.lower = lower.unwrap_or(variable.lower);
        variable.upper = upper.unwrap_or(variable.upper);
        variable.integer |= ["LI", "UI", "BV"].contains(&kind);
        self.with_lower_bound.extend(lower.map(|_| position));
        self.unbounded.remove(&position);
        Ok(())
    }

    fn finish(mut self) -> LinearModel {
        self.unbounded.iter().for_each(|&position| self.model.variables[position].upper = 1.0);
        self.model
    }

    fn check_vector(&mut self, section: &'static str, name: &[&'a str]) -> Result<()> {
        match name {
            &[name] if *self.vectors.entry(section).or_insert(name) != name => {
                malformed(self.line, format!("`{name}` is a second vector in {section}; keep one"))
            }
            _ => Ok(()),
        }
    }

    fn target(&self, name: &str) -> Result<Target> {
        match self.rows.get(name) {
            Some(&target) => Ok(target),
            None => malformed(self.line, format!("`{name}` is not in ROWS; check its spelling")),
        }
    }

    fn number(&self, text: &str) -> Result<f64> {
        // Fortran writes an exponent with a D.
        match text.parse::<f64>().or_else(|_| text.replace(['D', 'd'], "e").parse()) {
            Ok(number) if !number.is_nan() => Ok(number),
            _ => malformed(self.line, format!("`{text}` is not a number; correct it")),
        }
    }

    fn misshapen<T>(&self, section: &str) -> Result<T> {
        let cause = format!("this does not have the fields of a line in {section}; correct it");
        malformed(self.line, cause)
    }
}
