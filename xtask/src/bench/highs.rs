//! `solver = "highs"` beside HiGHS's own Python package, on the same files and costs.

use std::time::Instant;

use pto_solvers::{Decision, LinearModel, LinearOptions, LinearProgram, LinearSolver, Problem};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use serde_json::json;

use super::programs::{Program, battery, facility_location, set_cover, unit_commitment};
use super::rig::Rig;
use super::{Rows, duration, median};
use crate::Outcome;

pub fn beside_highspy(rig: &Rig) -> Outcome<Rows> {
    LinearSolver::Highs.check_available()?;
    let rng = &mut Rng::seed_from_u64(0);
    let header = ["Model", "apoc", "Its estimate", "highspy", "Ratio", "highspy, warm", "Ratio"];
    let mut rows = vec![header.map(String::from).to_vec()];
    for (name, program, solves) in [
        ("Battery, 24 slots", battery(24, 1)?, 100),
        ("Battery, 96 slots", battery(96, 4)?, 100),
        ("Battery, 672 slots", battery(672, 4)?, 30),
        ("Unit commitment, 6 units", unit_commitment(rng, 6)?, 12),
        ("Facility location, 8 × 25", facility_location(rng, 8, 25)?, 12),
        ("Set cover, 80 × 100", set_cover(rng, 80, 100)?, 12),
    ] {
        let mut cost = |item: &(String, f64)| item.1 * rng.random_range(0.7..1.3);
        let costs: Vec<Vec<f64>> =
            (0..solves).map(|_| program.items.iter().map(&mut cost).collect()).collect();
        let [ours, estimate, cold, warm] = race(rig, &program, &costs)?;
        let mut row = vec![name.into(), duration(ours), duration(estimate)];
        for theirs in [cold, warm] {
            row.extend([duration(theirs), format!("{:.2}", ours / theirs)]);
        }
        rows.push(row);
    }
    Ok(rows)
}

/// The mean seconds of our solves, our estimate, and highspy's from scratch and from the solve
/// before. The optima must be equal.
fn race(rig: &Rig, program: &Program, costs: &[Vec<f64>]) -> Outcome<[f64; 4]> {
    let variables: Vec<&str> = program.items.iter().map(|item| &*item.0).collect();
    let typical = program.items.iter().map(|item| item.1).collect();
    let options =
        LinearOptions::default().with_solver(LinearSolver::Highs).with_typical_values(typical);
    let problem = LinearProgram::new(LinearModel::parse(&program.text)?, &variables, &options)?;
    let estimate = 1e-9 * problem.effort();
    let file = rig.scratch.path().join("model.lp");
    std::fs::write(&file, &program.text)?;

    let (mut seconds, mut decision) = ([const { Vec::new() }; 3], Decision::new());
    for _ in 0..rig.repeats {
        let (started, mut optima) = (Instant::now(), Vec::new());
        for costs in costs {
            problem.minimize(costs, &mut decision)?;
            optima.push(decision.dot(costs));
        }
        seconds[0].push(started.elapsed().as_secs_f64());
        for (side, cold) in [(1, true), (2, false)] {
            let request =
                json!({"file": file, "variables": variables, "costs": costs, "cold": cold});
            let solves: Vec<(f64, f64)> = rig.script("warm_highs.py", &request)?;
            seconds[side].push(solves.iter().map(|solve| solve.0).sum());
            for (ours, (_, theirs)) in optima.iter().zip(solves) {
                if (ours - theirs).abs() > 1e-6 * theirs.abs().max(1.0) {
                    return Err(format!("{ours} against highspy's {theirs}").into());
                }
            }
        }
    }
    let [ours, cold, warm] = seconds.map(|times| median(times) / costs.len() as f64);
    Ok([ours, estimate, cold, warm])
}
