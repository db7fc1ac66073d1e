//! The solver of selections beside HiGHS, on generated line-ups, assignments and budgets.

use std::fmt::Write;
use std::time::Instant;

use pto_solvers::{Decision, Limit, Problem, Selection, Sense};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use serde_json::json;

use super::rig::Rig;
use super::{Rows, duration, median};
use crate::Outcome;

/// Both sides solve each of this many value vectors.
const SOLVES: usize = 30;
const OPEN: f64 = f64::INFINITY;

/// A selection to maximise, in plain numbers.
struct Model {
    /// What each item is usually worth.
    worth: Vec<f64>,
    /// `(weights, lower, upper)`
    limits: Vec<(Vec<f64>, f64, f64)>,
    most: f64,
    whole: bool,
}

pub fn beside_highs(rig: &Rig) -> Outcome<Rows> {
    let rng = &mut Rng::seed_from_u64(0);
    let header = ["Selection", "Items", "apoc", "Its estimate", "HiGHS", "Ratio"];
    let mut rows = vec![header.map(String::from).to_vec()];
    // A forecast departs less from what a player costs than the true points do.
    for (name, model, noise) in [
        ("Line-up of 11", line_up(rng, 60), 2.0),
        ("Line-up of 11", line_up(rng, 200), 2.0),
        ("Line-up of 11", line_up(rng, 600), 2.0),
        ("Line-up of 11, values close to prices", line_up(rng, 600), 0.1),
        ("Three budgets", budgets(rng, 32, 3), 2.0),
        ("Three budgets", budgets(rng, 100, 3), 2.0),
        ("Assignment", transport(rng, 22, 20, true), 2.0),
        ("Transport", transport(rng, 20, 40, false), 2.0),
    ] {
        let mut cost = |worth: &f64| -worth + noise * rng.sample::<f64, _>(StandardNormal);
        let costs: Vec<Vec<f64>> =
            (0..SOLVES).map(|_| model.worth.iter().map(&mut cost).collect()).collect();
        let problem = model.problem()?;
        let (ours, theirs) = race(rig, &model, &problem, &costs)?;
        let times = [ours, 1e-9 * problem.effort(), theirs].map(duration);
        let labels = [name.into(), problem.size().to_string()].into_iter();
        rows.push(labels.chain(times).chain([format!("{:.0}", theirs / ours)]).collect());
    }
    Ok(rows)
}

/// Each side's mean seconds per solve. Their optima must be equal.
fn race(rig: &Rig, model: &Model, problem: &Selection, costs: &[Vec<f64>]) -> Outcome<(f64, f64)> {
    let file = rig.scratch.path().join("model.lp");
    std::fs::write(&file, model.text()?)?;
    let variables: Vec<_> = (0..problem.size()).map(|item| format!("x{item}")).collect();
    let request = json!({"file": file, "variables": variables, "costs": costs});
    let (mut ours, mut theirs, mut decision) = (Vec::new(), Vec::new(), Decision::new());
    for _ in 0..rig.repeats {
        let solves: Vec<(f64, f64)> = rig.script("warm_highs.py", &request)?;
        theirs.push(solves.iter().map(|solve| solve.0).sum::<f64>());
        let started = Instant::now();
        for (costs, &(_, optimum)) in costs.iter().zip(&solves) {
            let (proven, found) = (problem.minimize(costs, &mut decision)?, decision.dot(costs));
            if !proven || (found - optimum).abs() > 1e-6 * optimum.abs().max(1.0) {
                return Err(format!("{found} (proven: {proven}) against HiGHS's {optimum}").into());
            }
        }
        ours.push(started.elapsed().as_secs_f64());
    }
    Ok((median(ours) / costs.len() as f64, median(theirs) / costs.len() as f64))
}

impl Model {
    fn problem(&self) -> Outcome<Selection> {
        let size = self.worth.len();
        let mut builder = Selection::builder(size, Sense::Max).most(vec![self.most; size]);
        for (weights, lower, upper) in &self.limits {
            let limit = Limit::sum("a limit", weights.iter().copied().enumerate());
            builder = builder.limit(limit.at_least(*lower).at_most(*upper));
        }
        Ok(if self.whole { builder } else { builder.continuous() }.build()?)
    }

    /// The same in the LP format, without an objective.
    fn text(&self) -> Outcome<String> {
        let mut text = String::from("min\n0 x0\nst\n");
        for (weights, lower, upper) in &self.limits {
            let terms = weights.iter().enumerate().filter(|term| *term.1 != 0.0);
            let sum: String = terms.map(|(item, weight)| format!("+ {weight} x{item} ")).collect();
            let both = [(">=", lower), ("<=", upper)];
            let sides = if lower == upper { &[("=", upper)] } else { &both[..] };
            for (relation, side) in sides.iter().filter(|side| side.1.is_finite()) {
                writeln!(text, "{sum}{relation} {side}")?;
            }
        }
        let items = || 0..self.worth.len();
        text += "bounds\n";
        items().try_for_each(|item| writeln!(text, "x{item} <= {}", self.most))?;
        if self.whole {
            text += "general\n";
            items().try_for_each(|item| writeln!(text, "x{item}"))?;
        }
        Ok(text + "end\n")
    }
}

fn members(groups: &[usize], group: usize) -> Vec<f64> {
    groups.iter().map(|&of_item| f64::from(of_item == group)).collect()
}

/// Fantasy football: a budget, bounds on four positions, and at most three from each of 20 clubs.
fn line_up(rng: &mut Rng, players: usize) -> Model {
    let prices: Vec<f64> = (0..players).map(|_| rng.random_range(40..=130).into()).collect();
    let worth = prices.iter().map(|price| price / 20.0).collect();
    let mut limits = vec![(vec![1.0; players], 11.0, 11.0), (prices, -OPEN, 830.0)];
    let positions = [(1.0, 1.0), (3.0, 5.0), (2.0, 5.0), (1.0, 3.0)];
    for bounds in [&positions[..], &[(-OPEN, 3.0); 20]] {
        let groups: Vec<usize> = (0..players).map(|_| rng.random_range(0..bounds.len())).collect();
        let each = bounds.iter().enumerate();
        limits.extend(each.map(|(group, &(lower, upper))| (members(&groups, group), lower, upper)));
    }
    Model { worth, limits, most: 1.0, whole: true }
}

/// Each budget buys about a quarter of the items.
fn budgets(rng: &mut Rng, items: usize, count: usize) -> Model {
    let mut budget = |_| {
        let weights = (0..items).map(|_| f64::from(rng.random_range(100..900)) / 100.0).collect();
        (weights, -OPEN, 1.25 * items as f64)
    };
    let limits: Vec<(Vec<f64>, _, _)> = (0..count).map(&mut budget).collect();
    let worth = |item: usize| limits.iter().map(|limit| limit.0[item]).sum::<f64>() / count as f64;
    Model { worth: (0..items).map(worth).collect(), limits, most: 1.0, whole: true }
}

/// Depots supply shops. With `whole` amounts, each has or needs one unit: an assignment.
fn transport(rng: &mut Rng, depots: usize, shops: usize, whole: bool) -> Model {
    let (depot, shop): (Vec<_>, Vec<_>) =
        (0..depots * shops).map(|lane| (lane / shops, lane % shops)).unzip();
    let worth = depot.iter().map(|_| -rng.random_range(8.0..16.0)).collect();
    let mut amount = |from, to| if whole { 1.0 } else { f64::from(rng.random_range(from..to)) };
    let mut limits: Vec<_> =
        (0..depots).map(|index| (members(&depot, index), -OPEN, amount(30, 50))).collect();
    limits.extend((0..shops).map(|index| (members(&shop, index), amount(5, 25), OPEN)));
    Model { worth, limits, most: if whole { 1.0 } else { 12.0 }, whole }
}
