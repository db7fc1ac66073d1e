//! Turns bytes into text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::cursor::lines;
use crate::{
    error::{Result, TableError},
    store::Origin,
};

/// A text file's contents, in the encoding that a byte-order mark or else the bytes suggest.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    detect(bytes).decode(bytes).0
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        // The detector knows no UTF-16, which shows in the zero beside each letter.
        _ if let Some((marked, _)) = Encoding::for_bom(bytes) => marked,
        [_, 0, _, 0, ..] => UTF_16LE,
        [0, _, 0, _, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => {
            // Its sample is one cell, since it takes a column of £5 for Japanese. It also takes a
            // no-break space beside a sign for Cyrillic.
            let foreign = |cell: &&[u8]| cell.iter().filter(|byte| !byte.is_ascii()).count();
            let cells = bytes.split(|byte| b"\r\n\t,;".contains(byte));
            let cells = cells.filter(|cell| !cell.is_ascii() && !cell.contains(&0xa0));
            let Some(cell) = cells.max_by_key(foreign) else { return WINDOWS_1252 };
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(cell, true);
            // A Western domain tips a close call towards Windows-1252.
            detector.guess(Some(b"fr"), Utf8Detection::Allow)
        }
    }
}

/// A table's text, in the encoding with this `label` if one is set. Ids must be right, so no byte
/// is replaced, and only Unicode and Western text are taken on the detector's word.
pub(super) fn decode_table<'a>(
    bytes: &'a [u8],
    label: Option<&str>,
    origin: &Origin,
) -> Result<Cow<'a, str>> {
    let encoding = label.map_or_else(|| Ok(detect(bytes)), |label| named(label, origin))?;
    let is_trusted =
        label.is_some() || [UTF_8, UTF_16LE, UTF_16BE, WINDOWS_1252].contains(&encoding);
    let (text, used, is_malformed) = if is_trusted { encoding } else { UTF_8 }.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let line = 1 + lines(&text).take_while(|line| !line.contains('\u{fffd}')).count();
    let (name, example) = (used.name(), if is_trusted { WINDOWS_1252 } else { encoding }.name());
    let remedy = "save the file as UTF-8, or set data.format.encoding";
    let problem = format!("this is not {name} text; {remedy} (such as \"{example}\")");
    Err(TableError::layout(origin.at(line), problem))
}

fn named(label: &str, origin: &Origin) -> Result<&'static Encoding> {
    let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    find(label).or_else(|| find(&label.replace('-', ""))).ok_or_else(|| {
        let known = "\"utf-8\", \"utf-16le\" or \"windows-1252\"";
        let problem = format!("data.format.encoding = {label:?} is unknown; try {known}");
        TableError::layout(&origin.file, problem)
    })
}
