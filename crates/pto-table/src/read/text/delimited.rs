//! Reads delimited text, finding the delimiter from the first lines.

use std::io::Read;

use super::{cursor::Cursor, encoding::Blocks, split::Splitter};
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

/// `start` is a copy of the first bytes of `input`.
pub(crate) fn read(
    name: &str,
    start: &[u8],
    input: &mut dyn Read,
    format: &Format,
) -> Result<Sheet> {
    let is_control = |letter: &char| matches!(letter, '\x01'..='\x08' | '\x0e'..='\x19');
    let controls = super::decode(start).chars().filter(is_control).count();
    if format.encoding.is_none() && format.delimiter.is_none() && controls > start.len() / 25 {
        let problem = "this is binary data, not text; save the table as CSV";
        return Err(TableError::layout(name, problem));
    }
    let origin = Origin::new(name, "line");
    let mut cursor = Cursor::new(&origin, 1, "", Some(Blocks::new(name, input, format)?));
    // Lines above a given header may hold anything, so they are not even split.
    while cursor.line < format.header_line.unwrap_or(0) && cursor.pass_line()? {}
    let mut declared = None;
    loop {
        let line = cursor.line_at(0, cursor.line)?;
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
        None => declared.map_or_else(|| sniff(&mut cursor, format), Ok)?,
    };

    let mut assembler = Assembler::new(origin.clone(), format, Some(delimiter));
    let (mut splitter, mut row) = (Splitter::new(cursor, delimiter), Row::default());
    while splitter.next(&mut row)? {
        assembler.push(&row)?;
    }
    assembler.finish()
}

/// The delimiter under which most of the first lines are a table with a header.
///
/// Commas also occur inside numbers, so they lose a tie. Spaces occur inside anything, so they
/// count only if nothing else gives a header.
fn sniff(cursor: &mut Cursor, format: &Format) -> Result<u8> {
    let mut size = 0;
    for count in 0..SAMPLE_ROWS {
        if size < SAMPLE_BYTES || count < SAMPLE_LINES {
            size += cursor.line_at(size, cursor.line + count)?.len();
        }
    }
    let sample = &cursor.rest()[..size];
    let split = |by| split(Cursor::new(cursor.origin, cursor.line, sample, None), by);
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
            end => return (rows, end.err().filter(|_| !splitter.cursor.rest().is_empty())),
        }
    }
}
