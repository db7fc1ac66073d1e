//! The report of an evaluation.

use maud::{Markup, html};

use super::chart::percent;
use super::headline::Headline;
use super::words::number;
use super::{evidence, frame, glossary, operations, trend};
use crate::RegretSummary;
use crate::record::EvaluationFile;

pub(crate) fn evaluation(file: &EvaluationFile) -> Markup {
    let EvaluationFile { header, summary, .. } = file;
    let Some(tested) = &summary.evidence else {
        return frame(header, "evaluation", &Headline::without_test(), html! {});
    };
    let sections = html! {
        (evidence::tiles(tested))
        @if summary.filled > 0.0 { p.notice { "The figures count filled targets as true: " (percent(summary.filled)) " of them." } }
        @if let Some(note) = RegretSummary::footnote(tested.methods.iter().map(|method| method.test)) { p.notice { (note) } }
        (evidence::section(tested))
        (operations::section(tested, file.trend.as_ref(), file.operations.as_ref(), true))
        (trend::section(&header.subject, tested, file.trend.as_ref()))
        section #regret {
            h2 { "Regret per decision" }
            p { (glossary(&header.subject)) }
            @if let Some(recent) = &summary.recent { p { (recent.sentence(number)) } }
            (evidence::regrets(tested))
        }
    };
    frame(header, "evaluation", &Headline::of(tested, "this model", "decision"), sections)
}
