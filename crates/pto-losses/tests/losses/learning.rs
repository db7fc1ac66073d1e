use pto_losses::{Example, Loss};
use pto_solvers::{Sense, Truth};

use crate::support::*;

const FEATURES: usize = 3;
const EXAMPLES: usize = 24;

/// An example's features, the last of which is the constant 1, and what came true.
type Sample = (Vec<f64>, Truth);

fn predict(weights: &[f64], features: &[f64]) -> Vec<f64> {
    weights.chunks(FEATURES).map(|row| dot(row, features)).collect()
}

/// Costs that are a linear function of the features, so that zero regret is within reach.
fn samples(rng: &mut Rng, problems: &Problems, offset: f64) -> Vec<Sample> {
    let weights = normals(rng, problems[0].size() * FEATURES);
    let sample = |_| {
        let mut features: Vec<f64> = normals(rng, FEATURES).iter().map(|x| x.tanh()).collect();
        features[FEATURES - 1] = 1.0;
        let costs: Vec<f64> =
            predict(&weights, &features).iter().map(|cost| 0.7 * cost + offset).collect();
        (features, Truth::new(&problems[0].sense().costs(&costs), problems.clone()).unwrap())
    };
    (0..EXAMPLES).map(sample).collect()
}

fn regret(weights: &[f64], samples: &[Sample]) -> f64 {
    samples.iter().map(|(x, truth)| truth.regret(&predict(weights, x)).unwrap().total).sum()
}

/// One step of gradient descent, of a fixed length since the losses differ in scale.
fn descend(loss: &mut dyn Loss, weights: &mut [f64], samples: &[Sample], length: f64) {
    let mut step = vec![0.0; weights.len()];
    for (id, (features, truth)) in samples.iter().enumerate() {
        let example = Example::new(truth).with_id(id);
        let (_, slopes) = loss.evaluate_values(example, &predict(weights, features)).unwrap();
        for (position, step) in step.iter_mut().enumerate() {
            *step += slopes[position / FEATURES] * features[position % FEATURES];
        }
    }
    let norm = dot(&step, &step).sqrt().max(1e-12);
    weights.iter_mut().zip(step).for_each(|(weight, step)| *weight -= length * step / norm);
}

#[test]
fn every_loss_learns_in_both_senses() {
    let mut rng = rng(1);
    let mut failures = Vec::new();
    for (name, problems) in families() {
        // True costs on a cyclic graph must stay positive.
        let offset = if name == "graph" { 4.0 } else { 0.0 };
        for problems in [flipped(&problems), problems] {
            let sense: Sense = problems[0].sense();
            let samples = samples(&mut rng, &problems, offset);
            let mut start = normals(&mut rng, problems[0].size() * FEATURES);
            // QPTL has no gradient once its decision saturates, so start small, as networks do.
            start.iter_mut().for_each(|weight| *weight *= 0.2);
            for row in start.chunks_mut(FEATURES) {
                row[FEATURES - 1] += sense.sign() * offset;
            }
            let before = regret(&start, &samples);
            assert!(before > 1.0, "{name} leaves nothing to learn");
            // Outputs on a logarithmic scale are not costs until a model undoes it.
            for kind in kinds_for(&problems).filter(|kind| kind.name() != "poisson") {
                let learns = |parameter| {
                    let (mut loss, mut weights) = (build(kind, parameter), start.clone());
                    (0..100).any(|_| {
                        descend(&mut *loss, &mut weights, &samples, 0.3);
                        regret(&weights, &samples) < 0.2 * before
                    })
                };
                if !(learns(None) || parameters(kind).into_iter().any(learns)) {
                    failures.push((kind.name(), name, sense));
                }
            }
        }
    }
    assert!(failures.is_empty(), "regret did not fall by 80%: {failures:?}");
}
