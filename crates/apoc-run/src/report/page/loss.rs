//! The loss that the model was trained with.

use maud::{Markup, html};

use super::chart::{Axis, bar, percent};
use super::words::{brief, count};
use crate::Summary;
use crate::report::record::LossWords;

pub(super) fn section(losses: &[LossWords], summary: &Summary) -> Markup {
    let Some((best, others)) = losses.split_first() else { return html! {} };
    html! {
        section #loss {
            h2 { @if summary.trials > 0 { "The loss found" } @else { "The loss" } }
            p {
                "A loss tells a model which mistakes matter while it learns. "
                @if best.terms.len() > 1 { "This one is a blend of " (best.terms.len()) " terms. " }
                @if summary.models > 1 { "The saved model averages " (count(summary.models, "predictor")) ". " }
            }
            (terms(best))
            @if !others.is_empty() {
                details {
                    summary {
                        @if others.len() == 1 { "Another loss" } @else { (others.len()) " other losses" }
                        " did about as well, and trained some of the predictors"
                    }
                    @for loss in others { (terms(loss)) }
                }
            }
        }
    }
}

/// A line per term, with its share of the weight.
pub(super) fn terms(loss: &LossWords) -> Markup {
    html! {
        div.terms {
            @for term in &loss.terms {
                div.share {
                    (format!("{:.0}%", 100.0 * term.share))
                    span.meter { i.ours style={ "width:" (percent(term.share)) } {} }
                }
                div {
                    (term.words)
                    @if !term.filters.is_empty() {
                        div.filters { @for taps in &term.filters { (filter(taps)) } }
                    }
                }
            }
            div {}
            div.quiet { "learning rate " (brief(loss.learning_rate)) }
        }
    }
}

fn filter(taps: &[f64]) -> Markup {
    let axis = Axis::over(taps.iter().flat_map(|&tap| [tap, -tap]));
    html! {
        svg role="img" {
            title { "One filter’s weights on neighbouring items" }
            line.grid x1="0" x2="100%" y1="50%" y2="50%" {}
            @for (slot, &tap) in taps.iter().enumerate() { (bar("ours", &axis, (slot, taps.len()), tap, None)) }
        }
    }
}
