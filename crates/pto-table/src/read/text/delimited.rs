//! Reads delimited text, finding the delimiter from the first lines.

use std::io::Read;

use super::lines::Lines;
use crate::{
    error::{Result, TableError},
    format::Format,
    limits::Limit,
    read::layout::{
        Assembler, NO_DELIMITER, Row,
        header::{self, SAMPLE_ROWS},
    },
    store::{Origin, Sheet},
};

const SAMPLE_BYTES: usize = 1 << 19;

pub(crate) fn read(
    name: &str,
    start: &[u8],
    input: &mut dyn Read,
    format: &Format,
) -> Result<Sheet> {
    let origin = Origin::new(name, "line");
    let mut lines = Lines::new(&origin, start, input, format)?;
    let (mut sample, mut line, mut size) = (Vec::new(), String::new(), 0);
    // Lines above a given header may hold anything, so they are not even split.
    let mut number = 0;
    while number + 1 < format.header_line.unwrap_or(0) && lines.next(&mut line)? {
        number += 1;
        Limit::Rows.check(number, || name.into())?;
    }
    while sample.len() < SAMPLE_ROWS
        && (size < SAMPLE_BYTES || sample.len() < 8)
        && lines.next(&mut line)?
    {
        size += line.len();
        number += 1;
        Limit::Rows.check(number, || name.into())?;
        if !(sample.is_empty() && line.is_empty()) {
            sample.push((number, std::mem::take(&mut line)));
        }
    }
    let declared = sample.first().and_then(|first| declared_delimiter(&first.1));
    sample.drain(..usize::from(declared.is_some()));
    let delimiter = match format.delimiter {
        Some(letter) if letter.is_ascii() && !matches!(letter, '"' | '\n' | '\r') => letter as u8,
        Some(letter) => {
            let problem = format!("data.format.delimiter cannot be {letter:?}; try \",\" or \";\"");
            return Err(TableError::layout(name, problem));
        }
        None => declared.map_or_else(|| sniff(&sample, &origin, format), Ok)?,
    };

    let mut assembler = Assembler::new(origin.clone(), format, Some(delimiter));
    let (mut row, mut is_whole) = (Row::default(), true);
    let mut take = |number, line: &str| {
        Limit::Rows.check(number - 1, || name.into())?;
        is_whole = row.feed(line, number, delimiter, &origin)?;
        if is_whole { assembler.push(&row) } else { Ok(()) }
    };
    sample.into_iter().try_for_each(|(number, line)| take(number, &line))?;
    while lines.next(&mut line)? {
        number += 1;
        take(number, &line)?;
    }
    if is_whole { assembler.finish() } else { Err(row.unclosed(&origin)) }
}

/// Excel's `sep=;` line.
fn declared_delimiter(line: &str) -> Option<u8> {
    match line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter] => Some(*delimiter),
        _ => None,
    }
}

/// The delimiter under which most of the sample is a table with a header.
///
/// Commas also occur inside numbers, so they lose a tie. Spaces occur inside anything, so they
/// count only if nothing else gives a header.
fn sniff(sample: &[(usize, String)], origin: &Origin, format: &Format) -> Result<u8> {
    let (mut best, mut failure) = (None, None);
    for delimiter in *b"\t;|, " {
        let is_settled = delimiter == b' ' && best.is_some_and(|((named, _), _)| named);
        if is_settled || !sample.iter().any(|line| line.1.as_bytes().contains(&delimiter)) {
            continue;
        }
        let (rows, error) = split(sample, delimiter, origin);
        failure = failure.or(error.filter(|_| delimiter != b' '));
        let Some(score) = header::score(&rows, format) else { continue };
        if (delimiter != b' ' || score.0 || best.is_none() && header::has_values(&rows))
            && best.is_none_or(|(most, _)| score > most)
        {
            best = Some((score, delimiter));
        }
    }
    let is_one_column = || header::is_one_column(&split(sample, NO_DELIMITER, origin).0);
    match (best, failure) {
        (Some(((named, _), delimiter)), _) if named || !is_one_column() => Ok(delimiter),
        (None, Some(error)) => Err(error),
        _ => Ok(NO_DELIMITER),
    }
}

/// The sample's rows up to the first fault.
fn split(
    sample: &[(usize, String)],
    delimiter: u8,
    origin: &Origin,
) -> (Vec<Row>, Option<TableError>) {
    let (mut rows, mut row) = (Vec::new(), Row::default());
    for (number, line) in sample {
        match row.feed(line, *number, delimiter, origin) {
            Ok(true) if !row.is_blank() => rows.push(row.clone()),
            Ok(_) => {}
            Err(error) => return (rows, Some(error)),
        }
    }
    (rows, None)
}
