//! Line-ups with roles, against every way of giving the roles out.

use pto_solvers::{Limit, Problem, Role, Selection, Sense};
use rand::RngExt;

use crate::families::{pick, rng};

#[test]
fn matches_brute_force_and_refuses_exactly_the_impossible() {
    let (rng, mut solved) = (&mut rng(0), 0);
    for _ in 0..1200 {
        let (size, kinds) = (rng.random_range(1..=7_usize), rng.random_range(1..=4_usize));
        let mut role = |_| {
            let takes: Vec<usize> = (0..size).filter(|_| rng.random_bool(0.55)).collect();
            (pick(rng, &[0, 1, 1, 1, 2]), pick(rng, &[1.0, 1.0, 1.0, 1.5, 2.0]), takes)
        };
        let stated: Vec<(usize, f64, Vec<usize>)> = (0..kinds).map(&mut role).collect();
        let [values, prices] = [-3..10, 1..6].map(|range| {
            Vec::from_iter((0..size).map(|_| f64::from(rng.random_range(range.clone()))))
        });
        let budget = pick(rng, &[8.0, 12.0, 99.0]);
        // Each item's role, where `kinds` is none.
        let total = |given: &[usize]| {
            let holders = |role| (0..size).filter(move |&item| given[item] == role);
            let is_filled = |(role, (count, _, takes)): (usize, &(usize, f64, Vec<usize>))| {
                holders(role).count() == *count && holders(role).all(|item| takes.contains(&item))
            };
            let chosen = || (0..size).filter(|&item| given[item] < kinds);
            (stated.iter().enumerate().all(is_filled)
                && chosen().map(|item| prices[item]).sum::<f64>() <= budget)
                .then(|| chosen().map(|item| stated[given[item]].1 * values[item]).sum::<f64>())
        };
        let decode = |code: usize| {
            Vec::from_iter((0..size).map(|item| code / (kinds + 1).pow(item as u32) % (kinds + 1)))
        };
        let most = (0..(kinds + 1).pow(size as u32))
            .filter_map(|code| total(&decode(code)))
            .reduce(f64::max);

        let roles: Vec<Role> = stated
            .iter()
            .map(|(count, factor, takes)| {
                Role::new("a role", *count, takes.clone()).with_factor(*factor)
            })
            .collect();
        let within = Limit::sum("the budget", prices.iter().copied().enumerate()).at_most(budget);
        let problem = Selection::builder(size, Sense::Max).limit(within).build_with_roles(&roles);
        assert_eq!(problem.is_ok(), most.is_some(), "{stated:?}: {problem:?}");
        let Ok(problem) = problem else { continue };
        let best = problem.solve(&values).unwrap();
        let given = problem
            .settings(&best.decision)
            .remove(0)
            .1
            .into_iter()
            .map(|role| if role.is_nan() { kinds } else { role as usize });
        assert_eq!(
            (Some(best.objective), total(&given.collect::<Vec<_>>()), best.proven),
            (most, most, true),
            "{stated:?}"
        );
        solved += 1;
    }
    assert!((300..1100).contains(&solved), "{solved}");
}
