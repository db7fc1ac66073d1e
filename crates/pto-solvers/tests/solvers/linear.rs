//! What only linear programs have: fixed costs, right-hand sides, and ways to fail.

use std::sync::Arc;
use std::time::Duration;

use pto_solvers::{Decision, Error, LinearModel, LinearOptions, LinearProgram, Problem, Truth};
use rand::RngExt;

use crate::families::{pick, rng};

/// `coefficients · (x0, x1, …)` in the LP format.
pub fn sum(coefficients: &[f64]) -> String {
    coefficients.iter().enumerate().map(|(item, value)| format!(" {value:+e} x{item}")).collect()
}

pub fn pose_with(
    text: &str,
    items: &[impl AsRef<str>],
    options: LinearOptions,
) -> Result<LinearProgram, Error> {
    LinearProgram::new(LinearModel::parse(text)?, items, &options)
}

pub fn pose(text: &str, items: &[impl AsRef<str>]) -> LinearProgram {
    pose_with(text, items, LinearOptions::default()).unwrap()
}

/// Ten units go to the market, at a price to predict, or to a contract at 4. There is a fee of 7.
const SALES: &str = "Maximize\n 99 market + 4 contract - 7\nSubject To\n \
                     stock: market + contract = 10\nBounds\n market <= 6\nEnd";

#[test]
fn other_variables_and_the_constant_count_in_both_senses() {
    let buying = SALES.replace("Maximize", "Minimize");
    for (text, price, objective, market, rival_price) in
        [(SALES, 5.0, 39.0, 6.0, 3.0), (&buying, 5.0, 33.0, 0.0, 3.0)]
    {
        let problem = pose(text, &["market"]);
        let solution = problem.solve(&[price]).unwrap();
        assert_eq!((solution.objective, solution.decision.to_dense(1)), (objective, vec![market]));
        assert_eq!(solution.others, [("contract".into(), 10.0 - market)]);
        assert!(!problem.ignores_scale() && !problem.ignores_offset());

        let truth = Truth::single(&[price], problem).unwrap();
        for unit in [1.0, 0.125, 64.0] {
            let scaled = truth.in_units_of(unit / 2.0).in_units_of(2.0);
            assert_eq!(scaled.tasks()[0].identity(), truth.tasks()[0].identity());
            let regret = |guess: f64| scaled.regret(&[guess / unit]).unwrap();
            assert_eq!((regret(4.5).total, regret(rival_price).total), (0.0, 6.0 / unit));
            assert_eq!(regret(4.5).optimum, objective / unit);
        }
    }
}

#[test]
fn a_constant_alone_leaves_the_scale_free() {
    let problem = pose(SALES, &["contract", "market"]);
    assert!(problem.ignores_scale() && problem.ignores_offset());
    let truth = Truth::single(&[4.0, 5.0], problem).unwrap().in_units_of(2.0);
    let regret = truth.regret(&[2.0, 1.0]).unwrap();
    assert_eq!((regret.total, regret.optimum), (3.0, 19.5));
}

#[test]
fn right_hand_sides_are_replaced_by_name() {
    let text = "max\nst\n c_u_cap_: x + y + 1 <= 5\n band: 1 <= z - y <= 3\n open: y >= -inf\nend";
    let solve = |name: &str, rhs, values: [f64; 3]| {
        let problem =
            pose_with(text, &["x", "y", "z"], LinearOptions::default().with_rhs(name, rhs));
        Ok::<_, Error>(problem?.solve(&values)?.objective)
    };
    assert_eq!(solve("cap", 9.0, [1.0, 0.0, 0.0]), Ok(8.0));
    assert_eq!(solve("band", 13.0, [0.0, 0.0, 1.0]), Ok(17.0));
    assert_eq!(solve("band", 13.0, [0.0, 0.0, -1.0]), Ok(-11.0));
    assert_eq!(solve("open", 1.5, [1.0, 0.0, 0.0]), Ok(2.5));
    for (name, rhs, says) in [
        ("Band", 1.0, "such as `band`"),
        ("cap", f64::NAN, "finite"),
        ("cap", 0.0, "`c_u_cap_` cannot hold"),
    ] {
        let error = solve(name, rhs, [0.0; 3]).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn items_must_be_distinct_variables() {
    let error = |items: &[&str]| {
        let text = "min\n a + b + c + x(1_2)\nend";
        pose_with(text, items, LinearOptions::default()).unwrap_err().to_string()
    };
    assert!(error(&["x[1,2]"]).contains("such as `x(1_2)`"));
    assert!(error(&["a", "a"]).contains("twice"));
}

#[test]
fn infeasible_models_are_errors() {
    for rest in [
        "x + y >= 3\n x + y <= 2",
        "x + y >= 1\nbounds\n x <= -1",
        "2 x + 2 y = 3\ngeneral\n x y",
        "x + y >= inf",
        "x + y = 1\n z + w = 1\n x + y + z + w <= 1\nbinary\n x y z w",
    ] {
        let problem = pose_with(&format!("min\nst\n {rest}\nend"), &["x"], Default::default());
        let truth = problem.and_then(|problem| Truth::single(&[-1.0], problem));
        assert!(matches!(truth, Err(Error::Infeasible(_))), "{rest}: {truth:?}");
    }
}

#[test]
fn only_true_costs_must_be_bounded() {
    for integers in ["", "general\n buy"] {
        let text = format!("min\n 2 waste\nst\n buy - waste <= 5\n buy >= 1\n{integers}\nend");
        let problem = Arc::new(pose(&text, &["buy"]));
        assert_eq!(problem.solve(&[-3.0]), Err(Error::Unbounded));
        assert_eq!(Truth::new(&[-3.0], [problem.clone() as _]).unwrap_err(), Error::Unbounded);

        let mut decision = Decision::new();
        assert!(problem.minimize(&[-1.0], &mut decision).unwrap());
        assert!(!problem.minimize(&[-3.0], &mut decision).unwrap());
        let bought = decision.entries()[0].1;
        assert!((10.0..1000.0).contains(&bought) && decision.fixed_cost() == 2.0 * (bought - 5.0));
        let truth = Truth::new(&[1.0], [problem as _]).unwrap();
        assert_eq!(truth.regret(&[-3.0]).unwrap().total, 3.0 * bought - 11.0);
    }
}

/// A market split, which branch and bound needs ages for. With `slack`, any choice is feasible.
fn market_split(slack: bool) -> LinearProgram {
    let rng = &mut rng(1);
    let (mut objective, mut rows) = (String::new(), String::new());
    for row in 0..6 {
        let weights: Vec<f64> = (0..50).map(|_| rng.random_range(0..100).into()).collect();
        let unused = if slack { format!("+ s{row}") } else { String::new() };
        let half = (weights.iter().sum::<f64>() / 2.0).floor();
        rows += &format!("{} {unused} = {half}\n", sum(&weights));
        objective += &unused;
    }
    let names: String = (0..50).map(|item| format!(" x{item}")).collect();
    let text = format!("min\n{objective}\nst\n{rows}binary\n{names}\nend");
    let limit = Duration::from_millis(if slack { 500 } else { 20 });
    pose_with(&text, &["x0"], LinearOptions::default().with_time_limit(limit)).unwrap()
}

#[test]
fn a_time_limit_gives_an_unproven_decision_or_an_error() {
    assert!(!Truth::single(&[0.0], market_split(true)).unwrap().tasks()[0].proven());
    assert!(matches!(market_split(false).solve(&[0.0]), Err(Error::TimedOut(_))));
    assert!(matches!(Truth::single(&[0.0], market_split(false)), Err(Error::TimedOut(_))));
}

#[test]
fn a_binary_that_opens_a_large_amount_is_paid_for() {
    let text =
        "min\n 100 open + 30 other\nst\n x - 1e8 open <= 0\n x + other >= 2\nbin\n open\nend";
    assert_eq!(pose(text, &["x"]).solve(&[1.0]).unwrap().objective, 60.0);
}

#[test]
fn the_two_solvers_agree_however_rows_and_columns_are_scaled() {
    let rng = &mut rng(2);
    let names = ["x0", "x1", "x2", "x3", "x4"];
    let (mut solved, mut refused) = (0, 0);
    for _ in 0..300 {
        let mut draw = |options: &[f64]| [(); 5].map(|()| pick(rng, options));
        let rows = [(); 4].map(|()| draw(&[0.0, 0.0, 1.0, -1.0, 2.0, 3.5]));
        let (costs, sides) = (draw(&[0.0, 1.0, -1.0, 2.5]), draw(&[0.0, 1.0, 4.0]));
        let (lower, upper) = (draw(&[0.0, 0.0, -2.0, -1e99]), draw(&[0.0, 3.0, 3.0, 1e99]));
        let scales = [(); 2].map(|()| draw(&[1e-6, 1e-3, 1.0, 1e2, 1e5]));
        let relations = [(); 4].map(|()| pick(rng, &["<=", "<=", ">=", "="]));
        let solve = |[by_row, by_column]: [[f64; 5]; 2], options| {
            let scaled =
                |row: [f64; 5], by: f64| [0, 1, 2, 3, 4].map(|j| row[j] * by_column[j] * by);
            let mut text = String::from("min\nst\n");
            for (i, relation) in relations.iter().enumerate() {
                let (row, rhs) = (sum(&scaled(rows[i], by_row[i])), sides[i] * by_row[i]);
                text += &format!("{row} {relation} {rhs}\n");
            }
            text += "bounds\n";
            for (j, unit) in by_column.iter().enumerate() {
                text += &format!("{:e} <= x{j} <= {:e}\n", lower[j] / unit, upper[j] / unit);
            }
            let solution = pose_with(&(text + "end"), &names, options)?.solve(&scaled(costs, 1.0));
            solution.map(|solution| solution.objective)
        };
        let limited = LinearOptions::default().with_time_limit(Duration::from_secs(600));
        match (solve([[1.0; 5]; 2], limited), solve(scales, LinearOptions::default())) {
            (Ok(plain), Ok(scaled)) if (plain - scaled).abs() < 1e-7 => solved += 1,
            (Err(Error::Unbounded), Err(Error::Unbounded))
            | (Err(Error::Infeasible(_)), Err(Error::Infeasible(_))) => {}
            // Scaling rounds the coefficients, after which parallel rows meet very far out.
            (Err(Error::Infeasible(_)), Err(Error::Solver(_))) => refused += 1,
            differing => panic!("{differing:?} for {rows:?} {relations:?} {sides:?} {scales:?}"),
        }
    }
    assert!(solved > 80 && refused < 3, "{solved} solved, {refused} refused");
}
