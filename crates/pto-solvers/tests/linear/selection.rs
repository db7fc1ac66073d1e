//! What only selections have, and selections too large to enumerate.

use std::collections::BTreeMap;
use std::time::Duration;

use pto_solvers::{
    Decision, Error, Limit, LinearModel, LinearOptions, LinearProgram, Problem, Relaxation,
    Selection, Sense,
};
use rand::RngExt;

use crate::families::{OPEN, Rng, Stated, any_limits, pairs, pick, players, rng};

/// The same, for minilp or microlp to solve.
fn as_program(stated: &Stated) -> Result<LinearProgram, Error> {
    let mut model = LinearModel::builder(Sense::Max);
    let names: Vec<_> = (0..stated.most.len()).map(|item| format!("x{item}")).collect();
    let add = |(name, &most): (&String, _)| {
        if stated.continuous {
            model.continuous(name, 0.0..=most)
        } else {
            model.integer(name, 0.0..=most)
        }
    };
    let variables: Vec<_> = names.iter().zip(&stated.most).map(add).collect();
    for (weights, lower, upper) in &stated.rows {
        model.constraint("", variables.iter().copied().zip(weights.clone()), *lower..=*upper);
    }
    let items: Vec<_> = names.iter().zip(&stated.quantities).map(|(n, &q)| vec![(n, q)]).collect();
    let options = LinearOptions::default().with_time_limit(Duration::from_millis(500));
    LinearProgram::with_sums(model.build()?, &items, &options)
}

/// Values that follow the weights of the second row, more or less closely, and may be tied.
pub fn values(rng: &mut Rng, stated: &Stated) -> Vec<f64> {
    let weights = stated.rows.get(1).map_or(&stated.most, |row| &row.0);
    let top = weights.iter().fold(1e-9, |top, weight| weight.abs().max(top));
    let (noise, step) = (pick(rng, &[0.02, 0.3, 3.0]), pick(rng, &[1e-6, 0.1]));
    let value = |weight| weight / top + noise * rng.random_range(-1.0..1.0_f64);
    weights.iter().map(value).map(|value: f64| (value / step).round() * step).collect()
}

pub fn larger(rng: &mut Rng, kind: usize) -> Stated {
    match kind % 5 {
        0 => players(rng, 70, 6, 10, 1.0),
        1 => players(rng, 90, 8, 7, 2.0),
        2 => {
            let budget = |_| ((0..40).map(|_| rng.random_range(1.0..9.0)).collect(), -OPEN, 25.0);
            let rows = (0..2).map(budget).collect();
            Stated { most: vec![pick(rng, &[1.0, 3.0]); 40], ..Stated::new(40, rows) }
        }
        3 => {
            let mut transport = pairs(6, 9);
            for (number, row) in transport.rows.iter_mut().enumerate() {
                let amount = rng.random_range(5.0..20.0);
                (row.1, row.2) = if number < 6 { (-OPEN, 20.0 + amount) } else { (amount, OPEN) };
            }
            Stated { most: vec![pick(rng, &[7.5, 1e5]); 54], continuous: true, ..transport }
        }
        _ => Stated { continuous: true, ..any_limits(rng) },
    }
}

#[test]
fn the_search_agrees_with_the_general_solvers() {
    let (rng, mut compared) = (&mut rng(1), 0);
    for case in 0..100 {
        let stated = larger(rng, case);
        let values = values(rng, &stated);
        let ours = stated.builder(Sense::Max).build().and_then(|problem| problem.solve(&values));
        match (ours, as_program(&stated).and_then(|other| other.solve(&values))) {
            (Ok(ours), Ok(other)) => {
                let (a, b) = (ours.objective, other.objective);
                // Tied values can keep microlp from a proof.
                let gap = if other.proven { (a - b).abs() } else { b - a };
                assert!(ours.proven && gap <= 1e-7 * (1.0 + b.abs()), "{case}: {a}, {b}");
                let entries = ours.decision.to_dense(values.len());
                let amounts: Vec<_> =
                    entries.iter().zip(&stated.quantities).map(|(z, q)| z / q).collect();
                assert!(stated.allows(&amounts), "{case}");
                compared += usize::from(other.proven);
            }
            (Err(Error::Infeasible(_)), Err(Error::Infeasible(_)))
            | (_, Err(Error::TimedOut(_))) => {}
            differing => panic!("{case}: {differing:?}"),
        }
    }
    assert!(compared > 75, "{compared}");
}

/// A line-up whose players fall into a few levels of value, as a shallow tree predicts them.
pub fn levelled(rng: &mut Rng, size: usize, clubs: usize) -> (Stated, Vec<f64>) {
    let mut stated = players(rng, size, 8, clubs, 2.0);
    let top = stated.rows[1].0.iter().copied().fold(0.0, f64::max);
    stated.rows[1].2 = stated.rows[1].0[..8].iter().sum();
    let (levels, power) = (pick(rng, &[8.0, 30.0]), pick(rng, &[0.9, 1.0, 1.1]));
    let values = stated.rows[1].0.iter().map(|weight| (weight / top * levels).round().powf(power));
    let values = values.collect();
    (stated, values)
}

/// The best value of a line-up without clubs, from a table over the counts and every total salary.
fn by_table(stated: &Stated, values: &[f64]) -> f64 {
    let [(_, team, _), (salaries, _, budget), positions @ ..] = &stated.rows[..5] else { panic!() };
    let step = [100.0, 1.0, 0.1].into_iter().find(|step| salaries[0] / step > 39.0).unwrap();
    let whole = |amount: f64| (amount / step).round() as usize;
    let mut best = BTreeMap::from([((0, 0), 0.0)]);
    for (members, lower, upper) in positions {
        // By the count of this position, then the count of all and their salary.
        let mut tables = vec![BTreeMap::new(); *upper as usize + 1];
        tables[0] = best;
        for item in (0..values.len()).filter(|&item| members[item] == 1.0) {
            for count in (1..tables.len()).rev() {
                for ((all, spent), value) in tables[count - 1].clone() {
                    let key = (all + 1, spent + whole(salaries[item]));
                    if key.0 <= *team as usize && key.1 <= whole(*budget) {
                        let known = tables[count].entry(key).or_insert(-OPEN);
                        *known = known.max(value + values[item]);
                    }
                }
            }
        }
        best = BTreeMap::new();
        for (key, value) in tables.drain(*lower as usize..).flatten() {
            best.entry(key)
                .and_modify(|known: &mut f64| *known = known.max(value))
                .or_insert(value);
        }
    }
    best.range((*team as usize, 0)..).map(|entry| *entry.1).fold(-OPEN, f64::max)
}

#[test]
fn line_ups_with_many_equal_values_are_proven() {
    let rng = &mut rng(6);
    for case in 0..12 {
        let (mut stated, values) = levelled(rng, 300, 1);
        stated.rows.truncate(5);
        let best = stated.builder(Sense::Max).build().unwrap().solve(&values).unwrap();
        assert!(best.proven && stated.allows(&best.decision.to_dense(300)), "{case}");
        assert!((best.objective - by_table(&stated, &values)).abs() < 1e-7, "{case}");
    }
}

#[test]
fn the_limits_named_are_in_conflict_and_each_is_needed() {
    let (rng, mut conflicts) = (&mut rng(3), 0);
    for case in 0..400 {
        let stated = if case % 8 == 0 { players(rng, 9, 4, 4, 1.0) } else { any_limits(rng) };
        let Err(Error::Infeasible(text)) = stated.builder(Sense::Min).build() else { continue };
        let rows = stated.rows.iter().enumerate();
        let named = rows.filter(|(number, _)| text.contains(&format!("<{number}>")));
        let named = Stated { rows: named.map(|(_, row)| row.clone()).collect(), ..stated.clone() };
        assert!(named.enumerate().is_empty(), "{text} for {stated:?}");
        for row in 0..named.rows.len() {
            let mut fewer = named.clone();
            fewer.rows.remove(row);
            assert!(!fewer.enumerate().is_empty(), "{text} for {stated:?}");
        }
        conflicts += usize::from(named.rows.len() > 1);
    }
    assert!(conflicts > 20, "{conflicts}");
    let error = pairs(11, 12).builder(Sense::Min).build().unwrap_err().to_string();
    assert!(error.contains("<0>") && error.contains("<22> and 15 more"), "{error}");
}

#[test]
fn an_offset_is_ignored_exactly_where_the_total_is_fixed() {
    let ignores = |stated: Stated| stated.builder(Sense::Max).build().unwrap().ignores_offset();
    let mut team = players(&mut rng(4), 60, 6, 10, 2.0);
    assert!(ignores(team.clone()) && ignores(pairs(5, 3)));
    assert!(!ignores(Stated { quantities: team.rows[1].0.clone(), ..team.clone() }));
    team.rows[0].1 = 5.0;
    assert!(!ignores(team));
}

#[test]
fn quantities_weigh_values_and_amounts_come_back() {
    let problem = Selection::builder(3, Sense::Max)
        .limit(Limit::count("all", 0..3).exactly(5.0))
        .limit(Limit::count("the third", [2]).at_least(2.0))
        .most(vec![3.0; 3])
        .quantities(vec![0.1, 0.7, 0.0])
        .build()
        .unwrap();
    let best = problem.solve(&[5.0, 1.0, 9.0]).unwrap();
    let amounts = best.decision.entries().iter().map(|&(item, z)| (item, problem.amount(item, z)));
    assert_eq!(amounts.collect::<Vec<_>>(), [(1, 3.0), (2, 2.0)]);
    assert!((best.objective - 2.1).abs() < 1e-12);
}

#[test]
fn the_relaxation_has_the_limits_and_the_quantities() {
    let problem = Selection::builder(2, Sense::Max)
        .limit(Limit::sum("budget", [(0, 1.0), (1, 2.0)]).at_most(4.0))
        .most(vec![3.0, 2.0])
        .quantities(vec![10.0, 1.0])
        .build()
        .unwrap();
    let Some(Relaxation::Linear { polytope, .. }) = problem.relaxation() else { panic!() };
    let [first, second] = &polytope.columns[..] else { panic!("{polytope:?}") };
    assert_eq!([first.effect.entries(), second.effect.entries()], [[(0, 30.0)], [(1, 2.0)]]);
    let shares = [first, second].map(|column| column.entries[0].1 / polytope.rows[0].1);
    assert_eq!(shares, [0.75, 1.0]);
}

#[test]
fn a_solve_that_is_cut_short_is_feasible_and_unproven() {
    let rng = &mut rng(5);
    let budget = |_| ((0..300).map(|_| rng.random_range(1.0..9.0)).collect(), -OPEN, 400.0);
    let stated = Stated::new(300, (0..20).map(budget).collect());
    let problem = stated.builder(Sense::Max).time_limit(Duration::from_millis(20)).build().unwrap();
    let costs: Vec<f64> =
        (0..300).map(|at| stated.rows.iter().map(|row| -row.0[at]).sum()).collect();
    let mut decision = Decision::new();
    assert!(!problem.minimize(&costs, &mut decision).unwrap());
    assert!(stated.allows(&decision.to_dense(300)));
}

#[test]
fn mistakes_are_named() {
    let start = || Selection::builder(2, Sense::Min);
    for (builder, says) in [
        (start().limit(Limit::count("cap", [2])), "cap has item 2"),
        (start().limit(Limit::count("cap", [1, 0, 1])), "item 1 twice"),
        (start().limit(Limit::sum("cap", [(0, f64::NAN)])), "weight NaN"),
        (start().limit(Limit::count("cap", [0]).at_most(f64::NAN)), "not a number"),
        (start().limit(Limit::count("cap", 0..2).at_least(2.0).at_most(1.0)), "cannot meet cap"),
        (start().most(vec![1.0]), "2 items but 1"),
        (start().most(vec![1.0, f64::INFINITY]), "the most of item 1"),
        (start().quantities(vec![-1.0, 1.0]), "the quantity of item 0"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}
