//! What decisions earned or cost beside their baselines: the start of every summary, and the whole
//! of a back-test's and an evaluation's.

use std::io::{Result, Write};

use apoc_run::{Backtest, Evaluation, Evidence, Importance, MethodKind, Outcome, Span, Verdict};

use super::{footnote, interval, mean, number, percent, report, table};

const WIDTH: usize = 100;
const MOST_COLUMNS: usize = 5;

/// Writes `text` in lines that fit a terminal.
pub(super) fn paragraph(out: &mut dyn Write, text: &str) -> Result<()> {
    writeln!(out, "{}", textwrap::fill(text, WIDTH))
}

pub(super) fn label(method: &Outcome) -> String {
    match method.kind {
        MethodKind::Model => "this model".into(),
        MethodKind::Rule => "simple rule".into(),
        _ => method.name.clone(),
    }
}

/// Each of its decisions is a `noun`.
pub(super) fn money(
    out: &mut dyn Write,
    evidence: &Evidence,
    noun: &str,
    span: Option<&Span>,
) -> Result<()> {
    let count = evidence.decisions;
    let over = format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let sentences = [evidence.conclusion("this model", &over, number).concat()]
        .into_iter()
        .chain(evidence.remarks(number));
    paragraph(out, &sentences.collect::<Vec<_>>().join(" "))?;
    let row = |name: String, objective: f64, saving: [String; 2]| {
        [name, number(objective), number(objective * count as f64)]
            .into_iter()
            .chain(saving)
            .collect()
    };
    let method = |outcome: &Outcome| match outcome.verdict {
        None => row(label(outcome), outcome.objective, Default::default()),
        Some(Verdict::TooFew) => {
            row(label(outcome), outcome.objective, [number(outcome.saving.mean), "too few".into()])
        }
        Some(_) => row(
            label(outcome),
            outcome.objective,
            [number(outcome.saving.mean), interval(outcome.saving.interval)],
        ),
    };
    let hindsight = row("hindsight".into(), evidence.hindsight, Default::default());
    let each = format!("{} per decision", evidence.verb());
    writeln!(out)?;
    let header = ["decided by", &each, "in total", "the model's gain", "95% interval"];
    table(out, &header, evidence.methods.iter().map(method).chain([hindsight]).collect())?;
    usage(out, evidence)?;
    match span.filter(|span| span.instances > 1) {
        Some(Span { instances, first, last, .. }) => {
            writeln!(out, "These are {instances} instances, from {first} to {last}.")
        }
        None => Ok(()),
    }
}

/// What each method did with its orders or its battery.
fn usage(out: &mut dyn Write, evidence: &Evidence) -> Result<()> {
    let figures =
        evidence.methods.first().map(|model| model.usage.in_words(number)).unwrap_or_default();
    if figures.is_empty() {
        return Ok(());
    }
    let header: Vec<&str> =
        ["decided by"].into_iter().chain(figures.iter().map(|figure| figure.0)).collect();
    let row = |outcome: &Outcome| {
        [label(outcome)]
            .into_iter()
            .chain(outcome.usage.in_words(number).into_iter().map(|figure| figure.1))
            .collect()
    };
    writeln!(out)?;
    table(out, &header, evidence.methods.iter().map(row).collect())
}

pub(super) fn importance(out: &mut dyn Write, columns: &[Importance]) -> Result<()> {
    let clear = columns.iter().filter(|column| column.added.interval[0] > 0.0).take(MOST_COLUMNS);
    let names: Vec<String> = clear.map(|column| format!("`{}`", column.column)).collect();
    match names.is_empty() {
        true => Ok(()),
        false => paragraph(out, &format!("The decisions depend most on {}.", names.join(", "))),
    }
}

fn regrets(out: &mut dyn Write, evidence: &Evidence, filled: f64) -> Result<()> {
    let row = |outcome: &Outcome| {
        vec![
            label(outcome),
            mean(&outcome.test),
            number(outcome.test.total),
            percent(&outcome.test),
        ]
    };
    writeln!(out)?;
    table(
        out,
        &["decided by", "mean regret", "total", "of optimum"],
        evidence.methods.iter().map(row).collect(),
    )?;
    if filled > 0.0 {
        writeln!(out, "The regret counts filled targets as true: {:.2}% of them.", 100.0 * filled)?;
    }
    footnote(out, evidence.methods.iter().map(|outcome| outcome.test))
}

pub fn backtest(out: &mut dyn Write, result: &Backtest) -> Result<()> {
    money(out, &result.evidence, "past decision", Some(&result.tested_on))?;
    result.evidence.setback(number).iter().try_for_each(|setback| paragraph(out, setback))?;
    importance(out, &result.importance)?;
    regrets(out, &result.evidence, result.filled)?;
    writeln!(
        out,
        "\nThe model had {} fits, {} of them by a search.",
        result.refits, result.searches
    )?;
    result.shortening().iter().try_for_each(|note| paragraph(out, note))?;
    if let Some(coverage) = result.coverage {
        writeln!(out, "The 80% intervals held {:.0}% of the targets.", 100.0 * coverage)?;
    }
    result
        .folder
        .iter()
        .try_for_each(|path| writeln!(out, "Saved {}", path.join("decisions.csv").display()))?;
    result.report.iter().try_for_each(|path| report(out, path))
}

pub fn evaluation(out: &mut dyn Write, result: &Evaluation) -> Result<()> {
    if result.decisions == 0 {
        return writeln!(
            out,
            "There is nothing new to evaluate: the model learned from every instance that has targets."
        );
    }
    if let Some(evidence) = &result.evidence {
        money(out, evidence, "decision", result.tested_on.as_ref())?;
        regrets(out, evidence, result.filled)?;
    }
    match &result.recent {
        Some(recent) => paragraph(out, &recent.sentence(number))?,
        None => writeln!(
            out,
            "There are too few new or tested decisions to say whether the regret has risen."
        )?,
    }
    result.report.iter().try_for_each(|path| report(out, path))
}
