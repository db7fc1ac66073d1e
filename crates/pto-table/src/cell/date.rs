//! Reads one date, with or without a time of day. A range is read as its start.

use jiff::civil::{self, Date};

use super::{
    clock::Clock,
    scanner::{Numeral, Scanner},
    words::among,
};
use crate::format::DateOrder;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const EPOCH: Date = civil::date(1970, 1, 1);

/// A date as written, before the order of its parts is known.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Written {
    parts: [Numeral; 3],
    /// Set where the spelling leaves no choice.
    pub order: Option<DateOrder>,
    /// Written as 31.01.2024, which no country does with the month first.
    pub is_dotted: bool,
    /// Only a year and a month were given.
    pub is_month: bool,
    weekday: Option<usize>,
    pub clock: Clock,
    has_clock: bool,
    /// A T stands before the time, as ISO 8601 has it.
    pub is_iso: bool,
}

impl Written {
    /// Civil seconds since 1970 under `order`, if that day exists.
    pub fn resolve(&self, order: DateOrder) -> Option<i64> {
        let days = self.day(order)?.duration_since(EPOCH).as_secs();
        Some(days + i64::from(self.clock.seconds))
    }

    /// Whether the day exists under `order` and falls on the weekday written beside it, if any.
    pub fn agrees(&self, order: DateOrder) -> bool {
        let falls_on = |day: Date| day.weekday().to_monday_zero_offset() as usize;
        self.day(order).is_some_and(|day| self.weekday.is_none_or(|named| named == falls_on(day)))
    }

    pub fn day(&self, order: DateOrder) -> Option<Date> {
        let [a, b, c] = self.parts;
        let (year, month, day) = match self.order.unwrap_or(order) {
            DateOrder::DayFirst => (c, b, a),
            DateOrder::MonthFirst => (c, a, b),
            DateOrder::YearFirst => (a, b, c),
        };
        let year = match (year.digits, year.value) {
            (4, year) => year,
            (2, year) => with_century(year),
            _ => return None,
        };
        if month.digits > 2 || day.digits > 2 {
            return None;
        }
        Date::new(year as i16, month.value as i8, day.value as i8).ok()
    }
}

/// The century is POSIX's.
fn with_century(year: u32) -> u32 {
    year + if year >= 69 { 1900 } else { 2000 }
}

/// The months since the year 0, if `text` can be a month's name and a year of two digits.
pub fn short_month(text: &str) -> Option<u32> {
    let mut scanner = Scanner(text);
    let month = month(scanner.word())?;
    scanner.separator();
    scanner.eat(&['\'']);
    let year = scanner.number().filter(|year| year.digits == 2 && scanner.0.is_empty())?;
    Some(12 * with_century(year.value) + month - 1)
}

/// The position of the name that `word` abbreviates to three letters or more.
fn position(names: &[&str], word: &str) -> Option<usize> {
    let starts = |name: &&str| name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    names.iter().position(starts).filter(|_| word.len() >= 3)
}

pub(crate) fn month(word: &str) -> Option<u32> {
    position(&MONTHS, word).map(|index| index as u32 + 1)
}

impl<'a> Scanner<'a> {
    fn part(&mut self) -> Option<Numeral> {
        let Some(part) = self.number() else {
            return Some(Numeral { value: month(self.word())?, digits: 0 });
        };
        let mut ahead = *self;
        if among(ahead.word(), &["st", "nd", "rd", "th"]) {
            *self = ahead;
        }
        Some(part)
    }

    fn separator(&mut self) -> &'a str {
        self.take(|letter| letter.is_whitespace() || "-/.,年月".contains(letter))
    }
}

/// Remembers the latest date, which the rows of an instance usually repeat.
#[derive(Default)]
pub(crate) struct Parser {
    text: String,
    written: Option<Written>,
}

impl Parser {
    pub fn is_repeat(&self, text: &str) -> bool {
        self.written.is_some() && self.text == text
    }

    pub fn parse(&mut self, text: &str) -> Option<Written> {
        if !self.is_repeat(text) {
            text.clone_into(&mut self.text);
            self.written = parse(text);
        }
        self.written
    }
}

/// Reads anything that has the shape of a date; whether the day exists is not yet checked.
pub(crate) fn parse(text: &str) -> Option<Written> {
    if !(6..=96).contains(&text.len()) {
        return None;
    }
    let mut scanner = Scanner(text);
    let mut start = moment(&mut scanner)?;
    if !scanner.0.is_empty() {
        start.clock = start.clock.until(scanner.range_mark().then(|| range_end(scanner, &start))??);
    }
    Some(start)
}

/// The time of day at the end of a range, which is a date, a time alone or an ISO duration.
fn range_end(scanner: Scanner, start: &Written) -> Option<Clock> {
    let (mut dated, mut timed) = (scanner, scanner);
    if let Some(end) = moment(&mut dated).filter(|_| dated.0.is_empty()) {
        return Some(end.clock);
    }
    if let Some(length) = scanner.0.strip_prefix('P') {
        let is_part = |letter: u8| letter.is_ascii_digit() || b"TYMWDHS".contains(&letter);
        return (length.len() > 1 && length.bytes().all(is_part)).then(Clock::default);
    }
    timed.clock().filter(|_| timed.0.is_empty() && start.has_clock)
}

/// A date, and its time of day if one follows.
fn moment(scanner: &mut Scanner) -> Option<Written> {
    let mut written = iso_day(scanner).or_else(|| day(scanner))?;
    scanner.eat(&['日', '.']);
    let mut ahead = *scanner;
    let gap =
        ahead.take(|letter| letter.is_whitespace() || matches!(letter, ',' | 'T' | '_' | ':'));
    ahead.0 = ahead.0.strip_prefix("at ").unwrap_or(ahead.0);
    if let Some(clock) = ahead.clock().filter(|_| !gap.is_empty()) {
        (written.clock, written.has_clock, written.is_iso) = (clock, true, gap == "T");
        *scanner = ahead;
    }
    Some(written)
}

/// 2024-01-31, which is common enough for a short cut.
#[inline]
fn iso_day(scanner: &mut Scanner) -> Option<Written> {
    let (text, rest) = scanner.0.split_at_checked(10)?;
    let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() else { return None };
    let part = |digits: &[u8]| {
        let add = |sum: u32, digit: &u8| Some(10 * sum + char::from(*digit).to_digit(10)?);
        Some(Numeral { value: digits.iter().try_fold(0, add)?, digits: digits.len() })
    };
    let text = text.as_bytes();
    let parts = [part(&text[..4])?, part(&text[5..7])?, part(&text[8..])?];
    (!rest.starts_with(|letter: char| letter.is_ascii_digit())).then(|| {
        scanner.0 = rest;
        written(parts, Some(DateOrder::YearFirst))
    })
}

fn day(scanner: &mut Scanner) -> Option<Written> {
    let mut ahead = *scanner;
    let weekday = position(&WEEKDAYS, ahead.word());
    if weekday.is_some() {
        ahead.separator();
        *scanner = ahead;
    }
    let first = scanner.part()?;
    let written = if first.digits == 8 { compact(first) } else { spelled(first, scanner) };
    Some(Written { weekday, ..written? })
}

fn written(parts: [Numeral; 3], order: Option<DateOrder>) -> Written {
    Written { parts, order, ..Written::default() }
}

/// 20240131.
fn compact(Numeral { value, .. }: Numeral) -> Option<Written> {
    let parts = [(value / 10000, 4), (value / 100 % 100, 2), (value % 100, 2)];
    let date =
        written(parts.map(|(value, digits)| Numeral { value, digits }), Some(DateOrder::YearFirst));
    date.day(DateOrder::YearFirst).filter(|day| (1900..2100).contains(&day.year())).map(|_| date)
}

fn spelled(a: Numeral, scanner: &mut Scanner) -> Option<Written> {
    let gap = scanner.separator();
    let b = scanner.part()?;
    let next_gap = scanner.separator();
    if scanner.0.is_empty() {
        let (year, month) = if a.digits == 4 { (a, b) } else { (b, a) };
        let is_month = year.digits == 4
            && (1900..2100).contains(&year.value)
            && (month.digits == 0 || month.digits == 2 && matches!(gap, "-" | "/") || gap == "年");
        let parts = [year, month, Numeral { value: 1, digits: 1 }];
        return is_month
            .then(|| Written { is_month, ..written(parts, Some(DateOrder::YearFirst)) });
    }
    let c = scanner.number()?;
    let is_marked = gap == next_gap && matches!(gap.trim_end(), "-" | "/" | ".") || gap == "年";
    let order = match (a.digits, b.digits, c.digits) {
        (4, 0, 1 | 2) => Some(DateOrder::YearFirst),
        (1 | 2, 0, 2 | 4) => Some(DateOrder::DayFirst),
        (0, 1 | 2, 2 | 4) => Some(DateOrder::MonthFirst),
        (4, 1 | 2, 1 | 2) if is_marked => Some(DateOrder::YearFirst),
        (1 | 2, 1 | 2, 4) | (2, 2, 2) if is_marked => None,
        // 1.2.10 is a version, and 1-2-10 an id.
        (1 | 2, 1 | 2, 2) if is_marked && gap == "/" => None,
        _ => return None,
    };
    Some(Written { is_dotted: gap.starts_with('.'), ..written([a, b, c], order) })
}
