//! Reads one date, with or without a time of day.

use jiff::civil::{self, Date};

use crate::{DateOrder, words::among};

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
#[derive(Debug, Clone, Copy)]
pub(crate) struct Written {
    parts: [Part; 3],
    /// Set where the spelling leaves no choice.
    pub order: Option<DateOrder>,
    /// Written as 31.01.2024, which no country does with the month first.
    pub is_dotted: bool,
    /// Only a year and a month were given.
    pub is_month: bool,
    weekday: Option<usize>,
    seconds: i64,
}

#[derive(Debug, Clone, Copy, Default)]
struct Part {
    value: u32,
    /// 0 for the name of a month.
    digits: usize,
}

impl Written {
    /// Civil seconds since 1970 under `order`, if that day exists.
    pub fn resolve(&self, order: DateOrder) -> Option<i64> {
        let days = self.day(order)?.duration_since(EPOCH).as_secs();
        Some(days + self.seconds)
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

#[derive(Clone, Copy)]
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn take(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.0.trim_start_matches(keep);
        let taken = &self.0[..self.0.len() - rest.len()];
        self.0 = rest;
        taken
    }

    fn eat(&mut self, any: &[char]) -> bool {
        self.0.strip_prefix(any).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        self.take(|letter| letter.is_ascii_alphabetic())
    }

    fn spaces(&mut self) {
        self.take(char::is_whitespace);
    }

    fn number(&mut self) -> Option<Part> {
        let digits = self.take(|letter| letter.is_ascii_digit());
        Some(Part { value: digits.parse().ok()?, digits: digits.len() })
    }

    fn part(&mut self) -> Option<Part> {
        let Some(part) = self.number() else {
            return Some(Part { value: month(self.word())?, digits: 0 });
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

    /// Seconds since midnight. Fractions and the zone are passed over.
    fn clock(&mut self) -> Option<i64> {
        let first = self.number()?;
        let (mut hour, mut minute, mut second) = (first.value, 0, 0);
        match first.digits {
            6 => (hour, minute, second) = (hour / 10000, hour / 100 % 100, hour % 100),
            4 => (hour, minute) = (hour / 100, hour % 100),
            1 | 2 if self.eat(&[':', '.', 'h']) => {
                minute = self.number().filter(|part| part.digits == 2)?.value;
                if self.eat(&[':', '.']) {
                    second = self.number().filter(|part| part.digits == 2)?.value;
                }
            }
            1 | 2 => {}
            _ => return None,
        }
        if self.eat(&['.', ',']) {
            self.take(|letter| letter.is_ascii_digit());
        }
        self.spaces();
        let mut ahead = *self;
        let half = ahead.take(|letter| letter.is_ascii_alphabetic() || letter == '.');
        let is_pm = among(half, &["pm", "p.m."]);
        if is_pm || among(half, &["am", "a.m."]) {
            hour = (hour <= 12).then_some(hour % 12 + 12 * u32::from(is_pm))?;
            *self = ahead;
            self.spaces();
        }
        let zone = self.word();
        if !(zone.is_empty()
            || zone == "Z"
            || zone == "UTC"
            || zone.len() <= 4 && zone.ends_with('T'))
        {
            return None;
        }
        if self.eat(&['+', '-']) {
            self.take(|letter| letter.is_ascii_digit() || letter == ':');
        }
        // Some exports end a day at 24:00.
        let seconds = i64::from(hour * 3600 + minute * 60 + second);
        (minute < 60 && second <= 60 && seconds <= 86_400).then_some(seconds)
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
    if !(6..=64).contains(&text.len()) {
        return None;
    }
    let mut scanner = Scanner(text);
    let weekday = position(&WEEKDAYS, scanner.word());
    if weekday.is_some() {
        scanner.separator();
    } else {
        scanner = Scanner(text);
    }
    let first = scanner.part()?;
    let mut written =
        if first.digits == 8 { compact(first)? } else { spelled(first, &mut scanner)? };
    written.weekday = weekday;
    scanner.eat(&['日', '.']);
    if !scanner.0.is_empty() {
        let gap = scanner.take(|letter| letter.is_whitespace() || ",T_:".contains(letter));
        scanner.0 = scanner.0.strip_prefix("at ").unwrap_or(scanner.0);
        written.seconds = scanner.clock().filter(|_| !gap.is_empty())?;
    }
    scanner.0.is_empty().then_some(written)
}

fn written(parts: [Part; 3], order: Option<DateOrder>) -> Written {
    Written { parts, order, is_dotted: false, is_month: false, weekday: None, seconds: 0 }
}

/// 20240131.
fn compact(Part { value, .. }: Part) -> Option<Written> {
    let parts = [(value / 10000, 4), (value / 100 % 100, 2), (value % 100, 2)];
    let date =
        written(parts.map(|(value, digits)| Part { value, digits }), Some(DateOrder::YearFirst));
    date.day(DateOrder::YearFirst).filter(|day| (1900..2100).contains(&day.year())).map(|_| date)
}

fn spelled(a: Part, scanner: &mut Scanner) -> Option<Written> {
    let gap = scanner.separator();
    let b = scanner.part()?;
    let next_gap = scanner.separator();
    if scanner.0.is_empty() {
        let (year, month) = if a.digits == 4 { (a, b) } else { (b, a) };
        let is_month = year.digits == 4
            && (1900..2100).contains(&year.value)
            && (month.digits == 0 || month.digits == 2 && matches!(gap, "-" | "/") || gap == "年");
        let parts = [year, month, Part { value: 1, digits: 1 }];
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
