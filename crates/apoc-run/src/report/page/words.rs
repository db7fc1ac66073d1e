//! Numbers and names as the page spells them.

use maud::{Markup, html};

use crate::RegretSummary;
use pto_sim::DecisionId;

use crate::record::Subject;

/// The user's own text, set apart so that right-to-left letters cannot reorder the sentence.
pub(super) fn name(text: &str) -> Markup {
    html! { bdi.name { (text) } }
}

/// An error's message, with what it quotes between backticks set as names.
pub(super) fn message(text: &str) -> Markup {
    let parts = text.split('`').zip([false, true].into_iter().cycle());
    html! { @for (part, quoted) in parts { @if quoted { (name(part)) } @else { (part) } } }
}

/// `day 2024-05-01`, with its trip if it has one.
pub(super) fn decision(subject: &Subject, which: &DecisionId) -> Markup {
    html! {
        bdi { (subject.instance) } " " (name(&which.instance))
        @if let Some(trip) = &which.trip { ", trip " (name(trip)) }
    }
}

/// With marks between the thousands.
pub(super) fn whole(value: usize) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", whole(thousands), value % 1000),
    }
}

/// `1 trial`, `1,200 trials`
pub(super) fn count(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", whole(value), if value == 1 { "" } else { "s" })
}

/// Four significant digits, whatever the target's units, as the command prints them.
pub(super) fn number(value: f64) -> String {
    let digits = match value.abs() {
        0.0 => "0".into(),
        size if (999.95..1e9).contains(&size) => whole(size.round() as usize),
        size if (1e-4..1e9).contains(&size) => {
            format!("{size:.0$}", (3.0 - size.log10().floor()) as usize)
        }
        size => format!("{size:.3e}"),
    };
    if value < 0.0 { format!("−{digits}") } else { digits }
}

/// [`number`] without trailing zeros, for values that are often round.
pub(super) fn brief(value: f64) -> String {
    let text = number(value);
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    match digits.contains('.') {
        true => format!("{}{exponent}", digits.trim_end_matches('0').trim_end_matches('.')),
        false => text,
    }
}

/// A round number in the few characters that an axis has room for.
pub(super) fn tick(value: f64) -> String {
    match value.abs() {
        size if (1e6..1e9).contains(&size) => format!("{}M", brief(value / 1e6)),
        size if (1e4..1e6).contains(&size) => format!("{}k", brief(value / 1e3)),
        _ => brief(value),
    }
}

pub(super) fn interval([low, high]: [f64; 2]) -> String {
    format!("{} to {}", number(low), number(high))
}

/// `3.20% of optimum`
pub(super) fn of_optimum(regret: &RegretSummary) -> String {
    regret.normalized.map_or(String::new(), |share| format!("{:.2}% of optimum", 100.0 * share))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_four_digits_at_any_size() {
        let spelled = [0.0, -0.0, 0.012346, -12.5, 999.96, 1234567.8, 2.5e-7, -3e12].map(number);
        let expected =
            ["0", "0", "0.01235", "−12.50", "1,000", "1,234,568", "2.500e-7", "−3.000e12"];
        assert_eq!(spelled, expected);
    }

    #[test]
    fn ticks_drop_only_the_zeros_that_say_nothing() {
        let spelled = [100.0, 0.1 + 0.2, 2000.0, 150e3, -2.5e6, 2e10, 1e-10].map(tick);
        assert_eq!(spelled, ["100", "0.3", "2,000", "150k", "−2.5M", "2e10", "1e-10"]);
    }
}
