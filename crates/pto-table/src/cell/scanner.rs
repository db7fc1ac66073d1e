//! Takes words and numbers off the front of a date or a time.

/// The text that is left. A copy looks ahead.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a>(pub &'a str);

/// A number within a date or a time.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Numeral {
    pub value: u32,
    /// 0 for the name of a month.
    pub digits: usize,
}

impl<'a> Scanner<'a> {
    #[inline]
    pub fn take(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.0.trim_start_matches(keep);
        let taken = &self.0[..self.0.len() - rest.len()];
        self.0 = rest;
        taken
    }

    #[inline]
    pub fn eat(&mut self, any: &[char]) -> bool {
        self.0.strip_prefix(any).map(|rest| self.0 = rest).is_some()
    }

    pub fn word(&mut self) -> &'a str {
        self.take(|letter| letter.is_ascii_alphabetic())
    }

    /// Passes over spaces, and tells whether there were any.
    pub fn spaces(&mut self) -> bool {
        !self.take(char::is_whitespace).is_empty()
    }

    #[inline]
    pub fn number(&mut self) -> Option<Numeral> {
        let digits = self.0.bytes().take_while(u8::is_ascii_digit).count();
        let (text, rest) = self.0.split_at(digits);
        self.0 = rest;
        Some(Numeral { value: text.parse().ok()?, digits })
    }

    /// Passes over what stands between the two ends of a range.
    pub fn range_mark(&mut self) -> bool {
        self.spaces();
        let is_marked = self.eat(&['-', '–', '—', '/', '~']) || self.word() == "to";
        self.eat(&['-']);
        self.spaces();
        is_marked
    }
}
