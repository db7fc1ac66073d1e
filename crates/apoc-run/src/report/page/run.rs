//! The report of a search or a training.

use maud::{Markup, html};

use super::verdict::Verdict;
use super::words::{interval, number, of_optimum};
use super::{example, frame, loss, progress, regrets, tile};
use crate::record::RunFile;

pub(crate) fn run(file: &RunFile) -> Markup {
    let RunFile { header, summary, .. } = file;
    let (subject, baseline) = (&header.subject, summary.baseline.as_ref());
    let saving = baseline.and_then(|l2| l2.saving);
    let verdict = match (summary.test, &saving) {
        (None, _) => Verdict::without_test(),
        (Some(own), None) => {
            Verdict::without_baseline("this model", own.mean, subject.decisions[2])
        }
        (_, Some(saving)) => Verdict::against_l2("this model", saving, subject.decisions[2]),
    };
    let validation = summary.validation;
    let sections = html! {
        div.tiles {
            @if let Some(test) = &summary.test {
                (tile("Test regret", &number(test.mean), &of_optimum(test)))
            }
            @if let Some(test) = baseline.and_then(|l2| l2.test.as_ref()) {
                (tile("Test regret, l2", &number(test.mean), &of_optimum(test)))
            }
            @if let Some(saving) = saving {
                (tile("Saving per decision", &number(saving.mean), &interval(saving.interval)))
            }
            (tile("Validation regret", &number(validation.mean), &baseline.map_or_else(
                || of_optimum(&validation),
                |l2| format!("l2 had {}", number(l2.validation.mean)),
            )))
        }
        @if let Some(filled) = summary.filled { p.notice { (filled) } }
        @if summary.timed_out {
            p.notice { "The time limit ended the search early; this is the best that it had found." }
        }
        (progress::section(&file.trials))
        (loss::section(&file.losses, summary))
        (regrets::section(subject, &file.regrets, "this model"))
        @if let Some(shown) = &file.example {
            (example::section(subject, shown, file.regrets.part))
        }
    };
    frame(header, if summary.trials > 0 { "search" } else { "training" }, &verdict, sections)
}
