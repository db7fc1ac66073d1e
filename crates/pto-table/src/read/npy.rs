//! Opens a NumPy array, after a look at its header.
//!
//! `npyz` allocates whatever length a header claims, and its parser takes exponential time on
//! nested brackets.

use std::io::{self, Cursor, ErrorKind, Read};

use npyz::NpyFile;

/// NumPy's own limit.
const HEADER_BYTES: u32 = 10_000;
/// An array of plain numbers needs two: the header's own, and the shape's.
const BRACKETS: usize = 6;

/// The next array of `stream`. A header that is too intricate for plain numbers gives an error of
/// the kind [`ErrorKind::Unsupported`].
pub fn open(mut stream: impl Read) -> io::Result<NpyFile<impl Read>> {
    let intricate = || io::Error::new(ErrorKind::Unsupported, "it does not hold plain numbers");
    let (mut magic, mut length) = ([0; 8], [0; 4]);
    stream.read_exact(&mut magic)?;
    let width = match magic {
        [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _] => 2,
        [0x93, b'N', b'U', b'M', b'P', b'Y', _, _] => 4,
        _ => return Err(io::Error::other("it is not a NumPy array")),
    };
    stream.read_exact(&mut length[..width])?;
    let mut header = match u32::from_le_bytes(length) {
        bytes @ ..=HEADER_BYTES => vec![0; bytes as usize],
        _ => return Err(intricate()),
    };
    stream.read_exact(&mut header)?;
    if header.iter().filter(|byte| b"{[(".contains(byte)).count() > BRACKETS {
        return Err(intricate());
    }
    NpyFile::new(Cursor::new([&magic[..], &length[..width], &header].concat()).chain(stream))
}
