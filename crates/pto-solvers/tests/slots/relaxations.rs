//! Each relaxation, solved as a linear program, against the problem's own solver.

use pto_solvers::{LinearModel, LinearOptions, LinearProgram, Problem, Relaxation};

use crate::families::{prices, rng};
use crate::schedule::Machine;
use crate::storage::Battery;

/// The least cost over the problem's polytope, if it has one, and over its decisions.
fn least_costs(problem: &dyn Problem, costs: &[f64]) -> Option<(f64, f64)> {
    let Relaxation::Linear { polytope, .. } = problem.relaxation().unwrap() else { return None };
    let (mut objective, mut bounds) = (String::new(), String::new());
    let mut sums = vec![String::from("0 x0"); polytope.rows.len()];
    for (at, column) in (1..).zip(&polytope.columns) {
        assert!(column.entries.is_sorted_by(|a, b| a.0 < b.0));
        objective += &format!(" {:+} x{at}", column.effect.dot(costs));
        bounds += &format!("x{at} <= 1\n");
        column.entries.iter().for_each(|(row, by)| sums[*row] += &format!(" {by:+} x{at}"));
    }
    let row = |(sum, &(lower, upper)): (&String, &(f64, f64))| {
        format!("{sum} {} {upper}\n", if lower == upper { "=" } else { "<=" })
    };
    let rows: String = sums.iter().zip(&polytope.rows).map(row).collect();
    let model = LinearModel::parse(&format!("min\n{objective}\nst\n{rows}bounds\n{bounds}end"));
    let program = LinearProgram::new(model.unwrap(), &[""; 0], &LinearOptions::default()).unwrap();
    let exact = problem.solve(&problem.sense().costs(costs)).unwrap().decision.dot(costs);
    Some((program.solve(&[]).unwrap().objective + polytope.origin.dot(costs), exact))
}

#[test]
fn storage_is_its_own_relaxation_unless_a_price_is_negative() {
    let rng = &mut rng(0);
    for _ in 0..300 {
        let battery = Battery::random(rng, 10);
        let Ok(problem) = battery.pose() else { continue };
        let mut prices = prices(rng, problem.size());
        let (relaxed, exact) = least_costs(&problem, &prices).unwrap();
        assert!(relaxed < exact + 1e-6, "{battery:?}: {relaxed} against {exact}");
        // These are costs, and a store sells at their opposite.
        prices.iter_mut().for_each(|price| *price = -price.abs());
        let (relaxed, exact) = least_costs(&problem, &prices).unwrap();
        assert!((relaxed - exact).abs() < 1e-6, "{battery:?}: {relaxed} against {exact}");
    }
}

#[test]
fn a_relaxed_schedule_is_never_dearer_and_mostly_as_dear() {
    let (rng, mut gaps) = (&mut rng(1), Vec::new());
    for _ in 0..600 {
        let machine = Machine::random(rng, 12);
        let Ok(problem) = machine.pose() else { continue };
        if let Some((relaxed, exact)) = least_costs(&problem, &prices(rng, machine.size)) {
            assert!(relaxed <= exact + 1e-6, "{machine:?}: {relaxed} against {exact}");
            assert!(machine.max_runs > 1 || relaxed >= exact - 1e-6, "{machine:?}");
            gaps.push(exact - relaxed);
        }
    }
    assert!(2 * gaps.iter().filter(|&&gap| gap < 1e-6).count() > gaps.len(), "{gaps:?}");
}
