//! Turns bytes into text.

use std::{
    borrow::Cow,
    io::{BufRead, BufReader, Read},
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{
    error::{Result, TableError},
    format::Format,
};

const BLOCK_BYTES: u64 = 1 << 19;
/// How many words the detector is shown.
const WORDS: usize = 200;
/// The bytes that are no letter of Windows-1252.
const NOT_WESTERN: [u8; 5] = [0x81, 0x8d, 0x8f, 0x90, 0x9d];

/// A text file's contents, in the encoding that a byte-order mark or else the bytes suggest.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    guess(bytes).decode(bytes).0
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector knows no UTF-16, which shows in the zero beside each letter, and it is slow.
    match (Encoding::for_bom(bytes), bytes, str::from_utf8(bytes)) {
        (Some((marked, _)), ..) => marked,
        (_, [_, 0, _, 0, ..], _) => UTF_16LE,
        (_, [0, _, 0, _, ..], _) => UTF_16BE,
        (.., Ok(_)) => UTF_8,
        // Only the last letter is cut short.
        (.., Err(cut)) if cut.error_len().is_none() && !bytes[..cut.valid_up_to()].is_ascii() => {
            UTF_8
        }
        (.., Err(_)) => {
            // It takes a lone sign, as in £5, for Japanese, so it is shown only whole words.
            let words = bytes.split(|&byte| byte < b'@' || byte == 0xa0).filter(|word| {
                word.iter().filter(|byte| !byte.is_ascii()).count() > 1
                    || word.iter().any(|byte| NOT_WESTERN.contains(byte))
            });
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&words.take(WORDS).collect::<Vec<_>>().join(&b' '), false);
            // A Western domain tips a close call towards Windows-1252.
            detector.guess(Some(b"fr"), Utf8Detection::Deny)
        }
    }
}

/// Decodes a stream a block at a time. Ids must be right, so only Unicode and Western text are
/// taken on the detector's word.
pub(super) struct Blocks<'a> {
    input: BufReader<&'a mut dyn Read>,
    bytes: Vec<u8>,
    /// None while nothing is set, and all the bytes so far are ASCII.
    decoder: Option<Decoder>,
    is_guessed: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(file: &str, input: &'a mut dyn Read, format: &Format) -> Result<Self> {
        let set = format.encoding.as_ref().map(|label| {
            let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
            find(label).or_else(|| find(&label.replace('-', ""))).ok_or_else(|| {
                let known = "\"utf-8\", \"utf-16le\" or \"windows-1252\"";
                let problem = format!("data.format.encoding = {label:?} is unknown; try {known}");
                TableError::layout(file, problem)
            })
        });
        let (input, decoder) = (BufReader::new(input), set.transpose()?.map(Encoding::new_decoder));
        Ok(Self { input, bytes: Vec::new(), is_guessed: decoder.is_none(), decoder })
    }

    /// Adds a block to `text`, and tells whether more may follow. At a fault, it adds what stands
    /// before it, and the inner error is the cause and the remedy.
    pub fn append(&mut self, text: &mut String) -> std::io::Result<Result<bool, String>> {
        let bytes = &mut self.bytes;
        bytes.clear();
        (&mut self.input).take(BLOCK_BYTES).read_to_end(bytes)?;
        // The guess must not meet half a letter.
        (&mut self.input).take(BLOCK_BYTES).read_until(b'\n', bytes)?;
        if self.decoder.is_none() && (!bytes.is_ascii() || text.is_empty() && guess(bytes) != UTF_8)
        {
            self.decoder = Some(guess(bytes).new_decoder());
        }
        let mut ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        let guessed = self.is_guessed.then(|| decoder.encoding());
        let sound = guessed.map_or(bytes.len(), |encoding| believable(bytes, encoding));
        text.reserve(3 * sound + 8);
        let (result, _) =
            decoder.decode_to_string_without_replacement(&bytes[..sound], text, bytes.is_empty());
        let name = decoder.encoding().name();
        let (what, example) = match (result, sound == bytes.len()) {
            (DecoderResult::InputEmpty, true) => return Ok(Ok(!bytes.is_empty())),
            (_, true) => (format!("not {name} text"), "windows-1252"),
            _ if name == WINDOWS_1252.name() => ("UTF-8, but other lines are not".into(), name),
            _ => ("not UTF-8 or Western European text".into(), name),
        };
        let remedy = "save the file as UTF-8, or set data.format.encoding";
        Ok(Err(format!("this is {what}; {remedy} (such as \"{example}\")")))
    }
}

/// How many bytes stand before the first line on which a guessed `encoding` cannot be relied.
fn believable(bytes: &[u8], encoding: &'static Encoding) -> usize {
    if [UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) {
        return bytes.len();
    }
    let is_western = |line: &[u8]| encoding == WINDOWS_1252 && str::from_utf8(line).is_err();
    let lines = bytes.split_inclusive(|byte| b"\r\n".contains(byte));
    lines.take_while(|line| line.is_ascii() || is_western(line)).map(<[u8]>::len).sum()
}
