//! The report of a search or a training.

use maud::{Markup, html};

use super::headline::Headline;
use super::words::{number, of_optimum};
use super::{evidence, example, frame, glossary, loss, operations, progress, regrets, tile, trend};
use crate::RegretSummary;
use crate::record::RunFile;

pub(crate) fn run(file: &RunFile) -> Markup {
    let RunFile { header, summary, .. } = file;
    let (subject, baseline) = (&header.subject, summary.baseline.as_ref());
    let verdict = summary.evidence.as_ref().map_or_else(Headline::without_test, |tested| {
        Headline::of(tested, "this model", "test decision")
    });
    let validation = summary.validation;
    let regret_tiles = html! {
        div.tiles {
            @if let Some(test) = &summary.test {
                (tile("Test regret", &number(test.mean), &test.qualify(of_optimum(test))))
            }
            @if let Some(test) = baseline.and_then(|l2| l2.test.as_ref()) {
                (tile("Test regret, l2", &number(test.mean), &test.qualify(of_optimum(test))))
            }

            (tile("Validation regret", &validation.qualify(number(validation.mean)), &baseline.map_or_else(
                || of_optimum(&validation),
                |l2| format!("l2 had {}", l2.validation.qualify(number(l2.validation.mean))),
            )))
        }
    };
    let sections = html! {
        @if let Some(tested) = &summary.evidence { (evidence::tiles(tested)) } @else { (regret_tiles) }
        @if let Some(filled) = summary.filled { p.notice { (filled) } }
        @if let Some(note) = RegretSummary::footnote(summary.regrets()) { p.notice { (note) } }
        @if let Some(note) = summary.shortfall() { p.notice { (note) } }
        @if summary.timed_out {
            p.notice { "The time limit ended the search early; this is the best that it had found." }
        }
        @if let Some(tested) = &summary.evidence {
            (evidence::section(tested))
            (operations::section(tested, file.trend.as_ref(), file.operations.as_ref(), file.example.is_none()))
            (trend::section(subject, tested, file.trend.as_ref()))
        }
        (evidence::importance(&summary.importance))
        @if let Some(shown) = &file.example {
            (example::section(subject, shown, file.regrets.part))
        }
        @if let Some(tested) = &summary.evidence { section #summary {
            h2 { "Regret" }
            p { (glossary(subject)) }
            (regret_tiles)
            (evidence::regrets(tested))
        } }
        (regrets::section(subject, &file.regrets, "this model"))
        (loss::section(&file.losses, summary))
        (progress::section(&file.trials))
    };
    frame(header, if summary.trials > 0 { "search" } else { "training" }, &verdict, sections)
}
