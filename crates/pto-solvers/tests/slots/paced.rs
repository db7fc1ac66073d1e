//! Schedules with a longest run or pause, against every way of running.

use pto_solvers::{Problem, Schedule, ScheduleOptions, Sense};
use rand::RngExt;

use crate::families::{pick, prices, rng};

#[test]
fn matches_brute_force_and_refuses_exactly_the_impossible() {
    let (rng, mut solved) = (&mut rng(0), 0);
    for _ in 0..4000 {
        let count = rng.random_range(1..=12);
        let positions: Vec<usize> = (0..count).filter(|_| rng.random_bool(0.88)).collect();
        let (size, length) = (positions.len(), rng.random_range(0..=positions.len()));
        let [min_run, max_run, max_pause, max_runs] = [
            &[1, 1, 2, 3][..],
            &[0, 1, 2, 3, 4, 99, 99],
            &[0, 1, 2, 3, 4, 6, 99],
            &[1, 2, 3, 99, 99, 99],
        ]
        .map(|values| pick(rng, values));
        let (start_cost, costs) = (pick(rng, &[0.0, 7.0]), prices(rng, size));
        let cost = |chosen: &[usize]| {
            let timeline: Vec<bool> =
                (0..count).map(|time| chosen.iter().any(|&slot| positions[slot] == time)).collect();
            let spells = || timeline.chunk_by(|a, b| a == b);
            let fits = |spell: &[bool]| {
                if spell[0] {
                    (min_run..=max_run).contains(&spell.len())
                } else {
                    spell.len() <= max_pause
                }
            };
            let runs = spells().filter(|spell| spell[0]).count();
            (chosen.len() == length && runs <= max_runs && spells().all(fits)).then(|| {
                chosen.iter().map(|&slot| costs[slot]).sum::<f64>() + start_cost * runs as f64
            })
        };
        let subsets = (0..1_u32 << size).filter(|mask| mask.count_ones() as usize == length);
        let least = subsets
            .filter_map(|mask| {
                cost(&Vec::from_iter((0..size).filter(|slot| mask >> slot & 1 == 1)))
            })
            .reduce(f64::min);

        let options = ScheduleOptions::default()
            .with_min_run(min_run)
            .with_max_run(max_run)
            .with_max_pause(max_pause)
            .with_max_runs(max_runs)
            .with_start_cost(start_cost)
            .with_positions(positions.clone(), count);
        let problem = Schedule::new(size, length, Sense::Min, &options);
        assert_eq!(problem.is_ok(), least.is_some(), "{length}: {options:?}");
        let (Ok(problem), Some(least)) = (problem, least) else { continue };
        let best = problem.solve(&costs).unwrap();
        let found = cost(&best.decision.entries().iter().map(|entry| entry.0).collect::<Vec<_>>());
        assert!(found.is_some_and(|found| (found - least).abs() < 1e-9), "{options:?}: {best:?}");
        assert!((best.objective - least).abs() < 1e-9, "{options:?}: {best:?}");
        solved += 1;
    }
    assert!((800..3500).contains(&solved), "{solved}");
}
