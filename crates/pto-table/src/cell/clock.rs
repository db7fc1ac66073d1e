//! Reads a time of day, with its offset from UTC or the end of its range.

use super::{scanner::Scanner, words::among};

const HOUR: i32 = 3600;
const DAY: i32 = 24 * HOUR;

/// A time of day as written. Fractions of a second are passed over.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Clock {
    /// Since midnight.
    pub seconds: i32,
    /// Seconds east of UTC, where the text states them.
    pub offset: Option<i32>,
    /// Written as 00:00-01:00, where what follows the dash may be the end of a range.
    pub may_be_range: bool,
    has_colon: bool,
    has_half: bool,
}

impl Clock {
    /// Takes from the end of a range what is written only there, as in "1:00 - 2:00 PM UTC".
    pub(super) fn until(mut self, end: Self) -> Self {
        if end.has_half && !self.has_half && (HOUR..13 * HOUR).contains(&self.seconds) {
            let length = (end.seconds - self.seconds - 1).rem_euclid(DAY / 2) + 1;
            self.seconds = (end.seconds - length).rem_euclid(DAY);
        }
        self.has_half |= end.has_half;
        self.may_be_range = false;
        self.offset = self.offset.or(end.offset);
        self
    }
}

/// Seconds since midnight, if `text` is a time with a colon or AM or PM, or a range of them.
pub(crate) fn parse(text: &str) -> Option<i32> {
    let mut scanner = Scanner(text);
    let mut clock = scanner.clock()?;
    if !scanner.0.is_empty() {
        clock = clock.until(scanner.range_mark().then(|| scanner.clock())??);
    }
    (scanner.0.is_empty() && (clock.has_colon || clock.has_half)).then_some(clock.seconds)
}

/// The start of an hour that is written by its ends, as in `07 - 08` or `23-00`.
pub(crate) fn hour_range(text: &str) -> Option<i32> {
    let mut scanner = Scanner(text);
    let start = scanner.number().filter(|hour| hour.digits == 2 && hour.value < 24)?.value;
    let end = scanner.range_mark().then(|| scanner.number())?.filter(|hour| hour.digits == 2)?;
    let follows = [start + 1, (start + 1) % 24].contains(&end.value);
    (follows && scanner.0.is_empty()).then_some(start as i32 * HOUR)
}

impl Scanner<'_> {
    pub(super) fn clock(&mut self) -> Option<Clock> {
        let start = self.0;
        let first = self.number()?;
        let mut clock = Clock { has_colon: self.0.starts_with(':'), ..Clock::default() };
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
        if !self.0.is_empty() {
            let digits = &start[..start.len() - self.0.len()];
            if let Some(is_pm) = self.half() {
                hour = (hour <= 12).then_some(hour % 12 + 12 * u32::from(is_pm))?;
                clock.has_half = true;
            }
            let tail = self.0.strip_prefix('-');
            clock.may_be_range = tail.is_some_and(|tail| is_alike(digits, tail));
            let mut ahead = *self;
            clock.offset = ahead.zone();
            // A range goes on after its digits, as in 23:00-26.03.2023 00:00 or 1:00-2:00 PM.
            let goes_on = || {
                let mut tail = Scanner(tail.unwrap_or(""));
                let digits = tail.take(|letter| letter.is_ascii_digit() || letter == ':');
                let is_date = !digits.contains(':') && tail.eat(&['.', '-', '/']);
                is_date && clock.offset.is_none_or(|_| digits.len() <= 2)
                    || tail.half().is_some()
                    || clock.may_be_range && tail.bare_zone().is_some()
            };
            if tail.is_some() && goes_on() {
                (clock.offset, clock.may_be_range) = (None, false);
            } else {
                *self = ahead;
            }
        }
        // Some exports end a day at 24:00.
        clock.seconds = (hour * 3600 + minute * 60 + second) as i32;
        (minute < 60 && second <= 60 && clock.seconds <= DAY).then_some(clock)
    }

    /// Whether PM follows, if AM or PM does.
    fn half(&mut self) -> Option<bool> {
        let mut ahead = *self;
        ahead.spaces();
        let half = ahead.take(|letter| letter.is_ascii_alphabetic() || letter == '.');
        let is_pm = among(half, &["pm", "p.m."]);
        (is_pm || among(half, &["am", "a.m."])).then(|| {
            *self = ahead;
            is_pm
        })
    }

    /// Passes over a zone, bare or in brackets, and gives the offset that it states.
    fn zone(&mut self) -> Option<i32> {
        let offset = self.bare_zone();
        let mut ahead = *self;
        ahead.spaces();
        if !ahead.eat(&['(', '[']) {
            return offset;
        }
        let mut inside = Scanner(ahead.take(|letter| !matches!(letter, ')' | ']')));
        let is_short = is_abbreviation(inside.0);
        let named = inside.bare_zone();
        // After an offset, the brackets may hold the zone's full name.
        if (is_short || offset.is_some() || named.is_some()) && ahead.eat(&[')', ']']) {
            *self = ahead;
        }
        offset.or(named)
    }

    /// Z, CET, +01:00 or UTC+1. An abbreviation states no offset, since many stand for several.
    fn bare_zone(&mut self) -> Option<i32> {
        let mut ahead = *self;
        ahead.spaces();
        let name = ahead.word();
        let is_utc = matches!(name, "Z" | "UTC" | "GMT");
        if is_utc || name.len() <= 4 && name.ends_with('T') {
            *self = ahead;
        } else if !name.is_empty() {
            return None;
        }
        let sign = if ahead.0.starts_with('+') { 1 } else { -1 };
        if !ahead.eat(&['+', '-']) || !ahead.0.starts_with(|c: char| c.is_ascii_digit()) {
            return is_utc.then_some(0);
        }
        let size = offset(ahead.take(|letter| letter.is_ascii_digit() || letter == ':'));
        *self = ahead;
        ahead.spaces();
        if is_abbreviation(ahead.word()) {
            *self = ahead;
        }
        size.map(|size| sign * size).filter(|offset| (-12 * HOUR..=14 * HOUR).contains(offset))
    }
}

fn is_abbreviation(text: &str) -> bool {
    (2..=5).contains(&text.len()) && text.bytes().all(|letter| letter.is_ascii_uppercase())
}

/// The seconds in 1, 01, 0530 or 05:30.
fn offset(text: &str) -> Option<i32> {
    let mut scanner = Scanner(text);
    let first = scanner.number()?;
    let (hours, minutes) = match first.digits {
        1 | 2 if scanner.eat(&[':']) => (first.value, scanner.number()?.value),
        1 | 2 => (first.value, 0),
        3 | 4 => (first.value / 100, first.value % 100),
        _ => return None,
    };
    (minutes < 60 && scanner.0.is_empty()).then(|| (hours * 3600 + minutes * 60) as i32)
}

/// Whether `tail` starts with a time in the form of `time`, as the ends of a range do.
fn is_alike(time: &str, tail: &str) -> bool {
    let tail = Scanner(tail).take(|letter| letter.is_ascii_digit() || letter == ':');
    let colons = |text: &str| text.bytes().filter(|&letter| letter == b':').count();
    colons(time) == colons(tail) && !tail.is_empty() && time.len().abs_diff(tail.len()) <= 1
}
