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
    static KEYS: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) };
}

/// An integer that sorts as the finite `cost` does, with both zeros equal.
fn key(cost: f64) -> i64 {
    let bits = (cost + 0.0).to_bits() as i64;
    bits ^ (((bits >> 63) as u64) >> 1) as i64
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
        let (threshold, mut ties) = KEYS.with_borrow_mut(|keys| {
            keys.clear();
            keys.extend(costs.iter().map(|&cost| key(cost)));
            let (cheaper, &mut threshold, _) = keys.select_nth_unstable(last);
            (threshold, 1 + cheaper.iter().filter(|&&key| key == threshold).count())
        });
        for (item, &cost) in costs.iter().enumerate() {
            let tied = key(cost) == threshold && ties > 0;
            ties -= usize::from(tied);
            if key(cost) < threshold || tied {
                decision.push(item, 1.0);
            }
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
