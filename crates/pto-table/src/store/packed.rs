//! A column's text, stored compactly and without loss.
//!
//! Ids must survive as written, so numbers are kept as text too. At two characters to a byte, a
//! 17-digit number takes little more room than its `f64`.

use crate::cell::Cell;

const ALPHABET: &[u8; 16] = b"0123456789.-,eE+";
/// A letter's code is its nibble plus a weight, so that one sum classifies a whole cell.
const MARK: u32 = 1 << 10;
const FOREIGN: u32 = 1 << 20;
const CODES: [u32; 256] = {
    let (mut table, mut index) = ([FOREIGN; 256], 0);
    while index < ALPHABET.len() {
        let weight = match ALPHABET[index] {
            b'0'..=b'9' => 0,
            b'.' | b',' => MARK,
            _ => 2 * MARK,
        };
        table[ALPHABET[index] as usize] = index as u32 + weight;
        index += 1;
    }
    table
};
const PAIRS: [[u8; 2]; 256] = {
    let (mut table, mut byte) = ([[0; 2]; 256], 0);
    while byte < 256 {
        table[byte] = [ALPHABET[byte >> 4], ALPHABET[byte & 15]];
        byte += 1;
    }
    table
};
const LONGEST_PACKED: usize = 30;
const PACKED: usize = 1;
const TYPED: usize = 2;

/// Cells back to back, each after a LEB128 head that holds its length and two flags.
#[derive(Clone, Default)]
pub(crate) struct PackedCells {
    bytes: Vec<u8>,
    last: usize,
    plain: usize,
}

impl PackedCells {
    pub fn push(&mut self, cell: Cell) {
        let text = cell.text.as_bytes();
        self.last = self.bytes.len();
        if self.bytes.capacity() - self.last < text.len() + 32 {
            // Doubling would claim up to twice the table's size.
            self.bytes.reserve_exact(text.len() + 128 + self.last / 4);
        }
        let mut head = text.len() << 2 | if cell.typed { TYPED } else { 0 };
        if text.len() <= LONGEST_PACKED {
            self.bytes.extend_from_slice(&[0; 1 + LONGEST_PACKED / 2]);
            self.bytes[self.last] = (head | PACKED) as u8;
            let sum = pack(text, &mut self.bytes[self.last + 1..]);
            if sum < FOREIGN {
                let sign = if text.first() == Some(&b'-') { 2 * MARK } else { 0 };
                let has_digit = text.last().is_some_and(u8::is_ascii_digit);
                self.plain += usize::from(has_digit && sum < sign + 2 * MARK);
                return self.bytes.truncate(self.last + 1 + text.len().div_ceil(2));
            }
            self.bytes.truncate(self.last);
        }
        while head >= 0x80 {
            self.bytes.push(head as u8 | 0x80);
            head >>= 7;
        }
        self.bytes.push(head as u8);
        self.bytes.extend_from_slice(text);
    }

    /// Takes back the latest `push`.
    pub fn undo(&mut self) {
        self.bytes.truncate(self.last);
        self.plain = self.plain.saturating_sub(1);
    }

    /// The room that the cells take.
    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    pub fn packed(&self) -> &[u8] {
        &self.bytes
    }

    pub fn append(&mut self, other: &Self) {
        self.bytes.extend_from_slice(&other.bytes);
        self.plain += other.plain;
    }

    /// The cells of these rows, or `None` if they would take more than `room` bytes.
    pub fn select(&self, rows: &[usize], room: usize) -> Option<Self> {
        let (mut rest, mut starts) = (self.bytes.as_slice(), vec![0]);
        while let Some(head) = take_head(&mut rest) {
            let length = head >> 2;
            rest = &rest[if head & PACKED == 0 { length } else { length.div_ceil(2) }..];
            starts.push(self.bytes.len() - rest.len());
        }
        let size = rows.iter().map(|&row| starts[row + 1] - starts[row]).sum();
        let mut bytes = (size <= room).then(|| Vec::with_capacity(size))?;
        for &row in rows {
            bytes.extend_from_slice(&self.bytes[starts[row]..starts[row + 1]]);
        }
        Some(Self { bytes, last: 0, plain: 0 })
    }

    /// At least this many cells are digits with at most a minus sign and one mark.
    pub fn plain_numbers(&self) -> usize {
        self.plain
    }

    /// Whether no cell has any text.
    pub fn is_blank(&self) -> bool {
        self.find(|_, cell| (!cell.text.is_empty()).then_some(())).is_none()
    }

    /// Visits each row's cell in order until `visit` gives an answer.
    pub fn find<T>(&self, mut visit: impl FnMut(usize, Cell) -> Option<T>) -> Option<T> {
        // Checking UTF-8 is much cheaper for many cells at once. Many visits end early, though.
        let (mut rest, mut row, mut batch) = (self.bytes.as_slice(), 0, 4);
        let (mut bytes, mut heads) = (Vec::new(), Vec::new());
        while !rest.is_empty() {
            bytes.clear();
            heads.clear();
            while heads.len() < batch
                && let Some(head) = take_head(&mut rest)
            {
                unpack(head, &mut rest, &mut bytes)?;
                heads.push(head);
            }
            let mut texts = str::from_utf8(&bytes).ok()?;
            for head in &heads {
                let text;
                (text, texts) = texts.split_at(head >> 2);
                if let Some(answer) = visit(row, Cell { text, typed: head & TYPED != 0 }) {
                    return Some(answer);
                }
                row += 1;
            }
            batch = (2 * batch).min(256);
        }
        None
    }

    /// Visits each row's cell in order until `visit` fails.
    pub fn try_each<E>(
        &self,
        mut visit: impl FnMut(usize, Cell) -> Result<(), E>,
    ) -> Result<(), E> {
        self.find(|row, cell| visit(row, cell).err()).map_or(Ok(()), Err)
    }

    /// Visits every row's cell in order.
    pub fn each(&self, mut visit: impl FnMut(usize, Cell)) {
        self.find(|row, cell| {
            visit(row, cell);
            None::<()>
        });
    }
}

/// Writes the text's nibbles, and returns the sum of its letters' codes.
#[inline]
fn pack(text: &[u8], packed: &mut [u8]) -> u32 {
    let code = |letter: u8| CODES[usize::from(letter)];
    let (pairs, odd) = text.as_chunks::<2>();
    let mut sum = 0_u32;
    for (byte, &[high, low]) in packed.iter_mut().zip(pairs) {
        *byte = (code(high) << 4 | code(low)) as u8;
        sum = sum.wrapping_add(code(high)).wrapping_add(code(low));
    }
    if let [letter] = *odd {
        packed[pairs.len()] = (code(letter) << 4) as u8;
        sum += code(letter);
    }
    sum
}

/// Takes the cell after `head` off `rest`, and adds its text to `bytes`.
#[inline]
fn unpack(head: usize, rest: &mut &[u8], bytes: &mut Vec<u8>) -> Option<()> {
    let (length, start) = (head >> 2, bytes.len());
    if head & PACKED == 0 {
        bytes.extend_from_slice(rest.split_off(..length)?);
        return Some(());
    }
    bytes.extend_from_slice(&[0; LONGEST_PACKED]);
    let pairs = bytes[start..].as_chunks_mut().0.iter_mut();
    for (pair, byte) in pairs.zip(rest.split_off(..length.div_ceil(2))?) {
        *pair = PAIRS[usize::from(*byte)];
    }
    bytes.truncate(start + length);
    Some(())
}

#[inline]
fn take_head(rest: &mut &[u8]) -> Option<usize> {
    let (mut head, mut shift) = (0, 0);
    loop {
        let byte = *rest.split_off_first()?;
        head |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(head);
        }
        shift += 7;
    }
}
