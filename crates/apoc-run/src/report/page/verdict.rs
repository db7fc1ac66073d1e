//! The sentence that a report opens with. It claims a gain only where the interval shows one.

use apoc_search::Estimate;
use maud::{Markup, html};

use super::words::{count, interval, message, number};
use crate::Evidence;
use crate::evidence::FEWEST_DECISIONS;

const L2: &str = "an ordinary forecast (l2)";

pub(super) struct Verdict {
    /// The header's class.
    pub(super) tone: &'static str,
    pub(super) sentence: Markup,
    /// What follows it, with names in backticks.
    pub(super) remarks: Vec<String>,
    /// Whether it speaks of objectives, and not of regret.
    pub(super) is_in_money: bool,
}

/// The class of a saving: whether its interval lies above 0, below it, or across it.
pub(super) fn tone(saving: &Estimate, decisions: usize) -> &'static str {
    class(Some(crate::Verdict::of(saving, decisions)))
}

pub(super) fn class(verdict: Option<crate::Verdict>) -> &'static str {
    match verdict {
        Some(crate::Verdict::Gain) => "gain",
        Some(crate::Verdict::Loss) => "harm",
        _ => "unclear",
    }
}

impl Verdict {
    /// The conclusion of `evidence`, whose decisions are each a `noun`.
    pub(super) fn of(evidence: &Evidence, noun: &str) -> Self {
        let [lead, finding, rest] = evidence.conclusion(&count(evidence.decisions, noun), number);
        Self {
            tone: class(evidence.baseline().and_then(|own| own.verdict)),
            sentence: html! { (lead) em { (finding) } (message(&rest)) },
            remarks: evidence.remarks(number),
            is_in_money: true,
        }
    }

    /// What `who` saved against l2 on this many test `decisions`.
    pub(super) fn against_l2(who: &str, saving: &Estimate, decisions: usize) -> Self {
        let (tests, tone) = (count(decisions, "test decision"), tone(saving, decisions));
        let [low, high] = saving.interval;
        let sentence = html! {
            @if tone == "gain" {
                "On " (tests) ", " (who) " " em { "saved " (number(saving.mean)) " per decision" }
                " against " (L2) ", with a 95% interval of " (interval([low, high])) "."
            } @else if tone == "harm" {
                em { "No gain was shown" } ": on " (tests) ", " (who) " did " (number(-saving.mean))
                " worse per decision than " (L2) ", with a 95% interval of "
                (interval([-high, -low])) "."
            } @else if decisions < FEWEST_DECISIONS {
                em { "No gain was shown" } ": " (tests) " cannot tell " (who) " from " (L2) "."
            } @else {
                em { "No gain was shown" } ": on " (tests) ", " (who) " was not clearly better than "
                (L2) "; the saving per decision was " (number(saving.mean)) ", with a 95% interval of "
                (interval([low, high])) "."
            }
        };
        Self { tone, ..Self::unclear(sentence) }
    }

    /// In place of a gain, where l2 has a `fault`. `over_chance` is the saving against deciding at
    /// random, if that is known.
    pub(super) fn against_poor_l2(fault: &str, over_chance: Option<Estimate>) -> Self {
        Self::unclear(html! {
            em { "No gain was shown" } ": " (L2) " " (fault) ", so beating it says little."
            @if let Some(saving) = over_chance {
                " Deciding at random had " (number(saving.mean)) " more regret per decision than "
                "this model, with a 95% interval of " (interval(saving.interval)) "."
            }
        })
    }

    /// How `who` did, when l2 was not trained.
    pub(super) fn without_baseline(who: &str, regret: f64, decisions: usize) -> Self {
        Self::unclear(html! {
            "On " (count(decisions, "test decision")) ", " (who) " came "
            em { "within " (number(regret)) " of the best possible" }
            " on average, but there is no l2 baseline to measure a gain against."
        })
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

#[cfg(test)]
mod tests {
    use super::*;

    fn says(savings: &[f64]) -> String {
        let saving = Estimate::new(&[savings], savings.len());
        Verdict::against_l2("it", &saving, 3 * savings.len()).sentence.into_string()
    }

    #[test]
    fn a_gain_needs_an_interval_above_zero() {
        // Mean 5, standard error √(1/3), and t = 3.182 with three degrees of freedom.
        let gain = says(&[4.0, 6.0, 4.0, 6.0]);
        assert!(gain.contains("saved 5.000") && gain.contains("3.163 to 6.837"), "{gain}");
        let harm = says(&[-4.0, -6.0, -4.0, -6.0]);
        assert!(harm.contains("5.000 worse") && harm.contains("3.163 to 6.837"), "{harm}");
        for unproven in [harm, says(&[9.0, -1.0, 9.0, -1.0]), says(&[0.0; 4]), says(&[7.0; 3])] {
            assert!(unproven.contains("No gain was shown") && !unproven.contains("saved"));
        }
    }
}
