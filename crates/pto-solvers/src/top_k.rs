use std::cell::RefCell;

use crate::error::check_values;
use crate::{Decision, Error, Problem, Relaxation, Result, Sense};

/// Choose exactly `k` of the items. Among equal values, the earlier item wins.
#[derive(Debug, Clone)]
pub struct TopK {
    size: usize,
    k: usize,
    sense: Sense,
}

impl TopK {
    /// Chooses the `k` smallest ([`Sense::Min`]) or largest ([`Sense::Max`]) of `size` values.
    pub fn new(size: usize, k: usize, sense: Sense) -> Result<Self> {
        if k > size {
            return Err(Error::Invalid(format!(
                "k is {k} but there are only {size} items; lower k to at most {size}"
            )));
        }
        Ok(Self { size, k, sense })
    }
}

thread_local! {
    static SCRATCH: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
}

/// The cost that would be at position `rank` if the finite `costs` were sorted.
///
/// This is quickselect with no branch per item, which at a few dozen items is about twice as fast
/// as the standard library's.
fn select(costs: &[f64], mut rank: usize, scratch: &mut Vec<f64>) -> f64 {
    scratch.resize(2 * costs.len(), 0.0);
    let (mut live, mut spare) = scratch.split_at_mut(costs.len());
    live.copy_from_slice(costs);
    // Bad pivots could make it quadratic; the standard library then finishes in linear time.
    for _ in 0..12 {
        let size = live.len();
        let (a, b, c) = (live[0], live[size / 2], live[size - 1]);
        let pivot = a.min(b).max(a.max(b).min(c));
        let (mut below, mut above) = (0, 0);
        for at in 0..size {
            let cost = live[at];
            (live[below], spare[above]) = (cost, cost);
            below += usize::from(cost < pivot);
            above += usize::from(cost > pivot);
        }
        if rank < below {
            live = &mut live[..below];
        } else if rank < size - above {
            return pivot;
        } else {
            rank -= size - above;
            (live, spare) = (&mut spare[..above], live);
        }
    }
    *live.select_nth_unstable_by(rank, f64::total_cmp).1
}

impl Problem for TopK {
    fn size(&self) -> usize {
        self.size
    }

    fn sense(&self) -> Sense {
        self.sense
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        check_values(costs, self.size)?;
        decision.clear();
        let Some(last) = self.k.checked_sub(1) else { return Ok(true) };
        let threshold = SCRATCH.with_borrow_mut(|scratch| select(costs, last, scratch));
        decision.select(self.size, |item| (costs[item] <= threshold, 1.0));
        if decision.entries().len() > self.k {
            let mut ties = self.k - costs.iter().filter(|&&cost| cost < threshold).count();
            decision.select(self.size, |item| {
                let tied = costs[item] == threshold && ties > 0;
                ties -= usize::from(tied);
                (costs[item] < threshold || tied, 1.0)
            });
        }
        Ok(true)
    }

    fn ignores_offset(&self) -> bool {
        true
    }

    fn effort(&self) -> f64 {
        20.0 + 6.0 * self.size as f64
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        Some(Relaxation::Cardinality { k: self.k })
    }
}
