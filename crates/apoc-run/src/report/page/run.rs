//! The report of a search or a training.

use maud::{Markup, html};

use super::verdict::{Verdict, tone};
use super::words::{interval, number, of_optimum};
use super::{course, evidence, example, frame, glossary, loss, progress, regrets, tile};
use crate::RegretSummary;
use crate::record::RunFile;

pub(crate) fn run(file: &RunFile) -> Markup {
    let RunFile { header, summary, .. } = file;
    let (subject, baseline) = (&header.subject, summary.baseline.as_ref());
    let saving = baseline.and_then(|l2| l2.saving);
    let verdict = match (summary.test, &saving) {
        _ if let Some(own) = &summary.evidence => Verdict::of(own, "test decision"),
        (None, _) => Verdict::without_test(),
        (Some(own), None) => {
            Verdict::without_baseline("this model", own.mean, subject.decisions[2])
        }
        (_, Some(saving)) => match summary.baseline_fault() {
            Some(fault) if tone(saving, subject.decisions[2]) == "gain" => {
                let over_chance = summary.chance.as_ref().map(|chance| chance.saving);
                Verdict::against_poor_l2(&fault, over_chance)
            }
            _ => Verdict::against_l2("this model", saving, subject.decisions[2]),
        },
    };
    let validation = summary.validation;
    let regret_tiles = html! {
        div.tiles {
            @if let Some(test) = &summary.test {
                (tile("Test regret", &number(test.mean), &test.qualify(of_optimum(test))))
            }
            @if let Some(test) = baseline.and_then(|l2| l2.test.as_ref()) {
                (tile("Test regret, l2", &number(test.mean), &test.qualify(of_optimum(test))))
            }
            @if let Some(saving) = saving.filter(|_| summary.baseline_fault().is_none() && summary.evidence.is_none()) {
                (tile("Saving per decision", &number(saving.mean), &interval(saving.interval)))
            }
            (tile("Validation regret", &validation.qualify(number(validation.mean)), &baseline.map_or_else(
                || of_optimum(&validation),
                |l2| format!("l2 had {}", l2.validation.qualify(number(l2.validation.mean))),
            )))
        }
    };
    let sections = html! {
        @if let Some(own) = &summary.evidence { (evidence::tiles(own)) } @else { (regret_tiles) }
        @if let Some(filled) = summary.filled { p.notice { (filled) } }
        @if let Some(note) = RegretSummary::footnote(summary.regrets()) { p.notice { (note) } }
        @if let Some(note) = summary.shortfall() { p.notice { (note) } }
        @if summary.timed_out {
            p.notice { "The time limit ended the search early; this is the best that it had found." }
        }
        @if let Some(own) = &summary.evidence {
            (evidence::section(own))
            (course::section(subject, own, file.course.as_ref()))
        }
        (evidence::importance(&summary.importance))
        @if let Some(shown) = &file.example {
            (example::section(subject, shown, file.regrets.part))
        }
        @if let Some(own) = &summary.evidence { section #summary {
            h2 { "Regret" }
            p { (glossary(subject)) }
            (regret_tiles)
            (evidence::regrets(own))
        } }
        (regrets::section(subject, &file.regrets, "this model"))
        (loss::section(&file.losses, summary))
        (progress::section(&file.trials))
    };
    frame(header, if summary.trials > 0 { "search" } else { "training" }, &verdict, sections)
}
