//! The solvers of storage and schedules beside warm-started HiGHS, on generated prices.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::time::Instant;

use pto_solvers::{Decision, Problem, Schedule, ScheduleOptions, Sense, Storage, StorageOptions};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

use super::rig::Rig;
use super::{Rows, duration, median};
use crate::Outcome;

/// A day of hours, a day of quarter-hours and a week of those: the slots, and the slots per hour.
const DAYS: [(usize, usize); 3] = [(24, 1), (96, 4), (672, 4)];
/// We solve this many price vectors, so that the processor cannot learn their branches.
const OUR_SOLVES: usize = 400;
/// A battery of four hours.
const CAPACITY: f64 = 4.0;
const EFFICIENCY: f64 = 0.9;
const WEAR_COST: f64 = 2.0;

/// One problem, for both sides.
struct Model {
    name: &'static str,
    problem: Box<dyn Problem>,
    /// The same in the LP format, as a cost to minimise.
    text: String,
    /// The prefixes of the variables that a slot's cost prices, with a factor and a constant.
    priced: &'static [(&'static str, f64, f64)],
}

pub fn beside_highs(rig: &Rig) -> Outcome<Rows> {
    let header = ["Problem", "Slots", "apoc", "Its estimate", "HiGHS", "Ratio"];
    let mut rows = vec![header.map(String::from).to_vec()];
    for (slots, per_hour) in DAYS {
        let days = slots / (24 * per_hour);
        let machine = |name, min_run, max_runs, start_cost| {
            schedule(name, slots, slots / 4, min_run * per_hour, max_runs, start_cost)
        };
        for model in [
            storage("Storage", slots, per_hour, None)?,
            storage("Storage, one cycle a day", slots, per_hour, Some(days as f64))?,
            one_run("Schedule, one run", slots, slots / 4)?,
            machine("Schedule, runs of 2 h with a start cost", 2, None, 10.0)?,
            machine("Schedule, at most 3 runs of 1 h", 1, Some(3), 0.0)?,
        ] {
            let (ours, theirs) = race(rig, &model, per_hour)?;
            rows.push(vec![
                model.name.into(),
                slots.to_string(),
                duration(ours),
                duration(1e-9 * model.problem.effort()),
                duration(theirs),
                format!("{:.0}", theirs / ours),
            ]);
        }
    }
    rows[1..].sort_by(|a, b| b[0].cmp(&a[0]));
    Ok(rows)
}

/// Our mean seconds per solve, and HiGHS's median after its first. Their optima must be equal.
fn race(rig: &Rig, model: &Model, per_hour: usize) -> Outcome<(f64, f64)> {
    let (problem, rng) = (&model.problem, &mut Xoshiro256PlusPlus::seed_from_u64(0));
    let slots = problem.size();
    let costs: Vec<Vec<f64>> =
        (0..OUR_SOLVES).map(|_| problem.sense().costs(&prices(rng, slots, per_hour))).collect();
    let (mut decision, mut passes) = (Decision::new(), Vec::new());
    for _ in 0..rig.repeats {
        let started = Instant::now();
        costs.iter().try_for_each(|costs| problem.minimize(costs, &mut decision).map(drop))?;
        passes.push(started.elapsed().as_secs_f64() / OUR_SOLVES as f64);
    }

    let file = rig.scratch.path().join("model.lp");
    std::fs::write(&file, &model.text)?;
    let is_slow = model.text.contains("binary") && slots > 100;
    let shared = &costs[..if is_slow { 1 + rig.repeats } else { 1 + 10 * rig.repeats }];
    let each = || model.priced.iter().flat_map(|priced| (0..slots).map(move |slot| (priced, slot)));
    let objective =
        |costs: &Vec<f64>| each().map(|(priced, t)| priced.1 * costs[t] + priced.2).collect();
    let request = json!({
        "file": file,
        "variables": each().map(|(priced, slot)| format!("{}{slot}", priced.0)).collect::<Vec<_>>(),
        "costs": shared.iter().map(objective).collect::<Vec<Vec<f64>>>(),
    });
    let solves: Vec<(f64, f64)> = rig.script("warm_highs.py", &request)?;
    for (costs, &(_, theirs)) in shared.iter().zip(&solves) {
        problem.minimize(costs, &mut decision)?;
        let (name, ours) = (model.name, decision.dot(costs));
        if (ours - theirs).abs() > 1e-6 * theirs.abs().max(1.0) {
            return Err(format!("{name}, {slots} slots: {ours} against HiGHS's {theirs}").into());
        }
    }
    Ok((median(passes), median(solves.iter().skip(1).map(|solve| solve.0))))
}

/// Two peaks a day, with noise that lasts a few hours. A few prices are negative.
fn prices(rng: &mut Xoshiro256PlusPlus, slots: usize, per_hour: usize) -> Vec<f64> {
    let (memory, mut noise) = (0.7f64.powf(1.0 / per_hour as f64), 0.0);
    let mut price = |slot: usize| {
        let shock: f64 = rng.sample(StandardNormal);
        noise = memory * noise + (1.0 - memory * memory).sqrt() * shock;
        let day = TAU * slot as f64 / (24 * per_hour) as f64;
        40.0 - 10.0 * day.cos() - 15.0 * (2.0 * day - 1.0).cos() + 12.0 * noise
    };
    (0..slots).map(&mut price).collect()
}

fn storage(
    name: &'static str,
    slots: usize,
    per_hour: usize,
    cycles: Option<f64>,
) -> Outcome<Model> {
    let (hours, one_way) = (1.0 / per_hour as f64, EFFICIENCY.sqrt());
    let mut options =
        StorageOptions::new(CAPACITY, 1.0).with_efficiency(EFFICIENCY).with_wear_cost(WEAR_COST);
    let (mut rows, mut bounds) = (String::new(), String::new());
    for t in 0..slots {
        let before = if t > 0 { format!("- l{}", t - 1) } else { String::new() };
        writeln!(rows, "l{t} {before} - {one_way} b{t} + {} s{t} = 0", 1.0 / one_way)?;
        writeln!(rows, "b{t} + s{t} <= {hours}")?;
        writeln!(bounds, "l{t} <= {CAPACITY}")?;
    }
    if let Some(cycles) = cycles {
        options = options.with_max_cycles(cycles);
        writeln!(rows, "{} <= {}", sum("s", 0..slots), cycles * CAPACITY * one_way)?;
    }
    Ok(Model {
        name,
        problem: Box::new(Storage::new(&vec![hours; slots], &options)?),
        text: format!("min\n0 l0\nst\n{rows}bounds\n{bounds}end\n"),
        priced: &[("s", 1.0, WEAR_COST), ("b", -1.0, 0.0)],
    })
}

/// HiGHS gets a blend of starts. Its vertices are whole, so it needs no integers and keeps its basis.
fn one_run(name: &'static str, slots: usize, length: usize) -> Outcome<Model> {
    let starts = slots - length + 1;
    let mut rows = format!("{} = 1\n", sum("y", 0..starts));
    for t in 0..slots {
        let before = t.checked_sub(1).map(|before| format!("- x{before}"));
        let begins = (t < starts).then(|| format!("- y{t}"));
        let ends = t.checked_sub(length).map(|start| format!("+ y{start}"));
        writeln!(
            rows,
            "x{t} {} = 0",
            [before, begins, ends].map(Option::unwrap_or_default).join(" ")
        )?;
    }
    let options = ScheduleOptions::default().with_max_runs(1);
    Ok(Model {
        name,
        problem: Box::new(Schedule::new(slots, length, Sense::Min, &options)?),
        text: format!("min\n0 y0\nst\n{rows}end\n"),
        priced: &[("x", 1.0, 0.0)],
    })
}

/// HiGHS gets the tight turn-on inequalities.
fn schedule(
    name: &'static str,
    slots: usize,
    length: usize,
    min_run: usize,
    max_runs: Option<usize>,
    start_cost: f64,
) -> Outcome<Model> {
    let mut options = ScheduleOptions::default().with_min_run(min_run).with_start_cost(start_cost);
    let (mut rows, mut binary) = (format!("{} = {length}\n", sum("x", 0..slots)), String::new());
    for t in 0..slots {
        let before = if t > 0 { format!("- x{}", t - 1) } else { String::new() };
        writeln!(rows, "x{t} {before} - y{t} <= 0")?;
        writeln!(rows, "{} - x{t} <= 0", sum("y", (t + 1).saturating_sub(min_run)..t + 1))?;
        if t + min_run > slots {
            writeln!(rows, "y{t} = 0")?;
        }
        writeln!(binary, "x{t} y{t}")?;
    }
    if let Some(runs) = max_runs {
        options = options.with_max_runs(runs);
        writeln!(rows, "{} <= {runs}", sum("y", 0..slots))?;
    }
    let starts = sum(&format!("{start_cost} y"), 0..slots);
    Ok(Model {
        name,
        problem: Box::new(Schedule::new(slots, length, Sense::Min, &options)?),
        text: format!("min\n{starts}\nst\n{rows}binary\n{binary}end\n"),
        priced: &[("x", 1.0, 0.0)],
    })
}

fn sum(prefix: &str, slots: std::ops::Range<usize>) -> String {
    slots.map(|slot| format!("{prefix}{slot}")).collect::<Vec<_>>().join(" + ")
}
