//! A limit on the energy sold, by Lagrangian relaxation.
//!
//! With a toll on each unit sold in place of the limit, the least cost is concave and piecewise
//! linear in the toll. The search keeps one plan that sells too much and one that does not, and
//! tries the toll at which they cost the same. Once no plan is better there, the blend of the two
//! that meets the limit exactly is optimal.

use std::mem::swap;

use super::sweep::{Sweep, Trade, sold};
use super::{Battery, ROUNDING};

/// Each round finds a new linear piece, and about ten are enough.
const MAX_ROUNDS: usize = 200;

#[derive(Default)]
pub(super) struct Scratch {
    under: Vec<Trade>,
    trial: Vec<Trade>,
}

impl Scratch {
    /// Turns `trades`, which are the best without a limit, into the best that sell at most `most`.
    /// Returns whether they are proven so.
    pub(super) fn limit(
        &mut self,
        storage: &Battery,
        most: f64,
        sweep: &mut Sweep,
        trades: &mut Vec<Trade>,
    ) -> bool {
        let (Self { under, trial }, over) = (self, trades);
        if sold(over) <= most * (1.0 + ROUNDING) {
            return true;
        }
        sweep.solve(storage, f64::INFINITY, under);
        let line = |sweep: &Sweep, trades: &[Trade]| (sweep.cost(trades).0, sold(trades));
        let (mut high, mut low, mut proven) = (line(sweep, over), line(sweep, under), false);
        for _ in 0..MAX_ROUNDS {
            let toll = ((low.0 - high.0) / (high.1 - low.1)).max(0.0);
            sweep.solve(storage, toll, trial);
            let ((cost, size), sold) = (sweep.cost(trial), sold(trial));
            let gain = (low.0 - cost) + toll * (low.1 - sold);
            proven = gain <= ROUNDING * size || !(low.1..=high.1).contains(&sold);
            if proven {
                break;
            } else if sold > most {
                high = (cost, sold);
                swap(over, trial);
            } else {
                low = (cost, sold);
                swap(under, trial);
            }
        }
        let share = (most - low.1) / (high.1 - low.1);
        for (over, under) in over.iter_mut().zip(under) {
            over.bought = under.bought + share * (over.bought - under.bought);
            over.sold = under.sold + share * (over.sold - under.sold);
        }
        proven
    }
}
