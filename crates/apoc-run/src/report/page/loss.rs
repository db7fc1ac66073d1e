//! The loss that the model was trained with.

use maud::{Markup, html};

use super::chart::{Axis, bar, percent};
use super::words::{brief, count, number};
use crate::Summary;
use crate::record::LossDescription;

pub(super) fn section(losses: &[LossDescription], summary: &Summary) -> Markup {
    if !summary.parts.is_empty() {
        return blend(losses, summary);
    }
    let Some((best, others)) = losses.split_first() else { return html! {} };
    html! {
        section #loss {
            h2 { @if summary.trials > 0 { "The loss found" } @else { "The loss" } }
            p {
                "A loss tells a model which mistakes matter while it learns. "
                @if summary.models > 1 {
                    "The saved model averages " (count(summary.models, "predictor")) ". "
                }
                @if best.terms.len() > 1 { "The loss blends " (best.terms.len()) " terms:" }
                @else { "The loss is:" }
            }
            (terms(best))
            @if !others.is_empty() {
                details {
                    summary {
                        @if others.len() == 1 { "Another loss" }
                        @else { (others.len()) " other losses" }
                        " did about as well, and trained some of the predictors"
                    }
                    @for loss in others { (terms(loss)) }
                }
            }
        }
    }
}

/// The parts of a model whose predictors were searched too.
fn blend(losses: &[LossDescription], summary: &Summary) -> Markup {
    html! {
        section #loss {
            h2 { "What the model is made of" }
            p {
                "Each part is a predictor, its inputs, and the loss that told it which mistakes "
                "matter. The regrets here are from past decisions that were held out while it learned."
            }
            @for (part, loss) in summary.parts.iter().zip(losses) {
                h3 { (format!("{:.0}%: ", 100.0 * part.share)) (part.predictor) }
                p.quiet {
                    "By itself it has a regret of " (number(part.alone)) "."
                    @match part.worth {
                        Some(worth) if worth > 0.0 => { " Without it the blend has " (number(worth)) " more." }
                        Some(_) => { " The blend did as well without it, within the noise." }
                        None => {}
                    }
                }
                (terms(loss))
            }
            @if let Some(l2) = summary.baseline.as_ref().and_then(|l2| l2.predictor.as_ref()) {
                p { "The l2 baseline is the best ordinary forecast of the same search: " (l2) "." }
            }
        }
    }
}

/// A line per term, with its share of the weight.
pub(super) fn terms(loss: &LossDescription) -> Markup {
    html! {
        div.terms {
            @for term in &loss.terms { div.term {
                @if loss.terms.len() > 1 { div.share {
                    (format!("{:.0}%", 100.0 * term.share))
                    span.meter { i.ours style={ "width:" (percent(term.share)) } {} }
                } }
                div {
                    (term.words)
                    @if let Some(meaning) = meaning(&term.words) { span.quiet { ": " (meaning) } }
                    @if !term.filters.is_empty() {
                        div.filters { @for taps in &term.filters { (filter(taps)) } }
                    }
                }
            } }
            span.quiet { "learning rate " (brief(loss.learning_rate)) }
        }
    }
}

/// The common losses in plain words. ATGP's terms already describe themselves.
fn meaning(words: &str) -> Option<&'static str> {
    match words.split(',').next()? {
        "l2" => Some("the squared error of the forecast"),
        "spo-plus" => Some("an upper bound on the regret that the predictions lead to"),
        "pfy" => Some("how far the predictions, with noise added, favour a wrong decision"),
        _ => None,
    }
}

fn filter(taps: &[f64]) -> Markup {
    let axis = Axis::over(taps.iter().flat_map(|&tap| [tap, -tap]));
    html! {
        svg role="img" {
            title { "One filter’s weights on neighbouring items" }
            line.grid x1="0" x2="100%" y1="50%" y2="50%" {}
            @for (slot, &tap) in taps.iter().enumerate() {
                (bar("ours", &axis, (slot, taps.len()), tap, None))
            }
        }
    }
}
