//! The words that have a meaning of their own in a cell.

pub(crate) fn among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Drops the padding that editors, web pages and fixed-width exports leave.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        [only] if only.is_ascii_graphic() => text,
        _ => text.trim_matches(|letter: char| {
            letter.is_whitespace() || matches!(letter, '\0' | '\x1a' | '\u{feff}' | '\u{200b}')
        }),
    }
}

#[inline]
pub(crate) fn is_missing(text: &str) -> bool {
    const WORDS: &[&str] = &[
        "na", "n/a", "n/e", "n.a.", "nan", "-nan", "nat", "null", "none", "nil", "missing", "?",
        ".", "#n/a", "#na", "<na>", "\\n",
    ];
    text.as_bytes().last().is_none_or(|last| !last.is_ascii_digit() && among(text, WORDS))
}

/// A dash is not missing by default, because accounting formats show zero that way.
pub(crate) fn is_dash(text: &str) -> bool {
    let rest = text.trim_matches(['$', '€', '£', ' ']);
    !rest.is_empty() && rest.chars().all(|letter| matches!(letter, '-' | '–' | '—'))
}

pub(crate) fn is_spreadsheet_error(text: &str) -> bool {
    text.starts_with("###") || text.starts_with('#') && text.ends_with(['!', '?'])
}

/// A truth value and its family. Letters count only within one family, since a column of
/// N, F and T holds three categories.
pub(crate) fn boolean(text: &str) -> Option<(bool, u8)> {
    const FAMILIES: [(&[&str], &[&str]); 3] = [
        (
            &["true", "yes", "on", "wahr", "vrai", "verdadero", "1"],
            &["false", "no", "off", "falsch", "faux", "falso", "0"],
        ),
        (&["y"], &["n"]),
        (&["t"], &["f"]),
    ];
    FAMILIES.iter().zip(0..).find_map(|((yes, no), family)| {
        let value = among(text, yes);
        (value || among(text, no)).then_some((value, family))
    })
}
