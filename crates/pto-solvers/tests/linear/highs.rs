//! HiGHS beside the built-in solvers.

use pto_solvers::{
    Decision, Error, LinearModel, LinearOptions, LinearProgram, LinearSolver, Problem, Sense,
};
use rand::RngExt;

use crate::builder::{battery, market_split};
use crate::families::{pick, rng};
use crate::selection::{larger, levelled, values};

fn highs() -> LinearOptions {
    LinearOptions::default().with_solver(LinearSolver::Highs)
}

#[test]
fn selections_have_the_same_optima() {
    let rng = &mut rng(1);
    for case in 0..29 {
        let stated = larger(rng, case);
        let values = values(rng, &stated);
        let (stated, values) = if case < 25 { (stated, values) } else { levelled(rng, 100, 12) };
        let solve = |solver| stated.builder(Sense::Max).solver(solver).build()?.solve(&values);
        match (solve(LinearSolver::BuiltIn), solve(LinearSolver::Highs)) {
            (Ok(built_in), Ok(other)) => {
                let gap = (built_in.objective - other.objective).abs();
                assert!(
                    other.proven && gap <= 1e-7 * (1.0 + built_in.objective.abs()),
                    "{case}: {built_in:?}, {other:?}"
                );
            }
            (built_in, other) => assert_eq!(built_in, other),
        }
    }
}

#[test]
fn a_warm_start_finds_the_optimum_and_leaves_no_trace() {
    let rng = &mut rng(2);
    let highs = highs().with_typical_values((0..48).map(|_| rng.random_range(0.0..80.0)).collect());
    let problem = battery(48, &highs);
    for _ in 0..20 {
        // Tied prices have many optima, among which an earlier basis would choose.
        let step = pick(rng, &[0.01, 40.0]);
        let mut price = |_| (rng.random_range(-20.0..100.0_f64) / step).round() * step;
        let prices: Vec<f64> = (0..48).map(&mut price).collect();
        let best = problem.solve(&prices).unwrap();
        let afresh = || battery(48, &highs).solve(&prices).unwrap();
        assert_eq!(best, std::thread::scope(|scope| scope.spawn(afresh).join().unwrap()));
        let other = battery(48, &LinearOptions::default()).solve(&prices).unwrap();
        assert!(best.proven && (best.objective - other.objective).abs() < 1e-6);
    }
}

#[test]
fn failures_are_those_of_the_built_in_solvers() {
    for integers in ["", "general\n x y"] {
        let pose = |rows: &str| {
            let model = LinearModel::parse(&format!("min\nst\n {rows}\n{integers}\nend")).unwrap();
            LinearProgram::new(model, &["x"], &highs()).unwrap()
        };
        let infeasible = pose("x - y >= 3\n x - y <= 2").solve(&[-1.0]);
        assert!(matches!(infeasible, Err(Error::Infeasible(_))), "{infeasible:?}");
        let unbounded = pose("x - y <= 2");
        assert_eq!(unbounded.solve(&[-1.0]), Err(Error::Unbounded));
        assert_eq!(unbounded.minimize(&[-1.0], &mut Decision::new()), Ok(false));
    }
    assert_eq!(market_split(highs()).minimize(&[1.0], &mut Decision::new()), Ok(false));

    let text = "min\n 100 open + 30 y\nst\n x - 1e8 open <= 0\n x + y >= 2\nbin\n open\nend";
    let problem = LinearProgram::new(LinearModel::parse(text).unwrap(), &["x"], &highs());
    assert_eq!(problem.unwrap().solve(&[1.0]).unwrap().objective, 60.0);
}
