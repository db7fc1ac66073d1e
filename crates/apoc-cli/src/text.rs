//! Results as text for people.

use std::io::{Result, Write};
use std::path::Path;

use apoc_run::{CompareSummary, Evaluation, MethodSummary, RegretSummary, Summary};

pub fn demo(out: &mut dyn Write, result: &Summary) -> Result<()> {
    writeln!(
        out,
        "Demo on generated data, not a real market: buy power in each day's cheapest hours."
    )?;
    writeln!(out, "Regret is what a day's choice cost beyond the best one in hindsight.\n")?;
    summary(out, result)?;
    writeln!(out, "\nFor your own table, write a config and run `apoc search CONFIG`.")
}

pub fn summary(out: &mut dyn Write, result: &Summary) -> Result<()> {
    let searched = result.trials > 0;
    match searched {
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
    if result.timed_out {
        writeln!(out, "The time limit ended the search early; this is the best so far.")?;
    }

    let row = |name: &str, validation: &RegretSummary, test: Option<RegretSummary>| {
        let (mean, share) =
            test.map_or(("-".into(), "-".into()), |test| (number(test.mean), percent(&test)));
        vec![name.into(), number(validation.mean), mean, share]
    };
    let mut rows = vec![row(
        if searched { "searched loss" } else { "this loss" },
        &result.validation,
        result.test,
    )];
    rows.extend(result.baseline.iter().map(|l2| row("l2 baseline", &l2.validation, l2.test)));
    writeln!(out)?;
    table(out, &["mean regret", "validation", "test", "of optimum"], rows)?;

    if let Some(saving) = result.baseline.as_ref().and_then(|l2| l2.saving) {
        let (size, range) = (number(saving.mean), interval(saving.interval));
        match saving.interval {
            [low, _] if low > 0.0 => writeln!(
                out,
                "\nOn the test data it saves {size} per decision against l2 (95% interval {range})."
            )?,
            [_, high] if high < 0.0 => writeln!(
                out,
                "\nOn the test data l2 is better: the saving per decision is {size} (95% interval {range})."
            )?,
            _ => writeln!(
                out,
                "\nThe test data shows no clear gain over l2: {size} per decision (95% interval {range})."
            )?,
        }
    }
    result.model.iter().try_for_each(|path| writeln!(out, "\nSaved {}", path.display()))?;
    result.report.iter().try_for_each(|path| report(out, path))
}

pub fn comparison(out: &mut dyn Write, result: &CompareSummary) -> Result<()> {
    let row = |method: &MethodSummary| {
        let behind = match method.name == result.best {
            true => ["best".into(), String::new()],
            false => [number(method.behind_best.mean), interval(method.behind_best.interval)],
        };
        let own = [
            method.name.clone(),
            number(method.test.mean),
            interval(method.interval),
            percent(&method.test),
        ];
        own.into_iter().chain(behind).chain([format!("{:.1}", method.seconds)]).collect()
    };
    writeln!(out, "Mean test regret over {} seeds, with 95% intervals.\n", result.seeds)?;
    let header =
        ["method", "regret", "interval", "of optimum", "behind best", "paired interval", "seconds"];
    table(out, &header, result.methods.iter().chain([&result.random]).map(row).collect())?;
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

pub fn evaluation(out: &mut dyn Write, result: &Evaluation) -> Result<()> {
    let row = vec![
        result.decisions.to_string(),
        number(result.test.mean),
        number(result.test.total),
        percent(&result.test),
    ];
    table(out, &["decisions", "mean regret", "total", "of optimum"], vec![row])
}

/// The first column to the left, the rest to the right.
fn table(out: &mut dyn Write, header: &[&str], mut rows: Vec<Vec<String>>) -> Result<()> {
    rows.insert(0, header.iter().map(ToString::to_string).collect());
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    for row in &rows {
        write!(out, "{:<1$}", row[0], width(0))?;
        (1..row.len())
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

fn interval([low, high]: [f64; 2]) -> String {
    format!("{} to {}", number(low), number(high))
}

fn percent(regret: &RegretSummary) -> String {
    regret.normalized.map_or("-".into(), |share| format!("{:.2}%", 100.0 * share))
}
