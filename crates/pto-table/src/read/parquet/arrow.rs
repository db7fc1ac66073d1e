//! Looks up zones, durations and dictionaries in the Arrow schema that pyarrow and polars store in a file.
//!
//! The schema is a FlatBuffer, laid out by Arrow's Message.fbs and Schema.fbs. Arrow's own reader
//! would bring in half of Arrow for these few fields.

use crate::limits;

const TIMESTAMP: u8 = 10;
const DURATION: u8 = 18;

pub(super) struct ArrowField<'a> {
    pub name: &'a str,
    pub zone: Option<&'a str>,
    pub is_dictionary: bool,
    /// A duration counts seconds to this many decimal places.
    pub duration_scale: Option<u8>,
}

/// The top-level fields of an IPC message that holds a schema.
pub(super) fn fields(message: &[u8]) -> Option<Vec<ArrowField<'_>>> {
    // A length comes first, and in all but the oldest files a marker before it.
    let bytes = message.strip_prefix(&[0xff; 4]).unwrap_or(message).get(4..)?;
    let schema = FlatBuffer { bytes, at: 0 }.follow()?.slot(2)?.follow()?;
    let list = schema.slot(1)?.follow()?;
    let field = |index: usize| {
        let field = list.skip(4 + 4 * index)?.follow()?;
        let kind = field.slot(2).and_then(FlatBuffer::read);
        // The units run from seconds to nanoseconds, and milliseconds are left unsaid.
        let unit = || field.slot(3)?.follow()?.slot(0)?.read();
        let scale = || 3 * unit().map_or(1, |[unit]: [u8; 1]| unit.min(3));
        let zone = || field.slot(3)?.follow()?.slot(1)?.text();
        Some(ArrowField {
            name: field.slot(0).and_then(FlatBuffer::text).unwrap_or(""),
            zone: (kind == Some([TIMESTAMP])).then(zone).flatten(),
            duration_scale: (kind == Some([DURATION])).then(scale),
            is_dictionary: field.slot(4).is_some(),
        })
    };
    (0..list.length()?.min(limits::COLUMNS)).map(field).collect()
}

#[derive(Clone, Copy)]
struct FlatBuffer<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> FlatBuffer<'a> {
    fn read<const N: usize>(self) -> Option<[u8; N]> {
        self.bytes.get(self.at..)?.first_chunk().copied()
    }

    fn skip(self, count: usize) -> Option<Self> {
        Some(Self { at: self.at.checked_add(count)?, ..self })
    }

    fn length(self) -> Option<usize> {
        Some(u32::from_le_bytes(self.read()?) as usize)
    }

    fn follow(self) -> Option<Self> {
        self.skip(self.length()?)
    }

    /// The field with this number in the table here, unless it is left out.
    fn slot(self, number: usize) -> Option<Self> {
        let back = i32::from_le_bytes(self.read()?) as isize;
        let index = Self { at: self.at.checked_add_signed(back.checked_neg()?)?, ..self };
        let entry = |at| Some(usize::from(u16::from_le_bytes(index.skip(at)?.read()?)));
        let (size, at) = (entry(0)?, 4 + 2 * number);
        self.skip(entry(at).filter(|&offset| at < size && offset > 0)?)
    }

    fn text(self) -> Option<&'a str> {
        let start = self.follow()?;
        let length = start.length().filter(|&length| length <= 1024)?;
        str::from_utf8(self.bytes.get(start.at + 4..)?.get(..length)?).ok()
    }
}
