use pto_solvers::{Decision, Error, Problem, Schedule, ScheduleOptions, Sense, Truth};
use rand::RngExt;

use crate::families::{Entries, Rng, dot, pick, prices, rng};

/// A schedule's limits, with what they mean written out plainly.
#[derive(Debug, Clone)]
pub struct Machine {
    pub size: usize,
    pub length: usize,
    pub min_run: usize,
    pub max_runs: usize,
    pub start_cost: f64,
    pub breaks: Vec<usize>,
    pub sense: Sense,
}

impl Machine {
    pub fn random(rng: &mut Rng, most_slots: usize) -> Self {
        let (size, broken) = (rng.random_range(0..=2 * most_slots).min(most_slots), rng.random());
        Self {
            size,
            length: rng.random_range(0..=size + 1),
            min_run: pick(rng, &[1, 1, 2, 2, 3, 4]),
            max_runs: pick(rng, &[0, 1, 2, 2, 3, 4, 5, 99, 99, 99]),
            start_cost: pick(rng, &[0.0, 0.0, 3.0, 20.0]),
            breaks: (0..size).filter(|_| broken && rng.random_bool(0.2)).collect(),
            sense: pick(rng, &[Sense::Min, Sense::Max]),
        }
    }

    pub fn pose(&self) -> Result<Schedule, Error> {
        let options = ScheduleOptions::default()
            .with_min_run(self.min_run)
            .with_max_runs(self.max_runs)
            .with_start_cost(self.start_cost)
            .with_breaks(self.breaks.clone());
        Schedule::new(self.size, self.length, self.sense, &options)
    }

    /// What the starts of this decision cost, if it keeps to the limits.
    fn starts(&self, entries: &[(usize, f64)]) -> Option<f64> {
        let runs = entries.chunk_by(|a, b| a.0 + 1 == b.0 && !self.breaks.contains(&b.0));
        let runs: Vec<usize> = runs.map(<[_]>::len).collect();
        let fits = runs.len() <= self.max_runs && runs.iter().all(|&run| run >= self.min_run);
        (fits && entries.len() == self.length).then_some(self.start_cost * runs.len() as f64)
    }

    /// Every feasible decision, and what its starts cost.
    pub fn feasible(&self) -> Vec<(Entries, f64)> {
        let masks = (0..1u32 << self.size).filter(|mask| mask.count_ones() as usize == self.length);
        let decision = |mask: u32| {
            let slots = (0..self.size).filter(|slot| mask >> slot & 1 == 1);
            let entries: Entries = slots.map(|slot| (slot, 1.0)).collect();
            self.starts(&entries).map(|cost| (entries, cost))
        };
        masks.filter_map(decision).collect()
    }

    /// The least cost, by trying every length for every run.
    fn least_cost(&self, costs: &[f64]) -> f64 {
        let runs = self.max_runs.min(self.length);
        let mut best = vec![vec![vec![f64::INFINITY; runs + 1]; self.length + 1]; self.size + 1];
        best[0][0].fill(0.0);
        for end in 1..=self.size {
            best[end] = best[end - 1].clone();
            let earliest = self.breaks.iter().copied().filter(|&slot| slot < end).max();
            for start in earliest.unwrap_or(0)..(end + 1).saturating_sub(self.min_run) {
                let cost = self.start_cost + costs[start..end].iter().sum::<f64>();
                for used in end - start..=self.length {
                    for run in 1..=runs {
                        let cost = cost + best[start][used - (end - start)][run - 1];
                        best[end][used][run] = cost.min(best[end][used][run]);
                    }
                }
            }
        }
        best[self.size][self.length][runs]
    }

    fn check(&self, problem: &Schedule, costs: &[f64], least: f64) {
        let solution = problem.solve(&self.sense.costs(costs)).unwrap();
        let Some(starts) = self.starts(solution.decision.entries()) else {
            panic!("{self:?} does not allow {solution:?}");
        };
        assert_eq!(solution.decision.fixed_cost(), starts, "{self:?}");
        let error = self.sense.sign() * solution.objective - least;
        assert!(solution.proven && error.abs() < 1e-9, "{self:?}, {costs:?}: {solution:?}");
    }
}

#[test]
fn matches_brute_force_and_refuses_exactly_the_impossible() {
    let (rng, mut solved) = (&mut rng(0), 0);
    for _ in 0..3000 {
        let machine = Machine::random(rng, 13);
        let (feasible, problem) = (machine.feasible(), machine.pose());
        assert_eq!(problem.is_err(), feasible.is_empty(), "{machine:?}");
        let Ok(problem) = problem else { continue };
        let differ = feasible.iter().any(|(_, starts)| *starts != feasible[0].1);
        assert!(!differ || !problem.ignores_scale(), "{machine:?}");
        for _ in 0..4 {
            let costs = prices(rng, machine.size);
            let totals = feasible.iter().map(|(entries, starts)| dot(entries, &costs) + starts);
            machine.check(&problem, &costs, totals.fold(f64::INFINITY, f64::min));
        }
        solved += 1;
    }
    assert!((1000..2500).contains(&solved), "{solved}");
}

#[test]
fn long_days_match_a_plain_recursion() {
    let rng = &mut rng(1);
    for _ in 0..150 {
        let mut machine = Machine::random(rng, 60);
        machine.min_run *= pick(rng, &[1, 2]);
        machine.breaks.retain(|_| rng.random_bool(0.3));
        let costs = prices(rng, machine.size);
        match machine.pose() {
            Ok(problem) => machine.check(&problem, &costs, machine.least_cost(&costs)),
            Err(_) => assert_eq!(machine.least_cost(&costs), f64::INFINITY, "{machine:?}"),
        }
    }
}

#[test]
fn extreme_costs_and_start_costs_give_a_feasible_decision() {
    let (rng, mut decision) = (&mut rng(2), Decision::new());
    for _ in 0..1000 {
        let machine =
            Machine { start_cost: pick(rng, &[1e-300, 1e100]), ..Machine::random(rng, 16) };
        let Ok(problem) = machine.pose() else { continue };
        let extremes = [f64::MAX, f64::MIN, 5e-324, 0.0, 1.0, -1e16, 1e100];
        let costs: Vec<f64> = (0..machine.size).map(|_| pick(rng, &extremes)).collect();
        problem.minimize(&costs, &mut decision).unwrap();
        assert_eq!(machine.starts(decision.entries()), Some(decision.fixed_cost()), "{machine:?}");
    }
}

#[test]
fn one_huge_cost_does_not_blur_the_others() {
    let problem = Schedule::new(7, 3, Sense::Min, &ScheduleOptions::default().with_max_runs(1));
    let best = problem.unwrap().solve(&[1e30, 5.0, 4.0, 3.0, 2.0, 1.0, 9.0]).unwrap();
    assert_eq!(best.objective, 6.0);
}

#[test]
fn start_costs_keep_their_weight_in_other_units() {
    let options = ScheduleOptions::default().with_start_cost(10.0);
    let problem = Schedule::new(4, 2, Sense::Max, &options).unwrap();
    let truth = Truth::single(&[30.0, 25.0, 0.0, 32.0], problem).unwrap().in_units_of(4.0);
    assert_eq!(truth.tasks()[0].cost(), -45.0 / 4.0);
    // This forecast finds a second start worth it, and gets 62 − 20.
    assert_eq!(truth.regret(&[8.0, 5.0, 0.0, 8.0]).unwrap().total, 3.0 / 4.0);
}

#[test]
fn impossible_limits_are_named() {
    let free = ScheduleOptions::default;
    let broken = || free().with_breaks([3, 6]);
    for (length, options, named, unnamed) in [
        (9, free().with_min_run(2), "length is 9 slots, but there is room for only 8", "min_run"),
        (2, free().with_min_run(3), "less than min_run of 3 slots", "max_runs"),
        (1, free().with_max_runs(0), "max_runs is 0", "min_run"),
        (4, broken().with_max_runs(1), "with max_runs = 1 there is room for only 3", "min_run"),
        (
            7,
            broken().with_min_run(3),
            "with min_run of 3 slots there is room for only 6",
            "max_runs",
        ),
        (1, free().with_start_cost(-1.0), "start_cost is -1", "length"),
        (1, free().with_start_cost(f64::NAN), "start_cost is NaN", "length"),
        (1, free().with_breaks([8]), "before slot 8", "length"),
    ] {
        let message = Schedule::new(8, length, Sense::Min, &options).unwrap_err().to_string();
        assert!(message.contains(named) && !message.contains(unnamed), "{message}");
    }
}

#[test]
fn a_table_past_the_limit_is_refused_but_one_run_needs_none() {
    let options = ScheduleOptions::default().with_min_run(4);
    let message = Schedule::new(40_000, 9000, Sense::Min, &options).unwrap_err().to_string();
    assert!(message.contains("passes the limit"), "{message}");
    let problem = Schedule::new(40_000, 9000, Sense::Min, &options.with_max_runs(1)).unwrap();
    let costs: Vec<f64> = (0..40_000).map(|slot| f64::from(slot < 31_000)).collect();
    assert_eq!(problem.solve(&costs).unwrap().objective, 0.0);
    assert!(problem.relaxation().is_none());
}
