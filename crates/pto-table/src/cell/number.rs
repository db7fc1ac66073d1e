//! Reads one number, with its sign, thousands marks and unit.

use super::{Cell, date, duration, words::among};
use crate::format::DecimalMark;

pub(super) const CURRENCY_SIGNS: &[char] =
    &['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₫', '฿', '₱', '₴', '₦', '¢', '￥'];
const CURRENCY_CODES: &[&str] = &[
    "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK",
    "PLN", "CZK", "HUF", "BRL", "MXN", "ZAR", "kr", "kr.", "zł", "Kč", "Rs", "Rs.", "Fr.",
];
/// Units that may touch their number. Any other letters there make an id, as in 12B.
const TIGHT_UNITS: &[&str] = &[
    "kg", "g", "km", "m", "cm", "mm", "kW", "MW", "kWh", "MWh", "h", "min", "s", "ms", "°", "°C",
    "°F",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Unit<'a> {
    None,
    Percent,
    Currency(&'a str),
    Word(&'a str),
}

impl<'a> Unit<'a> {
    pub fn is_word(self) -> bool {
        matches!(self, Self::Word(_))
    }

    pub fn text(self) -> &'a str {
        match self {
            Self::None => "",
            Self::Percent => "%",
            Self::Currency(text) | Self::Word(text) => text,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Number<'a> {
    /// Never NaN. A percentage is already divided by 100.
    pub value: f64,
    pub unit: Unit<'a>,
}

#[inline]
pub(crate) fn parse_cell(cell: Cell<'_>, mark: DecimalMark) -> Option<Number<'_>> {
    parse(cell.text, if cell.typed { DecimalMark::Point } else { mark })
}

pub(crate) fn parse_either(text: &str) -> Option<Number<'_>> {
    parse(text, DecimalMark::Point).or_else(|| parse(text, DecimalMark::Comma))
}

#[inline]
pub(crate) fn parse(text: &str, mark: DecimalMark) -> Option<Number<'_>> {
    let plain = match mark {
        DecimalMark::Point => text.parse().ok(),
        DecimalMark::Comma => parse_with_comma(text),
    };
    match plain {
        Some(value) => (!f64::is_nan(value)).then_some(Number { value, unit: Unit::None }),
        None => parse_dressed(text, mark)
            .or_else(|| Some(Number { value: duration::seconds(text)?, unit: Unit::Word("s") })),
    }
}

fn parse_with_comma(text: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..text.len())?;
    for (byte, letter) in swapped.iter_mut().zip(text.bytes()) {
        *byte = match letter {
            b',' => b'.',
            b'.' => return None,
            _ => letter,
        };
    }
    str::from_utf8(swapped).ok()?.parse().ok()
}

/// Reads forms such as -$1,234.50, (12 %), 1.234,5 € and 12-.
fn parse_dressed(text: &str, mark: DecimalMark) -> Option<Number<'_>> {
    if text.trim_start_matches(['-', '+']) == "∞" {
        return Some(Number { value: f64::INFINITY, unit: Unit::None });
    }
    let is_digit = |letter: char| narrow(letter).is_ascii_digit();
    let mut start = text.find(is_digit)?;
    let end = text.trim_end_matches(|letter| !is_digit(letter)).len();
    let before = text[..start].strip_suffix(['.', ',']);
    if before.is_some_and(|before| !before.ends_with(char::is_alphabetic)) {
        start -= 1;
    }
    let is_sign = |letter: char| matches!(narrow(letter), '-' | '+' | '(' | ')');
    let is_frame = |letter: char| is_sign(letter) || letter.is_whitespace();
    let (before, after) = (&text[..start], &text[end..]);
    let (prefix, suffix) = (before.trim_matches(is_frame), after.trim_matches(is_frame));
    let signs = |side: &str| side.chars().filter(|&c| is_sign(c)).map(narrow).collect::<String>();
    let is_negative = match (signs(before).as_str(), signs(after).as_str()) {
        ("" | "+", "") => false,
        // In "EUR-5" the dash belongs to an id.
        ("-", "") if prefix.ends_with(char::is_alphabetic) && before.ends_with('-') => {
            before.ends_with(" -").then_some(true)?
        }
        ("-", "") | ("", "-") | ("(", ")") => true,
        _ => return None,
    };
    let unit = match (prefix, suffix) {
        ("", "") => Unit::None,
        ("", "%" | "％") | ("%", "") => Unit::Percent,
        ("", money) | (money, "") if is_currency(money) => Unit::Currency(money),
        ("", word) if is_unit(word, after.starts_with(char::is_whitespace)) => Unit::Word(word),
        _ => return None,
    };
    let mut plain = ungroup(&text[start..end], mark)?;
    let mut divisor = 1.0;
    match unit {
        Unit::Percent if plain.contains(['e', 'E']) => divisor = 100.0,
        // Moving the point gives exactly the number that the clean file holds.
        Unit::Percent => plain.push_str("e-2"),
        _ => {}
    }
    let value = plain.parse::<f64>().ok()? / divisor;
    Some(Number { value: if is_negative { -value } else { value }, unit })
}

/// The ASCII character that a typographic or full-width one stands for.
fn narrow(letter: char) -> char {
    match letter {
        '−' | '–' => '-',
        '’' => '\'',
        '\u{a0}' | '\u{202f}' | '\u{2009}' => ' ',
        '\u{ff01}'..='\u{ff5e}' => char::from((letter as u32 - 0xfee0) as u8),
        _ => letter,
    }
}

fn is_currency(text: &str) -> bool {
    let country = text.strip_suffix(CURRENCY_SIGNS);
    country.is_some_and(|code| code.len() <= 2 && code.bytes().all(|b| b.is_ascii_uppercase()))
        || CURRENCY_CODES.contains(&text)
}

pub(crate) fn is_known_unit(text: &str) -> bool {
    text == "%" || is_currency(text) || TIGHT_UNITS.contains(&text)
}

fn is_unit(word: &str, is_spaced: bool) -> bool {
    let is_part = |c: char| c.is_alphabetic() || "/°²³℃".contains(c) || CURRENCY_SIGNS.contains(&c);
    let is_time = among(word, &["am", "pm"]) || date::month(word).is_some();
    TIGHT_UNITS.contains(&word)
        || is_spaced && word.len() <= 12 && word.chars().all(is_part) && !is_time
}

/// The digits as Rust reads them, if their marks stand where `mark` allows.
fn ungroup(digits: &str, mark: DecimalMark) -> Option<String> {
    let (decimal, other) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let mut plain = String::with_capacity(digits.len() + 3);
    let mut letters = digits.chars().map(narrow).peekable();
    let (mut separator, mut run, mut is_first) = (None, 0, true);
    while let Some(letter) = letters.next_if(|&c| c != decimal && c != 'e' && c != 'E') {
        if letter.is_ascii_digit() {
            plain.push(letter);
            run += 1;
            continue;
        }
        // India groups by two above the thousands: 12,34,567.
        let is_whole_group = match is_first {
            true => (1..=3).contains(&run) && !plain.starts_with('0'),
            false => run == 3 || run == 2 && letter == ',',
        };
        let is_mark = letter == other || letter == ' ' || letter == '\'';
        if !is_mark || !is_whole_group || *separator.get_or_insert(letter) != letter {
            return None;
        }
        (run, is_first) = (0, false);
    }
    for letter in letters {
        match letter {
            _ if letter == decimal => plain.push('.'),
            'e' | 'E' | '+' | '-' if separator.is_none() => plain.push(letter),
            '0'..='9' => plain.push(letter),
            _ => return None,
        }
    }
    (separator.is_none() || run == 3).then_some(plain)
}

/// The shortest text that reads back as `value`.
pub(crate) fn write(
    value: impl Into<f64> + std::fmt::Display + std::fmt::LowerExp + Copy,
) -> String {
    let size = value.into().abs();
    if size == 0.0 || (1e-7..1e21).contains(&size) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}
