//! Opens a file and tells its format by its first bytes.

mod layout;
#[cfg(feature = "npz")]
pub mod npy;
#[cfg(feature = "npz")]
mod npz;
#[cfg(feature = "parquet")]
mod parquet;
mod text;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::{
    fs::File,
    io::{self, Cursor, IsTerminal, Read},
    path::Path,
};

use flate2::read::MultiGzDecoder;
pub use text::decode;

use crate::{
    error::{Result, TableError},
    format::Format,
    limits::Limit,
    store::Sheet,
};

const GZIP: &[u8] = b"\x1f\x8b";

pub(crate) fn read_path(path: &Path, format: &Format) -> Result<Sheet> {
    if path == Path::new("-") {
        let (name, input) = ("standard input", io::stdin());
        if input.is_terminal() {
            return Err(TableError::layout(name, "nothing is piped in; pipe a table or name one"));
        }
        return read(name, input.lock(), format);
    }
    let name = path.display().to_string();
    let file = File::open(path).map_err(|error| TableError::io(&name, error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    Limit::Bytes.check(size.try_into().unwrap_or(usize::MAX), || name.clone())?;
    read(&name, file, format)
}

pub(crate) fn read(name: &str, mut input: impl Read, format: &Format) -> Result<Sheet> {
    let mut input = Guarded { name, input: &mut input, count: 0, is_gzip: false };
    let start = peek(name, &mut input)?;
    if !start.starts_with(GZIP) {
        return dispatch(name, &start, &mut input, format);
    }
    let mut decoder = MultiGzDecoder::new(Cursor::new(start).chain(input));
    let mut input = Guarded { name, input: &mut decoder, count: 0, is_gzip: true };
    dispatch(name, &peek(name, &mut input)?, &mut input, format)
}

fn peek(name: &str, input: &mut dyn Read) -> Result<Vec<u8>> {
    let mut start = Vec::with_capacity(1024);
    input.take(1024).read_to_end(&mut start).map_err(|error| TableError::io(name, error))?;
    Ok(start)
}

fn dispatch(name: &str, start: &[u8], rest: &mut dyn Read, format: &Format) -> Result<Sheet> {
    let mut input = start.chain(rest);
    let refuse = |what: &str| {
        Err(TableError::layout(name, format!("this is {what}; save the table as CSV")))
    };
    let text = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start).trim_ascii_start();
    let opens = |with: &[&str]| {
        let same =
            |word: &[u8]| text.get(..word.len()).is_some_and(|t| t.eq_ignore_ascii_case(word));
        with.iter().any(|word| same(word.as_bytes()))
    };
    match start {
        #[cfg(feature = "npz")]
        _ if is_npz(start) => npz::read(name, &whole(name, &mut input)?, format),
        #[cfg(not(feature = "npz"))]
        _ if is_npz(start) => refuse("a NumPy archive, and the npz feature is off"),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Err(TableError::layout(
            name,
            "this is one array; save with numpy.savez(file, x=x, c=c)",
        )),
        #[cfg(feature = "xlsx")]
        [b'P', b'K', 3, 4, ..] => xlsx::read(name, &whole(name, &mut input)?, format),
        #[cfg(not(feature = "xlsx"))]
        [b'P', b'K', 3, 4, ..] => refuse("a workbook or zip archive, and the xlsx feature is off"),
        // A CSV may start with a column called PAR1, but no control character follows it.
        #[cfg(feature = "parquet")]
        [b'P', b'A', b'R', b'1', 0x15, ..] => parquet::read(name, whole(name, &mut input)?, format),
        #[cfg(not(feature = "parquet"))]
        [b'P', b'A', b'R', b'1', 0x15, ..] => refuse("Parquet, and the parquet feature is off"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => refuse("an old .xls workbook, or one with a password"),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => refuse("UTF-32 text"),
        [0x1f, 0x8b, ..] => refuse("compressed twice"),
        _ if opens(&["%PDF-"]) => refuse("a PDF document"),
        _ if opens(&["<!doctype", "<html", "<table", "<?xml"]) => refuse("a web page or XML"),
        _ if opens(&["{\"", "{\n", "{\r", "[{", "[[", "[\n", "[\r"]) => refuse("JSON"),
        _ => text::read(name, &whole(name, &mut input)?, format),
    }
}

/// Whether this is a zip archive whose first entry is an array.
fn is_npz(start: &[u8]) -> bool {
    let Some(&[low, high]) = start.get(26..28) else { return false };
    let name = start.get(30..30 + usize::from(u16::from_le_bytes([low, high])));
    start.starts_with(b"PK\x03\x04") && name.is_some_and(|name| name.ends_with(b".npy"))
}

fn whole(name: &str, input: &mut dyn Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        // Doubling would ask for twice the size limit before a stream is seen to pass it.
        let room = bytes.len().clamp(1 << 16, 1 << 26);
        let reserved = bytes.try_reserve_exact(room).map_err(io::Error::from);
        let read = reserved.and_then(|()| input.take(room as u64).read_to_end(&mut bytes));
        if read.map_err(|error| TableError::io(name, error))? < room {
            return Ok(bytes);
        }
    }
}

/// Stops a stream at the size limit, and words a decoder's failure.
struct Guarded<'a> {
    name: &'a str,
    input: &'a mut dyn Read,
    count: usize,
    is_gzip: bool,
}

impl Read for Guarded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof if self.is_gzip => {
                io::Error::other(TableError::damaged(self.name, "gzip", error))
            }
            _ => error,
        })?;
        self.count += count;
        Limit::Bytes.check(self.count, || self.name.into()).map_err(io::Error::other)?;
        Ok(count)
    }
}
