//! A pool as trials see it.

use std::collections::HashMap;
use std::sync::Arc;

use pto_solvers::{Decision, Task, Truth};
use pto_train::Sample;

use super::probe::Probed;
use super::shared::{Shared, Sighting};
use super::solver::PoolSolver;

/// Each sample's truth, with solvers that choose from the pool.
#[derive(Debug)]
pub(crate) struct View {
    /// For learning from: with all its decisions, and the true optimum.
    pub(crate) train: Vec<Truth>,
    /// For holding out: without those that its true costs led to, which would flatter a predictor.
    pub(crate) held_out: Vec<Truth>,
}

impl View {
    /// From what each of `rounds` found for each task of `samples`, one sample after another.
    pub(super) fn new(samples: &[Sample], rounds: &[Vec<Arc<Probed>>]) -> Self {
        let tasks: Vec<&Task> = samples.iter().flat_map(|sample| sample.truth.tasks()).collect();
        let shared = shared(&tasks, rounds);
        let truths = |learns: bool| {
            let mut position = 0;
            let mut solver = |problem| {
                let task = tasks[position];
                let found = rounds.iter().map(|round| &round[position]);
                let blind = found.clone().flat_map(|probed| &probed.blind);
                let informed = found.flat_map(|probed| &probed.informed).chain([task.optimum()]);
                let mut own = distinct(blind.chain(informed.filter(|_| learns)));
                let shared = shared[&task.identity()].clone();
                if own.is_empty() && !shared.serves(position) {
                    own.push(task.optimum().clone());
                }
                position += 1;
                Arc::new(PoolSolver { problem, own, shared, task: position - 1 }) as _
            };
            samples.iter().map(|sample| sample.truth.with_solvers(&mut solver)).collect()
        };
        Self { train: truths(true), held_out: truths(false) }
    }
}

/// By problem. One that has a single task has nothing to share.
fn shared(tasks: &[&Task], rounds: &[Vec<Arc<Probed>>]) -> HashMap<usize, Arc<Shared>> {
    let mut by_problem: HashMap<usize, Vec<usize>> = HashMap::new();
    for (position, task) in tasks.iter().enumerate() {
        by_problem.entry(task.identity()).or_default().push(position);
    }
    let share = |(identity, positions): (usize, Vec<usize>)| {
        let mut sightings: Vec<Sighting> = Vec::new();
        for &position in positions.iter().filter(|_| positions.len() > 1) {
            sightings.push((tasks[position].optimum(), Some(position)));
            for Probed { blind, informed, .. } in rounds.iter().map(|round| &*round[position]) {
                sightings.extend(blind.iter().map(|decision| (decision, None)));
                sightings.extend(informed.iter().map(|decision| (decision, Some(position))));
            }
        }
        (identity, Arc::new(Shared::new(&sightings)))
    };
    by_problem.into_iter().map(share).collect()
}

fn distinct<'a>(decisions: impl Iterator<Item = &'a Decision>) -> Vec<Decision> {
    let mut kept = Vec::new();
    for decision in decisions {
        if !kept.contains(decision) {
            kept.push(decision.clone());
        }
    }
    kept
}
