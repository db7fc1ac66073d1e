//! Search progress. Regrets from different folds are never put on one scale.

use maud::{Markup, html};

use super::chart::{Axis, line, percent, plot};
use super::head;
use super::words::{count, message, number, whole};
use crate::record::TrialLine;

/// Beyond these, rungs and their trials are sampled evenly.
const MOST_RUNGS: usize = 40;
const MOST_DOTS: usize = 40;
/// The scale covers this share of the trials, so that a few that diverged do not flatten the rest.
const ON_SCALE: f64 = 0.85;
/// The stage that trains the saved predictors, which compete for nothing.
const FINAL: &str = "final";
const PHASES: [(&str, &str); 6] = [
    ("screening", "Screening gives very different losses a short training each."),
    ("starts", "The starts are ready-made candidates, and the best of them run again."),
    ("other losses", "The best predictors then try other losses."),
    ("tuning", "Tuning settles the learning rate and the other settings."),
    ("round", "Each round tries variations, and moves towards those that did well."),
    ("finalists", "The finalists are the most promising candidates, trained in full."),
];

/// Trials that shared a stage and a fold, with their regrets, best first. Never empty.
struct Rung<'a>(Vec<(f64, &'a TrialLine)>);

impl<'a> Rung<'a> {
    fn all(trials: &'a [TrialLine]) -> Vec<Self> {
        let scored = |trials: &'a [TrialLine]| {
            let with_regret = trials.iter().filter_map(|trial| Some((trial.regret?, trial)));
            let mut ranked: Vec<_> = with_regret.collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            (ranked.first()?.1.stage != FINAL).then_some(Self(ranked))
        };
        trials.chunk_by(|a, b| a.stage == b.stage && a.fold == b.fold).filter_map(scored).collect()
    }

    fn winner(&self) -> &'a TrialLine {
        self.0[0].1
    }

    fn best(&self) -> f64 {
        self.0[0].0
    }

    fn median(&self) -> f64 {
        f64::midpoint(self.0[(self.0.len() - 1) / 2].0, self.0[self.0.len() / 2].0)
    }

    /// The stage without its number: `round` for `round 3`.
    fn phase(&self) -> &'a str {
        self.winner().stage.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ')
    }
}

pub(super) fn section(trials: &[TrialLine]) -> Markup {
    let rungs = Rung::all(trials);
    if rungs.is_empty() {
        return html! {};
    }
    let shown: Vec<&Rung> = sample(&rungs, MOST_RUNGS).collect();
    let failures: Vec<&String> = trials.iter().filter_map(|trial| trial.failure.as_ref()).collect();
    let comparable =
        rungs.chunk_by(|a, b| a.phase() == b.phase() && a.winner().fold == b.winner().fold);
    html! {
        section #progress {
            h2 { "Search progress" }
            p {
                "The search ran " (count(trials.len(), "trial")) ". Each trained a model with one "
                "loss and scored it on a fold: a slice of history held back from it, never the test "
                "data. Some folds are harder than others, so regrets are comparable only within one "
                "stage and fold, which is one column here."
                @if rungs.iter().any(|rung| rung.winner().screened) {
                    " The solver is slow, so trials learned from a pool of known decisions, and "
                    "were scored on it too."
                }
            }
            (gaps(&shown))
            p.quiet { @for (phase, meaning) in PHASES {
                @if rungs.iter().any(|rung| rung.phase() == phase) { (meaning) " " }
            } }
            @for rounds in comparable.filter(|rounds| rounds.len() > 2) { (trend(rounds)) }
            @if let Some(first) = failures.first() {
                p.notice {
                    (count(failures.len(), "trial")) " gave no model. The first said: "
                    (message(first))
                }
            }
            details {
                summary {
                    "Each column in figures"
                    @if shown.len() < rungs.len() {
                        " (a sample of " (shown.len()) " from " (whole(rungs.len())) ")"
                    }
                }
                table {
                    (head(&["Stage, and its best loss", "Fold", "Trials", "Best", "Median"]))
                    @for rung in &shown { tbody {
                        tr.joined {
                            th scope="row" { (rung.winner().stage) }
                            td { (rung.winner().fold.unwrap_or(0)) }
                            td { (whole(rung.0.len())) }
                            td { (number(rung.best())) }
                            td { (number(rung.median())) }
                        }
                        tr { td.text.quiet colspan="5" {
                            @if let Some(predictor) = &rung.winner().predictor { (predictor) ": " }
                            (rung.winner().loss.join(" + "))
                        } }
                    } }
                }
            }
        }
    }
}

/// Up to `most` of `all`, evenly spread, with the first and the last among them.
fn sample<T>(all: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = all.len().min(most);
    (0..count).map(move |position| &all[position * (all.len() - 1) / (count - 1).max(1)])
}

/// Each trial's distance from the best of its own rung.
fn gaps(rungs: &[&Rung]) -> Markup {
    let gaps_in =
        |rung: &&Rung| rung.0.iter().map(|trial| trial.0 - rung.best()).collect::<Vec<_>>();
    let mut gaps: Vec<f64> = rungs.iter().flat_map(gaps_in).filter(|&gap| gap > 0.0).collect();
    gaps.sort_by(f64::total_cmp);
    let axis = Axis::over(gaps.get((ON_SCALE * gaps.len() as f64) as usize).copied());
    let width = 1.0 / rungs.len() as f64;
    let phases: Vec<_> = rungs.chunk_by(|a, b| a.phase() == b.phase()).collect();
    let marks = html! {
        @for column in (0..rungs.len()).step_by(2) {
            rect.band x=(percent(column as f64 * width)) width=(percent(width)) height="100%" {}
        }
        // The kept losses are drawn last, to lie on top.
        @for kept in [false, true] { @for (column, rung) in rungs.iter().enumerate() {
            @let dots = sample(&rung.0, MOST_DOTS).enumerate();
            @for (rank, (regret, trial)) in dots.filter(|(_, (_, trial))| trial.kept == kept) {
                @let gap = regret - rung.best();
                @let aside = [0.5, 0.32, 0.68, 0.41, 0.59][rank % 5];
                circle.ours[kept].other[!kept].beyond[gap > axis.top()] r="4"
                    cx=(percent((column as f64 + aside) * width)) cy=(percent(axis.down(gap))) {
                    title { (trial.stage) ": regret " (number(*regret)) }
                }
            }
        } }
    };
    let foot = html! { @for phase in phases {
        span.phase style={ "flex:" (phase.len()) } {
            (phase[0].phase()) @if phase[0].phase() == "round" && phase.len() > 1 { "s" }
        }
    } };
    let mut legend = vec![("other", "a trial")];
    if rungs.iter().any(|rung| rung.0.iter().any(|(_, trial)| trial.kept)) {
        legend.push(("ours", "a loss that was kept"));
    }
    if gaps.last().is_some_and(|&gap| gap > axis.top()) {
        legend.push(("other beyond", "off the scale"));
    }
    plot(html! { "Regret above the column’s best" }, &legend, &axis, marks, foot)
}

/// Raw regret over rounds that were all scored on one fold.
fn trend(rounds: &[Rung]) -> Markup {
    let axis = Axis::over(rounds.iter().map(Rung::median));
    let last = rounds.len() - 1;
    let places = || rounds.iter().enumerate().map(|(at, rung)| (at as f64 / last as f64, rung));
    let marks = html! {
        (line("other", &axis, places().map(|(x, rung)| (x, rung.median()))))
        (line("ours", &axis, places().map(|(x, rung)| (x, rung.best()))))
    };
    let foot = html! { span { (rounds[0].winner().stage) } span { (rounds[last].winner().stage) } };
    let legend = [("other", "median trial"), ("ours", "best trial")];
    plot(html! { "Regret in the rounds that shared a fold" }, &legend, &axis, marks, foot)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trial(stage: &str, fold: usize, regret: Option<f64>) -> TrialLine {
        TrialLine {
            stage: stage.into(),
            predictor: None,
            fold: Some(fold),
            seed: 0,
            steps: 1,
            loss: Vec::new(),
            learning_rate: 0.1,
            kept: false,
            regret,
            screened: false,
            failure: None,
        }
    }

    #[test]
    fn a_rung_is_one_stage_on_one_fold() {
        let trials = [
            trial("starts", 0, Some(3.0)),
            trial("starts", 0, None),
            trial("starts", 0, Some(1.0)),
            trial("starts", 1, Some(50.0)),
            trial("round 1", 1, Some(60.0)),
            trial("round 2", 2, None),
            trial(FINAL, 0, Some(0.5)),
        ];
        let figures = |rung: &Rung| (rung.phase().to_owned(), rung.best(), rung.median());
        let rungs: Vec<_> = Rung::all(&trials).iter().map(figures).collect();
        let expected = [("starts", 1.0, 2.0), ("starts", 50.0, 50.0), ("round", 60.0, 60.0)];
        assert_eq!(rungs, expected.map(|(phase, best, median)| (phase.to_owned(), best, median)));
    }

    #[test]
    fn rounds_are_joined_by_a_line_only_on_one_fold() {
        let page = |fold: fn(usize) -> usize| {
            let round = |at: usize| trial(&format!("round {at}"), fold(at), Some(1.0));
            section(&(1..=500).map(round).collect::<Vec<_>>()).into_string()
        };
        assert!(page(|_| 0).contains("<polyline") && !page(|at| at).contains("<polyline"));
        assert_eq!(page(|at| at).matches("<circle").count(), MOST_RUNGS);
    }
}
