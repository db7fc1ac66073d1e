//! Reads delimited text, finding the delimiter from the first lines.

use std::borrow::Cow;

use super::{
    cursor::Cursor,
    encoding::{decode, decode_table},
    split::Splitter,
};
use crate::{
    error::{Result, TableError},
    format::Format,
    read::layout::{
        Assembler, NO_DELIMITER, Row,
        header::{self, SAMPLE_ROWS},
    },
    store::{Origin, Sheet},
};

const SAMPLE_BYTES: usize = 1 << 19;
/// The sample has this many lines, however long they are.
const SAMPLE_LINES: usize = 8;

pub(crate) fn read(name: &str, bytes: &[u8], format: &Format) -> Result<Sheet> {
    let start = &bytes[..bytes.len().min(1024)];
    let is_control = |letter: &char| matches!(letter, '\x01'..='\x08' | '\x0e'..='\x19');
    let controls = decode(start).chars().filter(is_control).count();
    if format.encoding.is_none() && format.delimiter.is_none() && controls > start.len() / 25 {
        let problem = "this is binary data, not text; save the table as CSV";
        return Err(TableError::layout(name, problem));
    }
    let origin = Origin::new(name, "line");
    let text = decode_table(bytes, format.encoding.as_deref(), &origin)?;
    let mut cursor = Cursor { origin: &origin, line: 1, rest: &text };
    // Lines above a given header may hold anything, so they are not even split.
    while cursor.line < format.header_line.unwrap_or(0) && cursor.pass_line()? {}
    let mut declared = None;
    loop {
        let line = cursor.peek_line()?;
        match line.trim_matches(['"', '\r', '\n']).as_bytes() {
            // Excel's way to name the delimiter.
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', by] => declared = Some(*by),
            [] if !line.is_empty() => {}
            _ => break,
        }
        cursor.pass_line()?;
    }
    let delimiter = match format.delimiter {
        Some(letter) if letter.is_ascii() && !matches!(letter, '"' | '\n' | '\r') => letter as u8,
        Some(letter) => {
            let problem = format!("data.format.delimiter cannot be {letter:?}; try \",\" or \";\"");
            return Err(TableError::layout(name, problem));
        }
        None => declared.map_or_else(|| sniff(cursor, format), Ok)?,
    };

    let mut assembler = Assembler::new(origin.clone(), format, Some(delimiter));
    let rest = &*for_delimiter(cursor.rest, delimiter);
    let mut splitter = Splitter::new(Cursor { rest, ..cursor }, delimiter);
    let mut row = Row::default();
    while splitter.next(&mut row)? {
        assembler.push(&row)?;
    }
    assembler.finish()
}

/// Where spaces part the cells, so do tabs.
fn for_delimiter(text: &str, delimiter: u8) -> Cow<'_, str> {
    if delimiter == b' ' { text.replace('\t', " ").into() } else { text.into() }
}

/// The delimiter under which most of the first lines are a table with a header.
///
/// Commas also occur inside numbers, so they lose a tie. Spaces occur inside anything, so they
/// count only if nothing else gives a header.
fn sniff(cursor: Cursor, format: &Format) -> Result<u8> {
    let (mut size, mut ahead) = (0, cursor);
    for count in 0..SAMPLE_ROWS {
        if size < SAMPLE_BYTES || count < SAMPLE_LINES {
            size += ahead.peek_line()?.len();
            (ahead.rest, ahead.line) = (&cursor.rest[size..], ahead.line + 1);
        }
    }
    let sample = &cursor.rest[..size];
    let split = |by| split(Cursor { rest: &for_delimiter(sample, by), ..cursor }, by);
    let (mut best, mut failure) = (None, None);
    for delimiter in *b"\t;|, " {
        let is_settled = delimiter == b' ' && best.is_some_and(|((named, _), _)| named);
        if is_settled || !sample.as_bytes().contains(&delimiter) {
            continue;
        }
        let (rows, error) = split(delimiter);
        failure = failure.or(error.filter(|_| delimiter != b' '));
        let Some(score) = header::score(&rows, format, delimiter) else { continue };
        if (delimiter != b' ' || score.0 || best.is_none() && header::has_values(&rows))
            && best.is_none_or(|(most, _)| score > most)
        {
            best = Some((score, delimiter));
        }
    }
    let whole = || split(NO_DELIMITER).0;
    match (best, failure) {
        (Some((_, b' ')), _) if header::is_column_of_times(&whole()) => Ok(NO_DELIMITER),
        (Some(((named, _), by)), _) if named || !header::is_one_column(&whole()) => Ok(by),
        (None, Some(error)) => Err(error),
        _ => Ok(NO_DELIMITER),
    }
}

/// The sample's rows up to the first fault.
fn split(sample: Cursor, by: u8) -> (Vec<Row>, Option<TableError>) {
    let mut splitter = Splitter::new(sample, by);
    let (mut rows, mut row) = (Vec::new(), Row::default());
    loop {
        match splitter.next(&mut row) {
            Ok(true) if row.is_blank() => {}
            Ok(true) => rows.push(row.clone()),
            // A quote that is open at the sample's end may be closed below it.
            end => return (rows, end.err().filter(|_| !splitter.cursor.rest.is_empty())),
        }
    }
}
