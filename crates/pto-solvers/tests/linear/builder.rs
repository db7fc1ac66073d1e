//! Models stated in code, items that are sums, and variables held at 0.

use std::time::Duration;

use pto_solvers::{
    Decision, Error, LinearModel, LinearOptions, LinearProgram, Problem, Relaxation, Sense,
};
use rand::RngExt;

use crate::families::rng;

/// Stores up to 1 and gives back nine tenths, with `sell_T` and `buy_T` in each slot.
pub fn battery(slots: usize, options: &LinearOptions) -> LinearProgram {
    let mut model = LinearModel::builder(Sense::Max);
    let (mut before, mut items) = (None, Vec::new());
    for slot in 0..slots {
        let names = ["sell", "buy", "level"].map(|name| format!("{name}_{slot}"));
        let [sell, buy, level] = [0, 1, 2].map(|at| model.continuous(&names[at], 0.0..=1.0));
        let terms = [(level, 1.0), (buy, -1.0), (sell, 1.0 / 0.9)];
        let carried = before.replace(level).map(|level| (level, -1.0));
        model.constraint(&names[2], terms.into_iter().chain(carried), 0.0..=0.0);
        items.push(vec![(names[0].clone(), 1.0), (names[1].clone(), -1.0)]);
    }
    LinearProgram::with_sums(model.build().unwrap(), &items, options).unwrap()
}

#[test]
fn one_price_feeds_buying_and_selling() {
    let prices = [30.0, 80.0, 20.0, 100.0];
    let best = battery(4, &LinearOptions::default()).solve(&prices).unwrap();
    assert_eq!((best.decision.to_dense(4), best.objective), (vec![-1.0, 0.9, -1.0, 0.9], 112.0));
    assert!(best.others.contains(&("buy_2".into(), 1.0)));

    let closed = LinearOptions::default().with_zero("buy_2");
    assert_eq!(battery(4, &closed).solve(&prices).unwrap().objective, 60.0);

    let problem = battery(2, &LinearOptions::default());
    let Some(Relaxation::Linear { polytope, .. }) = problem.relaxation() else { panic!() };
    let effects: Vec<_> =
        polytope.columns.iter().flat_map(|column| column.effect.entries()).collect();
    assert!(effects.contains(&&(0, -1.0)) && effects.contains(&&(1, 1.0)), "{effects:?}");
}

#[test]
fn a_built_model_is_the_one_that_its_file_states() {
    let text = "max\n 2 y + 7\nst\n band: 1 <= x - y <= 3\n floor: x + y >= 2\nbounds\n x <= 9.5\n \
                y free\ngeneral\n y\nend";
    let mut model = LinearModel::builder(Sense::Max);
    let (x, y) = (model.continuous("x", 0.0..=9.5), model.integer("y", ..));
    model.objective([(y, 1.5), (y, 0.5)], 7.0);
    model.constraint("band", [(x, 1.0), (y, -1.0)], 1.0..=3.0);
    model.constraint("floor", [(x, 1.0), (y, 1.0)], 2.0..);
    let models = [model.build().unwrap(), LinearModel::parse(text).unwrap()];
    let plain = LinearOptions::default;
    for options in [plain(), plain().with_rhs("band", 5.0), plain().with_rhs("floor", 6.0)] {
        for value in [-5.0, -1.0, 1.0] {
            let solve = |model| LinearProgram::new(model, &["x"], &options)?.solve(&[value]);
            let [built, read] = models.clone().map(|model| solve(model).unwrap());
            assert_eq!(built, read);
        }
    }
}

#[test]
fn mistakes_in_a_model_are_named() {
    let error = |state: &dyn Fn(&mut pto_solvers::LinearModelBuilder)| {
        let mut model = LinearModel::builder(Sense::Min);
        state(&mut model);
        model.build().unwrap_err().to_string()
    };
    let foreign = LinearModel::builder(Sense::Min).continuous("z", ..);
    assert!(error(&|model| _ = [model.integer("x", ..), model.integer("x", ..)]).contains("two"));
    assert!(error(&|model| _ = model.continuous("x", f64::NAN..)).contains("`x` is to lie"));
    assert!(error(&|model| model.constraint("c", [(foreign, 1.0)], ..)).contains("another model"));
    assert!(error(&|model| model.objective([], f64::INFINITY)).contains("constant"));

    let model = LinearModel::parse("min\n x\nbounds\n x >= 1\nend").unwrap();
    let held = LinearProgram::new(model, &["x"], &LinearOptions::default().with_zero("x"));
    assert!(matches!(held, Err(Error::Infeasible(text)) if text.contains("`x` is held at 0")));
}

/// A market split, which takes branch and bound ages to prove.
pub fn market_split(options: LinearOptions) -> LinearProgram {
    let (rng, mut model) = (&mut rng(1), LinearModel::builder(Sense::Min));
    let chosen: Vec<_> = (0..50).map(|at| model.integer(&format!("x{at}"), 0.0..=1.0)).collect();
    for row in 0..6 {
        let unused = model.continuous(&format!("unused{row}"), 0.0..);
        let terms: Vec<_> = chosen.iter().map(|&x| (x, rng.random_range(0..100).into())).collect();
        let half = (terms.iter().map(|term| term.1).sum::<f64>() / 2.0).floor();
        model.constraint("split", terms.into_iter().chain([(unused, 1.0)]), half..=half);
        model.objective([(unused, 1.0)], 0.0);
    }
    let options = options.with_time_limit(Duration::from_millis(400));
    LinearProgram::new(model.build().unwrap(), &["x0"], &options).unwrap()
}

#[test]
fn a_solve_that_runs_out_of_time_is_never_proven() {
    let problem = market_split(LinearOptions::default());
    assert_eq!(problem.minimize(&[1.0], &mut Decision::new()), Ok(false));
    assert!((1e8..=4e8).contains(&problem.effort()), "{}", problem.effort());
}

#[test]
#[cfg(not(feature = "highs"))]
fn a_build_without_highs_says_how_to_get_it() {
    let options = LinearOptions::default().with_solver(pto_solvers::LinearSolver::Highs);
    let problem = LinearProgram::new(LinearModel::parse("min\n x\nend").unwrap(), &["x"], &options);
    assert!(problem.unwrap_err().to_string().contains("--features highs"));
}
