//! The letters that multiply a number, as in 950.10K and $1.2bn.

use std::borrow::Cow;

use super::number::CURRENCY_SIGNS;

/// Each with its power of ten.
const MAGNITUDES: &[(&str, u8)] = &[
    ("K", 3),
    ("k", 3),
    ("M", 6),
    ("Mn", 6),
    ("mn", 6),
    ("B", 9),
    ("Bn", 9),
    ("bn", 9),
    ("T", 12),
    ("Tn", 12),
    ("tn", 12),
];

/// `text` without the magnitude that touches its last digit, and that power of ten, or else 0.
#[inline]
pub(crate) fn split(text: &str) -> (Cow<'_, str>, u8) {
    let end = text.bytes().rposition(|byte| byte.is_ascii_digit()).map_or(text.len(), |at| at + 1);
    let (digits, after) = text.split_at(end);
    let rest = after.trim_start_matches(char::is_alphabetic);
    let power = match &after[..after.len() - rest.len()] {
        "" => None,
        // Without a currency, these are metres.
        "m" => text.contains(CURRENCY_SIGNS).then_some(6),
        letters => MAGNITUDES.iter().find(|known| known.0 == letters).map(|known| known.1),
    };
    power.map_or((text.into(), 0), |power| (format!("{digits}{rest}").into(), power))
}

/// `value` times ten to the `power`. Moving the point gives exactly what the clean file holds.
pub(crate) fn apply(value: f64, power: u8) -> f64 {
    if power == 0 { value } else { format!("{value}e{power}").parse().unwrap_or(value) }
}
