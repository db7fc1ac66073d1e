use pto_solvers::Sense;
use pto_train::Backend;

use crate::data::{Prepared, scenarios};
use crate::{NETWORKS, distance, smooth_loss};

/// The weights are 32-bit, so a smaller step would drown in rounding.
const STEP: f32 = 5e-4;

#[test]
fn the_fused_gradient_matches_finite_differences() {
    for (shape, hidden) in NETWORKS {
        let data = Prepared::new(&scenarios(shape, 6, 16, Sense::Min), hidden);
        let mut network = data.network();
        let start = network.weights().unwrap().to_vec();
        let mut at = |weight: usize, step: f32| {
            let mut moved = start.clone();
            moved[weight] += step;
            network.set_weights(&moved).unwrap();
            network.gradient(&data.samples, &[0, 1, 2, 3, 4, 5], &mut *smooth_loss()).unwrap()
        };
        let chosen: Vec<usize> = (0..start.len()).step_by(start.len().div_ceil(150)).collect();
        let gradient = at(0, 0.0).1;
        let slope =
            |&weight: &usize| (at(weight, STEP).0 - at(weight, -STEP).0) as f32 / (2.0 * STEP);
        let expected: Vec<f32> = chosen.iter().map(slope).collect();
        let found: Vec<f32> = chosen.iter().map(|&weight| gradient[weight]).collect();
        // A few ReLUs switch within the step.
        assert!(distance(&found, &expected) < 0.03, "{shape:?} {hidden:?}");
    }
}
