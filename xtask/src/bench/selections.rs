//! The solver of selections beside HiGHS, on generated line-ups, assignments and budgets.

use std::fmt::Write;
use std::time::Instant;

use pto_solvers::{Decision, Limit, LineUp, Problem, Role, Selection, Sense};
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
        let plain: Variables = (0..problem.size()).map(|item| (item, 1.0)).collect();
        rows.push(row(name, &problem, race(rig, (&model, &plain), &problem, &costs)?));
    }
    for (name, captain) in [("Line-up of 8 in roles", 0), ("The same with a captain", 1)] {
        let (model, problem, entries) = with_roles(rng, 600, captain)?;
        let mut cost = |worth: &f64| -worth + 6.0 * rng.sample::<f64, _>(StandardNormal);
        let costs: Vec<Vec<f64>> =
            (0..SOLVES).map(|_| model.worth.iter().map(&mut cost).collect()).collect();
        let times = race(rig, (&model, &entries), &problem, &costs)?;
        rows.push(row(name, &problem, times));
    }
    Ok(rows)
}

fn row(name: &str, problem: &dyn Problem, (ours, theirs): (f64, f64)) -> Vec<String> {
    let times = [ours, 1e-9 * problem.effort(), theirs].map(duration);
    [name.into(), problem.size().to_string()]
        .into_iter()
        .chain(times)
        .chain([format!("{:.0}", theirs / ours)])
        .collect()
}

/// Each variable of a [`Model`]: its item, and the factor on that item's cost.
type Variables = Vec<(usize, f64)>;

/// Fantasy basketball, where a third of the players have two of the five positions. The model has a
/// variable for each player and role, and the players' worths.
fn with_roles(
    rng: &mut Rng,
    players: usize,
    captains: usize,
) -> Outcome<(Model, LineUp, Variables)> {
    let salaries: Vec<f64> = (0..players).map(|_| rng.random_range(30..=120).into()).collect();
    let positions: Vec<u8> =
        (0..players).map(|_| [1, 1, 3][rng.random_range(0..3)] << rng.random_range(0..5)).collect();
    let places = [1, 2, 4, 8, 16, 3, 12, 31]
        .map(|takes| (takes, 1.0))
        .into_iter()
        .chain(vec![(31, 1.5); captains]);
    let (mut roles, mut variables, mut of_role) = (Vec::new(), Variables::new(), Vec::new());
    for (takes, factor) in places {
        let takers = (0..players).filter(|&player| positions[player] & takes != 0);
        variables.extend(takers.clone().map(|player| (player, factor)));
        of_role.resize(variables.len(), roles.len());
        roles.push(Role::new("a role", 1, takers).with_factor(factor));
    }
    let of_player: Vec<usize> = variables.iter().map(|variable| variable.0).collect();
    let mut limits =
        vec![(of_player.iter().map(|&player| salaries[player]).collect(), -OPEN, 500.0)];
    limits.extend((0..roles.len()).map(|role| (members(&of_role, role), 1.0, 1.0)));
    limits.extend((0..players).map(|player| (members(&of_player, player), -OPEN, 1.0)));
    let budget = Limit::sum("the budget", salaries.iter().copied().enumerate()).at_most(500.0);
    let problem = Selection::builder(players, Sense::Max).limit(budget).build_with_roles(&roles)?;
    Ok((
        Model {
            worth: salaries.iter().map(|salary| salary / 2.0).collect(),
            limits,
            most: 1.0,
            whole: true,
        },
        problem,
        variables,
    ))
}

/// Each side's mean seconds per solve. Their optima must be equal.
fn race(
    rig: &Rig,
    (model, variables): (&Model, &Variables),
    problem: &dyn Problem,
    costs: &[Vec<f64>],
) -> Outcome<(f64, f64)> {
    let file = rig.scratch.path().join("model.lp");
    std::fs::write(&file, model.text(variables.len())?)?;
    let names: Vec<_> = (0..variables.len()).map(|at| format!("x{at}")).collect();
    let spread = |costs: &Vec<f64>| {
        variables.iter().map(|&(item, factor)| factor * costs[item]).collect::<Vec<_>>()
    };
    let request = json!({"file": file, "variables": names, "costs": costs.iter().map(spread).collect::<Vec<_>>()});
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
    fn text(&self, variables: usize) -> Outcome<String> {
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
        let items = || 0..variables;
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
