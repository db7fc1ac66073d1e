//! Bytes in any encoding become lines of text, whichever way the lines end.

use std::io::{BufRead, BufReader, ErrorKind, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{
    error::{Result, TableError},
    format::Format,
    limits::Limit,
    store::Origin,
};

pub(crate) struct Lines<'a> {
    origin: &'a Origin,
    input: BufReader<Box<dyn Read + 'a>>,
    /// `None` reads each line as UTF-8 if it is valid, and otherwise as Windows-1252.
    encoding: Option<&'static Encoding>,
    after_return: bool,
    count: usize,
}

impl<'a> Lines<'a> {
    /// `start` is a copy of the first bytes of `input`.
    pub fn new(
        origin: &'a Origin,
        start: &[u8],
        input: &'a mut dyn Read,
        format: &Format,
    ) -> Result<Self> {
        let encoding = choose_encoding(&origin.file, start, format)?;
        let input: Box<dyn Read> = match encoding.filter(|&encoding| encoding != UTF_8) {
            None => Box::new(input),
            other => Box::new(DecodeReaderBytesBuilder::new().encoding(other).build(input)),
        };
        let input = BufReader::with_capacity(1 << 15, input);
        Ok(Self { origin, input, encoding, after_return: false, count: 0 })
    }

    /// Puts the next line into `line`, or returns false at the end.
    pub fn next(&mut self, line: &mut String) -> Result<bool> {
        let mut bytes = std::mem::take(line).into_bytes();
        bytes.clear();
        self.count += 1;
        if !self.read_bytes(&mut bytes)? {
            return Ok(false);
        }
        *line = self.decode(bytes)?;
        // Files that were joined together have a byte-order mark in the middle too.
        if line.starts_with('\u{feff}') {
            line.remove(0);
        }
        Ok(true)
    }

    fn read_bytes(&mut self, bytes: &mut Vec<u8>) -> Result<bool> {
        loop {
            let buffer = match self.input.fill_buf() {
                Ok([]) => return Ok(!bytes.is_empty()),
                Ok(buffer) => buffer,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(TableError::io(&self.origin.file, error)),
            };
            if std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            Limit::RowBytes.check(bytes.len() + length, || self.origin.at(self.count))?;
            bytes.extend_from_slice(&buffer[..length]);
            self.after_return = buffer.get(length) == Some(&b'\r');
            self.input.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }

    fn decode(&self, bytes: Vec<u8>) -> Result<String> {
        let tried = match (String::from_utf8(bytes), self.encoding) {
            (Ok(line), None) => return Ok(line),
            (Ok(line), Some(known)) if known == UTF_8 || !line.contains('\u{fffd}') => {
                return Ok(line);
            }
            (Err(error), None) if looks_western(error.as_bytes()) => {
                return Ok(WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into());
            }
            (_, known) => known.map_or("UTF-8 or Western European", Encoding::name),
        };
        let problem = format!(
            "this is not {tried} text; save the file as UTF-8, or set data.format.encoding \
             (such as \"windows-1251\", \"shift_jis\" or \"gbk\")"
        );
        Err(TableError::layout(self.origin.at(self.count), problem))
    }
}

/// Western languages have an accent here and there; other scripts fill whole words with high bytes.
fn looks_western(bytes: &[u8]) -> bool {
    let mut runs = bytes.split(|&byte| byte.is_ascii() || byte == 0xa0);
    runs.all(|run| run.len() < 4)
        && !bytes.iter().any(|byte| b"\x81\x8d\x8f\x90\x9d".contains(byte))
}

fn choose_encoding(file: &str, start: &[u8], format: &Format) -> Result<Option<&'static Encoding>> {
    let set = format.encoding.as_ref().map(|label| {
        let known = Encoding::for_label_no_replacement(label.as_bytes());
        let plain = label.replace('-', "");
        known.or_else(|| Encoding::for_label_no_replacement(plain.as_bytes())).ok_or_else(|| {
            let known = "\"utf-8\", \"utf-16le\" or \"windows-1252\"";
            let problem = format!("data.format.encoding = {label:?} is unknown; try {known}");
            TableError::layout(file, problem)
        })
    });
    let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
    if let Some(encoding) = marked.or(set.transpose()?) {
        return Ok(Some(encoding));
    }
    // Without a mark, UTF-16 shows in the zero byte beside every digit and delimiter.
    let zeros = |side| start.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    let controls = start.iter().filter(|byte| matches!(byte, 1..=8 | 14..=25 | 28..=30)).count();
    match (zeros(0), zeros(1)) {
        (even, odd) if odd > start.len() / 5 + 4 * even => Ok(Some(UTF_16LE)),
        (even, odd) if even > start.len() / 5 + 4 * odd => Ok(Some(UTF_16BE)),
        _ if controls > start.len() / 25 && format.delimiter.is_none() => {
            Err(TableError::layout(file, "this is binary data, not text; save the table as CSV"))
        }
        _ => Ok(None),
    }
}
