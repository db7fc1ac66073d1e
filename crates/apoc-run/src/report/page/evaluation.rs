//! The report of an evaluation.

use maud::{Markup, html};

use super::chart::percent;
use super::verdict::Verdict;
use super::words::number;
use super::{course, evidence, frame, glossary};
use crate::RegretSummary;
use crate::record::EvaluationFile;

pub(crate) fn evaluation(file: &EvaluationFile) -> Markup {
    let EvaluationFile { header, summary, .. } = file;
    let Some(own) = &summary.evidence else {
        return frame(header, "evaluation", &Verdict::without_test(), html! {});
    };
    let sections = html! {
        (evidence::tiles(own))
        @if summary.filled > 0.0 { p.notice { "The figures count filled targets as true: " (percent(summary.filled)) " of them." } }
        @if let Some(note) = RegretSummary::footnote(own.methods.iter().map(|method| method.test)) { p.notice { (note) } }
        (evidence::section(own))
        (course::section(&header.subject, own, file.course.as_ref()))
        section #regret {
            h2 { "Regret per decision" }
            p { (glossary(&header.subject)) }
            @if let Some(recent) = &summary.recent { p { (recent.sentence(number)) } }
            (evidence::regrets(own))
        }
    };
    frame(header, "evaluation", &Verdict::of(own, "decision"), sections)
}
