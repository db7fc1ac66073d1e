/// A nudge is at most this share of the costs' spread: about ten roundings of a network's output.
const NUDGE: f64 = 1e-6;

/// Settles ties between one instance's predictions by lot.
///
/// A solver gives a tie to the earlier item. Where a table happens to list good items first, a
/// constant prediction would then have no regret. The lot follows from the instance's id, so that
/// deciding and scoring draw the same one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TieBreak(u64);

impl TieBreak {
    pub(crate) fn new(id: &str) -> Self {
        Self(hash(id))
    }

    /// Nudges apart the `costs` that equal another, and leaves the rest as they are.
    pub fn apply(self, costs: &mut [f64]) {
        let mut sorted = costs.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let tied: Vec<f64> =
            sorted.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
        let Some(&any) = tied.first() else { return };
        let spread = sorted[sorted.len() - 1] - sorted[0];
        let scale = [spread, any.abs()].into_iter().find(|&scale| scale > 0.0).unwrap_or(1.0);
        for (item, cost) in (0..).zip(costs) {
            if tied.get(tied.partition_point(|other| other < cost)) == Some(cost) {
                let lot = mix(self.0 ^ mix(item)) as f64 / u64::MAX as f64 - 0.5;
                // The second term keeps the nudge above the cost's own rounding.
                *cost += lot * (NUDGE * scale + 1e-12 * cost.abs());
            }
        }
    }
}

pub(crate) fn hash(text: &str) -> u64 {
    text.bytes().fold(0, |state, byte| mix(state ^ u64::from(byte)))
}

/// SplitMix64's step. Saved models' decisions depend on it, so it is not a library's hash.
fn mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}
