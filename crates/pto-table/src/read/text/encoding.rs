//! Turns bytes into text.

use std::{borrow::Cow, collections::HashSet};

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
            let (words, mut detector) =
                (sample(bytes), EncodingDetector::new(Iso2022JpDetection::Deny));
            detector.feed(&words.join(&b' '), true);
            // A Western domain tips a close call towards Windows-1252.
            let guess = detector.guess(Some(b"fr"), Utf8Detection::Deny);
            let is_mixed = words.iter().any(|word| str::from_utf8(word).is_ok());
            if guess == WINDOWS_1252 && is_mixed { UTF_8 } else { guess }
        }
    }
}

/// The distinct words that are not ASCII. The detector is made for prose: shown a whole table, it
/// takes a column of £5 for Japanese, and a no-break space before a € for Cyrillic.
fn sample(bytes: &[u8]) -> Vec<&[u8]> {
    let words =
        bytes.split(|&byte| byte < b'@').filter(|word| !word.is_ascii() && !word.contains(&0xa0));
    let mut seen = HashSet::new();
    words.filter(|&word| seen.insert(word)).take(1000).collect()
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
    let remedy = match label {
        Some(_) => "correct data.format.encoding",
        None => "save the file as UTF-8, or set data.format.encoding",
    };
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
