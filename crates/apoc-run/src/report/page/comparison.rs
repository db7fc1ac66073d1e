//! The report of a comparison.

use apoc_search::{Choice, Estimate};
use maud::{Markup, html};

use super::chart::percent;
use super::forest::{Row, forest};
use super::verdict::{Verdict, tone};
use super::words::{count, message, number, of_optimum};
use super::{frame, head, loss, regrets, tile};
use crate::record::{ComparisonFile, L2};
use crate::{CompareSummary, MethodSummary, RegretSummary};

pub(crate) fn comparison(file: &ComparisonFile) -> Markup {
    let ComparisonFile { header, summary, .. } = file;
    let decisions = header.subject.decisions[2];
    let mut ranked: Vec<&MethodSummary> = summary.methods.iter().collect();
    ranked.sort_by(|a, b| a.test.mean.total_cmp(&b.test.mean));
    let detail = |name: &str| file.methods.iter().find(|method| method.name == name);
    let saving = |name: &str, against: &str| detail(name)?.saving.get(against).copied();
    let savings = |against: &str| -> Vec<Row> {
        let row = |method: &&MethodSummary| {
            Some(Row::paired(&method.name, saving(&method.name, against)?, decisions))
        };
        ranked.iter().filter_map(row).collect()
    };
    let (over_l2, over_best) = (savings(L2), savings(&summary.best));
    let leader = summary.challenger();
    let l2 = summary.methods.iter().find(|method| method.name == L2);
    let is_l2_poor = l2.is_some_and(|l2| l2.test.mean > summary.random.test.mean);
    let verdict = match leader.and_then(|own| saving(&own.name, L2)) {
        Some(saving) if is_l2_poor && tone(&saving, decisions) == "gain" => {
            Verdict::against_poor_l2("did worse than deciding at random", None)
        }
        saving => verdict(leader, saving, decisions),
    };
    let all = || summary.methods.iter().chain([&summary.random]);
    let headline = leader.filter(|own| own.name != L2).into_iter().chain(l2);

    let sections = html! {
        div.tiles { @for MethodSummary { name, test, .. } in headline.chain([&summary.random]) {
            (tile(&format!("Test regret, {name}"), &number(test.mean), &test.qualify(of_optimum(test))))
        } }
        @if let Some(filled) = summary.filled { p.notice { (filled) } }
        @if let Some(note) = RegretSummary::footnote(all().flat_map(|own| [own.test, own.validation])) {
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
        @if let Some(own) = &file.regrets { (regrets::section(&header.subject, own, &own.method)) }
        @if !ranked.is_empty() { section #loss {
            h2 { "What each method trained with" }
            p { "The loss that its tuning chose, or that its search chose with the first seed." }
            @for method in &ranked {
                @if let Some(chosen) = detail(&method.name).and_then(|own| own.loss.as_ref()) {
                    div.chosen { h3 { (method.name) } (loss::terms(chosen)) (tuning(method)) }
                }
            }
        } }
    };
    frame(header, "comparison", &verdict, sections)
}

/// `leader` is the best method other than l2, if there is one.
fn verdict(leader: Option<&MethodSummary>, saving: Option<Estimate>, decisions: usize) -> Verdict {
    let Some(MethodSummary { name, test, .. }) = leader else {
        return Verdict::unclear(html! { em { "No gain was shown" } ": no method gave a result." });
    };
    let who = format!("the method {name}");
    match saving {
        Some(saving) => Verdict::against_l2(&who, &saving, decisions),
        None if name == L2 => Verdict::unclear(html! {
            em { "No gain was shown" } ": only the ordinary forecast (l2) gave a result."
        }),
        None => Verdict::without_baseline(&who, test.mean, decisions),
    }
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

impl Row {
    fn paired(name: &str, saving: Estimate, decisions: usize) -> Self {
        let class = tone(&saving, decisions);
        Self { name: name.into(), mean: saving.mean, interval: saving.interval, class }
    }
}
