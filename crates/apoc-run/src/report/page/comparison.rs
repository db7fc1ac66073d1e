//! The report of a comparison.

use apoc_search::Choice;
use maud::{Markup, html};
use pto_sim::{Evidence, Support};

use super::chart::percent;
use super::forest::{Row, forest};
use super::headline::{Headline, class};
use super::words::{count, message, number, of_optimum};
use super::{frame, head, loss, regrets, tile};
use crate::baselines::L2;
use crate::record::ComparisonFile;
use crate::{CompareSummary, MethodSummary, RegretSummary, Verdict};

pub(crate) fn comparison(file: &ComparisonFile) -> Markup {
    let ComparisonFile { header, summary, .. } = file;
    let decisions = header.subject.decisions[2];
    let mut ranked: Vec<&MethodSummary> = summary.methods.iter().collect();
    ranked.sort_by(|a, b| a.test.mean.total_cmp(&b.test.mean));
    let detail = |name: &str| file.methods.iter().find(|method| method.name == name);
    let saving = |name: &str, against: &str| detail(name)?.saving.get(against).copied();
    let method = |name: &str| summary.methods.iter().find(|method| method.name == name);
    let support = |against: &MethodSummary, differing| {
        let is_baseline_poor = against.test.mean > summary.random.test.mean;
        Support { samples: summary.samples, differing, is_baseline_poor, is_learned: false }
    };
    let savings = |against: &str| -> Vec<Row> {
        let row = |&MethodSummary { name, .. }: &&MethodSummary| {
            let saving = saving(name, against)?;
            let class = class(Some(Verdict::of(&saving, support(method(against)?, decisions))));
            Some(Row { name: name.clone(), mean: saving.mean, interval: saving.interval, class })
        };
        ranked.iter().filter_map(row).collect()
    };
    let (over_l2, over_best) = (savings(L2), savings(&summary.best));
    let (leader, l2) = (summary.challenger(), method(L2));
    let no_gain =
        |reason: &str| Headline::unclear(html! { em { "No gain was shown" } ": " (reason) "." });
    let verdict = match leader {
        None => no_gain("no method gave a result"),
        Some(leader) if leader.name == L2 => {
            no_gain("only the ordinary forecast (l2) gave a result")
        }
        Some(MethodSummary { name, test, .. }) => {
            let differing = file.regrets.as_ref().map_or(0, |regrets| regrets.differing());
            let l2 = l2
                .zip(saving(name, L2))
                .map(|(l2, saving)| (l2.test, saving, support(l2, differing)));
            let evidence = Evidence::of_regrets(decisions, *test, l2, Some(summary.random.test));
            Headline::of(&evidence, &format!("the method {name}"), "test decision")
        }
    };
    let all = || summary.methods.iter().chain([&summary.random]);
    let headline = leader.filter(|method| method.name != L2).into_iter().chain(l2);

    let sections = html! {
        div.tiles { @for MethodSummary { name, test, .. } in headline.chain([&summary.random]) {
            (tile(&format!("Test regret, {name}"), &number(test.mean), &test.qualify(of_optimum(test))))
        } }
        @if let Some(filled) = summary.filled { p.notice { (filled) } }
        @if let Some(note) = RegretSummary::footnote(all().flat_map(|method| [method.test, method.validation])) {
            p.notice { (note) }
        }
        @for method in &summary.skipped {
            p.notice { "No result for " (method.name) ": " (message(&method.reason)) }
        }
        @if !ranked.is_empty() { (methods(&ranked, summary)) }
        @if ranked.len() > 1 { section #differences {
            h2 { "Paired differences" }
            p {
                "Every method faced the same decisions with the same seeds, so their differences "
                "are often known better than the intervals above suggest. A difference is clear "
                "where its interval misses 0. "
                @if ranked.len() > 2 {
                    "The leader was picked on this same data, which flatters it a little."
                }
            }
            @if !over_l2.is_empty() { (forest("Saving per decision against l2", &over_l2)) }
            @if summary.best != L2 && (over_l2.is_empty() || over_best.len() > 1) {
                (forest(&format!("Saving against the leader, {}", summary.best), &over_best))
            }
        } }
        @if let Some(each) = &file.regrets { (regrets::section(&header.subject, each, &each.method)) }
        @if !ranked.is_empty() { section #loss {
            h2 { "What each method trained with" }
            p { "The loss that its tuning chose, or that its search chose with the first seed." }
            @for method in &ranked {
                @if let Some(chosen) = detail(&method.name).and_then(|method| method.loss.as_ref()) {
                    div.chosen { h3 { (method.name) } (loss::terms(chosen)) (tuning(method)) }
                }
            }
        } }
    };
    frame(header, "comparison", &verdict, sections)
}

fn methods(ranked: &[&MethodSummary], summary: &CompareSummary) -> Markup {
    let row = |method: &&MethodSummary| Row {
        name: method.test.qualify(method.name.clone()),
        mean: method.test.mean,
        interval: method.interval,
        class: if method.name == L2 { "unclear" } else { "ours" },
    };
    html! {
        section #methods {
            h2 { "Methods" }
            p {
                "All had the same data and kind of model, and " (count(summary.seeds, "seed")) ". "
                "The 95% intervals allow for the luck of the test data"
                @if summary.seeds > 1 { " and of the seeds. " } @else { ", but not of the seed. " }
                "For scale, " strong { "random" } " decides without any model."
            }
            (forest("Mean test regret", &ranked.iter().map(row).collect::<Vec<_>>()))
            table {
                (head(&["Method", "Of optimum", "Validation", "Seconds"]))
                tbody { @for method in ranked.iter().copied().chain([&summary.random]) { tr {
                    th scope="row" { (method.name) }
                    td { @if let Some(share) = method.test.normalized { (percent(share)) } }
                    td { (method.validation.qualify(number(method.validation.mean))) }
                    td { (format!("{:.1}", method.seconds)) }
                } } }
            }
        }
    }
}

/// The grids that a method was tuned on, and what its defaults would have scored.
fn tuning(method: &MethodSummary) -> Markup {
    let Some(tuned) = &method.tuned else { return html! {} };
    let is_default = tuned.choices.iter().all(|choice| choice.chosen == choice.default);
    html! {
        p.quiet {
            @for Choice { name, tried, at_edge, .. } in &tuned.choices {
                @if let [least, .., most] = tried[..] {
                    "Tuning tried " code { (name) } " from " (least) " to " (most)
                    @if *at_edge { ", and " strong { "an end of that range won" } }
                    ". "
                }
            }
            @if is_default {
                "Nothing was clearly better than the defaults."
            } @else if let Some(untuned) = tuned.untuned_validation {
                "Validation regret is " (number(method.validation.mean)) " as tuned, and "
                (number(untuned)) " with the defaults."
            }
        }
    }
}
