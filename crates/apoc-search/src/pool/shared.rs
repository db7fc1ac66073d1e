//! The decisions that tasks with the same constraints lend each other.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use pto_solvers::Decision;

/// The most that are kept for one problem.
const MOST: usize = 512;
/// As many as are priced together, in registers.
const BLOCK: usize = 32;

/// A decision, and the task whose true costs led to it, if any did.
pub(super) type Sighting<'a> = (&'a Decision, Option<usize>);

/// One problem's most often seen decisions, laid out so that all are priced in one vector loop.
#[derive(Debug, Default)]
pub(super) struct Shared {
    /// Each with the one task that it may not serve, if only that task's true costs led to it.
    decisions: Vec<(Decision, Option<usize>)>,
    /// The items that any of them takes.
    items: Vec<usize>,
    /// For each block of decisions, their fixed costs and then their amounts of each of `items`.
    blocks: Vec<[f32; BLOCK]>,
}

impl Shared {
    pub(super) fn new(sightings: &[Sighting]) -> Self {
        let (mut places, mut seen) = (HashMap::new(), Vec::<(Sighting, usize)>::new());
        for &(decision, owner) in sightings {
            // As `f32`s, so that two answers of a simplex solver that differ by rounding are one.
            let bits = |&(item, amount): &(usize, f64)| (item, (amount as f32).to_bits());
            let key: Vec<_> = decision.entries().iter().map(bits).collect();
            let place = *places.entry(key).or_insert(seen.len());
            match seen.get_mut(place) {
                Some(((_, first), count)) => {
                    (*first, *count) = (first.filter(|_| *first == owner), *count + 1);
                }
                None => seen.push(((decision, owner), 1)),
            }
        }
        // Ties are spread over the tasks, by the golden ratio.
        let spread = |place: usize| (place as u32).wrapping_mul(0x9E37_79B9);
        let mut order: Vec<usize> = (0..seen.len()).collect();
        order.sort_by_key(|&place| (Reverse(seen[place].1), spread(place)));
        order.truncate(MOST);
        let kept = || order.iter().map(|&place| seen[place].0);
        let entries = kept().flat_map(|(decision, _)| decision.entries());
        let items = Vec::from_iter(entries.map(|entry| entry.0).collect::<BTreeSet<_>>());
        let rows = 1 + items.len();
        let mut blocks = vec![[0.0; BLOCK]; order.len().div_ceil(BLOCK) * rows];
        for (position, (decision, _)) in kept().enumerate() {
            let (block, lane) = (&mut blocks[position / BLOCK * rows..], position % BLOCK);
            block[0][lane] = decision.fixed_cost() as f32;
            for &(item, amount) in decision.entries() {
                block[1 + items.partition_point(|&other| other < item)][lane] = amount as f32;
            }
        }
        let decisions = kept().map(|(decision, owner)| (decision.clone(), owner)).collect();
        Self { decisions, items, blocks }
    }

    /// Whether it has any decision for `task`.
    pub(super) fn serves(&self, task: usize) -> bool {
        self.decisions.iter().any(|(_, owner)| *owner != Some(task))
    }

    /// The best of those for `task` under `costs`, to within the rounding of an `f32`.
    pub(super) fn best(&self, costs: &[f64], task: usize) -> Option<&Decision> {
        let cost = |&item: &usize| costs.get(item).map_or(0.0, |&cost| cost as f32);
        let costs: Vec<f32> = self.items.iter().map(cost).collect();
        let (mut best, mut least) = (None, f32::INFINITY);
        let blocks = self.blocks.chunks(1 + costs.len());
        for (block, decisions) in blocks.zip(self.decisions.chunks(BLOCK)) {
            let totals = price(block, &costs);
            if best.is_some() && !totals.iter().fold(false, |any, &total| any | (total < least)) {
                continue;
            }
            for (&total, (decision, owner)) in totals.iter().zip(decisions) {
                if (total < least || best.is_none()) && *owner != Some(task) {
                    (best, least) = (Some(decision), total);
                }
            }
        }
        best
    }
}

/// Each of a block's decisions' objective.
#[inline(never)]
fn price(block: &[[f32; BLOCK]], costs: &[f32]) -> [f32; BLOCK] {
    let mut totals = block[0];
    for (amounts, cost) in block[1..].iter().zip(costs) {
        for lane in 0..BLOCK {
            totals[lane] += cost * amounts[lane];
        }
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taking(item: usize, fixed_cost: f64) -> Decision {
        let mut decision = Decision::new();
        decision.push(item, 2.0);
        decision.set_fixed_cost(fixed_cost);
        decision
    }

    #[test]
    fn a_task_never_gets_a_decision_that_only_its_own_truth_led_to() {
        let [a, b, c] = [taking(0, 0.0), taking(1, 0.0), taking(2, 3.0)];
        let shared = Shared::new(&[(&a, Some(0)), (&b, Some(0)), (&b, Some(1)), (&c, None)]);
        assert_eq!([0, 1].map(|task| shared.best(&[1.0, 2.0, 1.0], task)), [Some(&b), Some(&a)]);
        assert_eq!(shared.best(&[1.0, 2.0, -1.0], 1), Some(&c));
        assert!(shared.serves(0) && !Shared::new(&[(&a, Some(0))]).serves(0));
    }

    #[test]
    fn the_most_often_seen_are_kept() {
        let all: Vec<Decision> = (0..2 * MOST).map(|item| taking(item, 0.0)).collect();
        let sightings: Vec<_> =
            all.iter().chain(all.iter().step_by(4)).map(|decision| (decision, None)).collect();
        let shared = Shared::new(&sightings);
        let kept = |wanted| shared.decisions.iter().any(|(decision, _)| decision == wanted);
        assert!(shared.decisions.len() == MOST && all.iter().step_by(4).all(kept));
    }
}
