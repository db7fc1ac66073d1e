//! The sentence that a report opens with. It claims a gain only where the evidence shows one.

use maud::{Markup, html};

use super::words::{count, message, number};
use crate::{Evidence, Verdict};

pub(super) struct Headline {
    /// The header's class.
    pub(super) tone: &'static str,
    pub(super) sentence: Markup,
    /// What follows it, with names in backticks.
    pub(super) remarks: Vec<String>,
    /// Whether it speaks of objectives, and not of regret.
    pub(super) is_in_money: bool,
}

pub(super) fn class(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        Some(Verdict::Gain) => "gain",
        Some(Verdict::Loss) => "harm",
        _ => "unclear",
    }
}

impl Headline {
    /// The conclusion of `evidence` about `who`, whose decisions are each a `noun`.
    pub(super) fn of(evidence: &Evidence, who: &str, noun: &str) -> Self {
        let [lead, finding, rest] =
            evidence.conclusion(who, &count(evidence.decisions, noun), number);
        Self {
            tone: class(evidence.baseline().and_then(|baseline| baseline.verdict)),
            sentence: html! { (lead) em { (finding) } (message(&rest)) },
            remarks: evidence.remarks(number),
            is_in_money: !evidence.is_regret,
        }
    }

    pub(super) fn without_test() -> Self {
        Self::unclear(html! {
            "There was " em { "no test data" } ", so this run cannot show whether the model gains "
            "anything."
        })
    }

    pub(super) fn unclear(sentence: Markup) -> Self {
        Self { tone: "unclear", sentence, remarks: Vec::new(), is_in_money: false }
    }
}
