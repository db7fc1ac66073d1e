//! Reads delimited text: decodes it, finds the delimiter and splits it.

mod cursor;
mod delimited;
mod encoding;
mod split;

pub(super) use delimited::read;
pub use encoding::decode;
