//! Results as text for people.

mod evidence;

use std::io::{Result, Write};
use std::path::Path;

use apoc_run::{
    CompareSummary, Finding, MethodKind, MethodSummary, RegretSummary, Starter, Summary, Verdict,
};

pub use evidence::{backtest, evaluation};

pub fn demo(out: &mut dyn Write, result: &Summary) -> Result<()> {
    writeln!(
        out,
        "Demo on generated data, not a real market. By default a battery of 4 MWh and 1 MW trades on"
    )?;
    writeln!(
        out,
        "each day's hourly prices, which are in euros per MWh and not known when it bids.\n"
    )?;
    summary(out, result)?;
    writeln!(out, "\nFor your own table, start with `apoc init DATA`.")
}

fn loss(out: &mut dyn Write, result: &Summary) -> Result<()> {
    match result.trials > 0 {
        true => writeln!(out, "The loss found in {} trials:", result.trials)?,
        false => writeln!(out, "The loss:")?,
    }
    result.loss.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
    writeln!(out, "  learning rate {}", number(result.learning_rate))?;
    match (result.models, result.losses) {
        (1, _) => {}
        (models, 1) => writeln!(out, "The model averages {models} predictors.")?,
        (models, losses) => {
            writeln!(out, "The model averages {models} predictors, from the best {losses} losses.")?
        }
    }
    Ok(())
}

fn blend(out: &mut dyn Write, result: &Summary) -> Result<()> {
    match result.trials {
        0 => writeln!(out, "The model:")?,
        trials => writeln!(out, "The model found in {trials} trials:")?,
    }
    for part in &result.parts {
        writeln!(out, "  {:3.0}%  {}", 100.0 * part.share, part.predictor)?;
        part.loss.iter().try_for_each(|line| writeln!(out, "        loss: {line}"))?;
        let worth = part.worth.map_or(String::new(), |worth| match worth > 0.0 {
            true => format!("; without it the blend has {} more", number(worth)),
            false => "; the blend did as well without it".into(),
        });
        writeln!(out, "        held-out regret {} by itself{worth}", number(part.alone))?;
    }
    let l2 = result.baseline.as_ref().and_then(|l2| l2.predictor.as_ref());
    l2.iter().try_for_each(|l2| writeln!(out, "The l2 baseline is {l2}."))
}

pub fn summary(out: &mut dyn Write, result: &Summary) -> Result<()> {
    let searched = result.trials > 0;
    if let Some(tested) = &result.evidence {
        evidence::money(out, tested, "test decision", result.tested_on.as_ref())?;
        evidence::importance(out, &result.importance)?;
    }
    if result.timed_out {
        writeln!(out, "The time limit ended the search early; this is the best so far.")?;
    }
    result.shortfall().iter().try_for_each(|note| writeln!(out, "{note}"))?;

    let row = |name: &str, validation: &RegretSummary, test: Option<RegretSummary>| {
        let (shown, share) =
            test.map_or(("-".into(), "-".into()), |test| (mean(&test), percent(&test)));
        vec![name.into(), mean(validation), shown, share]
    };
    let mut rows = vec![row(
        match searched {
            _ if !result.parts.is_empty() => "this model",
            true => "searched loss",
            false => "this loss",
        },
        &result.validation,
        result.test,
    )];
    rows.extend(result.baseline.iter().map(|l2| row("l2 baseline", &l2.validation, l2.test)));
    let others = result.evidence.iter().flat_map(|tested| &tested.methods);
    for method in
        others.filter(|method| matches!(method.kind, MethodKind::Rule | MethodKind::Forecast))
    {
        rows.push(vec![
            evidence::label(method),
            "-".into(),
            mean(&method.test),
            percent(&method.test),
        ]);
    }
    writeln!(out, "\nRegret is what a decision lost against the best one in hindsight.")?;
    table(out, &["mean regret", "validation", "test", "of optimum"], rows)?;
    result.filled.iter().try_for_each(|filled| writeln!(out, "{filled}"))?;
    footnote(out, result.regrets())?;

    writeln!(out)?;
    if result.parts.is_empty() {
        loss(out, result)?
    } else {
        blend(out, result)?
    }
    result.model.iter().try_for_each(|path| writeln!(out, "\nSaved {}", path.display()))?;
    result.report.iter().try_for_each(|path| report(out, path))
}

pub fn comparison(out: &mut dyn Write, result: &CompareSummary) -> Result<()> {
    let row = |method: &MethodSummary| {
        let behind = match method.name == result.best {
            true => ["best".into(), String::new()],
            false if method.verdict == Some(Verdict::TooFew) => {
                [number(method.behind_best.mean), "too few".into()]
            }
            false => [number(method.behind_best.mean), interval(method.behind_best.interval)],
        };
        let cells = [
            method.name.clone(),
            mean(&method.test),
            interval(method.interval),
            percent(&method.test),
        ];
        cells.into_iter().chain(behind).chain([format!("{:.1}", method.seconds)]).collect()
    };
    writeln!(out, "Mean test regret over {} seeds, with 95% intervals.\n", result.seeds)?;
    let header =
        ["method", "regret", "interval", "of optimum", "behind best", "paired interval", "seconds"];
    table(out, &header, result.methods.iter().chain([&result.random]).map(row).collect())?;
    result.filled.iter().try_for_each(|filled| writeln!(out, "{filled}"))?;
    footnote(out, result.methods.iter().chain([&result.random]).map(|method| method.test))?;
    result.skipped.iter().try_for_each(|method| {
        writeln!(out, "\nNo result for {}: {}", method.name, method.reason)
    })?;
    result
        .folder
        .iter()
        .try_for_each(|path| writeln!(out, "\nSaved as CSV and JSON in {}", path.display()))?;
    result.report.iter().try_for_each(|path| report(out, path))
}

pub fn report(out: &mut dyn Write, path: &Path) -> Result<()> {
    writeln!(out, "Open {} in a browser for the report.", path.display())
}

pub fn starter(out: &mut dyn Write, result: &Starter) -> Result<()> {
    let Some(path) = &result.config else { return out.write_all(result.text.as_bytes()) };
    let mut list = |title: &str, joint: &str, findings: &[Finding]| {
        if findings.is_empty() {
            return Ok(());
        }
        writeln!(out, "{title}")?;
        findings
            .iter()
            .try_for_each(|finding| writeln!(out, "  {}{joint}{}", finding.name, finding.text))
    };
    list("Guessed:", " = ", &result.guessed)?;
    list("Check:", ": ", &result.notes)?;
    list("Left out of the features:", ": ", &result.left_out)?;
    list("Could not guess:", ": ", &result.open)?;
    if !result.confirmed {
        writeln!(
            out,
            "Not confirmed: that every feature is known when the decision is made.\n  \
             Remove the others from data.features, or give --features or --exclude."
        )?;
    }
    let first = if result.open.is_empty() { "Next" } else { "Fill in the open keys, then" };
    let path = path.to_string_lossy();
    let word = shlex::try_quote(&path).unwrap_or(path.clone());
    writeln!(out, "\nWrote {path}. {first}: apoc search {word}")
}

/// The first column to the left, the rest to the right.
fn table(out: &mut dyn Write, header: &[&str], mut rows: Vec<Vec<String>>) -> Result<()> {
    rows.insert(0, header.iter().map(ToString::to_string).collect());
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    for row in &rows {
        write!(out, "{:<1$}", row[0], width(0))?;
        (1..=row.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0))
            .try_for_each(|column| write!(out, "  {:>1$}", row[column], width(column)))?;
        writeln!(out)?;
    }
    Ok(())
}

/// Four significant digits, whatever the target's units.
fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if (1e-4..1e7).contains(&size) => {
            format!("{value:.0$}", (3.0 - size.log10().floor()).max(0.0) as usize)
        }
        _ => format!("{value:.3e}"),
    }
}

fn mean(regret: &RegretSummary) -> String {
    regret.qualify(number(regret.mean))
}

fn footnote(out: &mut dyn Write, regrets: impl Iterator<Item = RegretSummary>) -> Result<()> {
    RegretSummary::footnote(regrets).iter().try_for_each(|note| writeln!(out, "{note}"))
}

fn interval([low, high]: [f64; 2]) -> String {
    format!("{} to {}", number(low), number(high))
}

fn percent(regret: &RegretSummary) -> String {
    regret.normalized.map_or("-".into(), |share| format!("{:.2}%", 100.0 * share))
}
