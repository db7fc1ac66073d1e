//! The cost of each run of the least length.

use super::RunLimits;

#[derive(Default)]
pub(super) struct Windows {
    sums: Vec<f64>,
}

impl Windows {
    /// For each slot, the cost of the `min_run` slots that end with it; infinite across a break.
    ///
    /// The slots are cut into blocks of that length, so a window is the head of one block and the
    /// tail of the one before. Unlike a running sum this never subtracts, so one huge cost spoils
    /// only the windows that hold it.
    pub(super) fn sums(&mut self, costs: &[f64], limits: &RunLimits) -> &[f64] {
        let (sums, width) = (&mut self.sums, limits.min_run);
        sums.resize(costs.len(), 0.0);
        let mut before: &[f64] = &[];
        for (sums, block) in sums.chunks_mut(width).zip(costs.chunks(width)) {
            let (mut head, mut tail) = (0.0, 0.0);
            for (sum, cost) in sums.iter_mut().zip(block) {
                head += cost;
                *sum = head;
            }
            for (at, cost) in before.iter().skip(1).enumerate().rev() {
                tail += cost;
                if let Some(sum) = sums.get_mut(at) {
                    *sum += tail;
                }
            }
            before = block;
        }
        for (sum, &reach) in sums.iter_mut().zip(&limits.reach) {
            *sum = if reach < width { f64::INFINITY } else { *sum };
        }
        sums
    }
}

/// The position of the first of the least `sums`.
pub(super) fn cheapest(sums: &[f64]) -> usize {
    let cheaper = |best: (usize, f64), (at, &sum)| if sum < best.1 { (at, sum) } else { best };
    sums.iter().enumerate().fold((0, f64::INFINITY), cheaper).0
}
