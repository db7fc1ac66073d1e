//! Weights in the units that the solvers work in.

use super::Item;

/// The share by which a load may exceed the capacity, to forgive the rounding of its sum.
const OVERLOAD: f64 = 1e-12;
/// A weight below this share of the capacity vanishes in [`OVERLOAD`], and dividing by it could
/// overflow.
const WEIGHTLESS: f64 = 1e-30;

/// The items that fit, and the capacity.
#[derive(Debug, Clone)]
pub(super) struct Scaled {
    /// The items that use capacity, heaviest first, with no profit yet.
    pub items: Vec<Item>,
    /// The items that use none.
    pub weightless: Vec<usize>,
    pub capacity: f64,
}

impl Scaled {
    pub fn new(weights: &[f64], capacity: f64) -> Self {
        let (mut items, mut weightless) = (Vec::new(), Vec::new());
        for (index, &weight) in weights.iter().enumerate() {
            if weight <= WEIGHTLESS * capacity {
                weightless.push(index);
            } else if weight / capacity <= 1.0 + OVERLOAD {
                items.push(Item { index, weight, profit: 0.0 });
            }
        }
        let capacity = count_in_steps(&mut items, capacity).unwrap_or_else(|| {
            items.iter_mut().for_each(|item| item.weight /= capacity);
            1.0 + OVERLOAD
        });
        items.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        Self { items, weightless, capacity }
    }
}

/// If the weights are all multiples of one decimal step, such as a cent, restates them as counts
/// of it and returns the whole number of steps in the capacity.
///
/// Sums are then exact, so equal loads merge, and no bound counts on a fraction of a step that
/// nothing could fill.
fn count_in_steps(items: &mut [Item], capacity: f64) -> Option<f64> {
    let is_whole = |x: f64| (x - x.round()).abs() <= 4.0 * f64::EPSILON * x;
    let factor = std::iter::successors(Some(1.0), |factor| Some(factor * 10.0))
        .take(16)
        .take_while(|factor| capacity * factor < 1.0 / OVERLOAD)
        .find(|factor| items.iter().all(|item| is_whole(item.weight * factor)))?;
    let whole = |item: &Item| (item.weight * factor).round();
    let step = items.iter().fold(0, |step, item| gcd(step, whole(item) as u64)).max(1) as f64;
    for item in items {
        item.weight = whole(item) / step;
    }
    Some((capacity * factor * (1.0 + OVERLOAD) / step).floor())
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
