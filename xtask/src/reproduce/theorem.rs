//! Theorem 1 as an experiment: the noise that first breaks the order under l2 and under ATGP.
//!
//! The data is the appendix's. All feature vectors but one lie in a subspace, and in that one
//! sample the two items on either side of the top-k boundary are nearly tied. The order that
//! matters is the top-k set. Noise grows along one direction until the linear model that is fitted
//! to the noisy costs chooses wrongly in some sample.

use atgp_loss::Atgp;
use atgp_loss::rows::Dense;
use pto_losses::{Example, Loss};
use pto_solvers::{Problem, Sense, TopK, Truth};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Outcome;
use crate::experiment::markdown;

const SAMPLES: usize = 12;
const FEATURES: usize = 4;
const ITEMS: usize = 4;
const K: usize = 2;
/// The special sample's boundary gap. Every other sample's is at least twice that.
const GAP: f64 = 0.1;
const GAMMA: f64 = 3.0;
const DESCENT_STEPS: usize = 1500;

/// A row per sample.
type Costs = Vec<[f64; ITEMS]>;

struct Data {
    /// An orthonormal basis of the features' column space. Both fits lie in that space, so fitting
    /// on the basis gives the same predictions. The special sample is the first.
    basis: Vec<Vec<f64>>,
    clean: Costs,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn normals<const N: usize>(random: &mut Xoshiro256PlusPlus) -> [f64; N] {
    std::array::from_fn(|_| random.sample(StandardNormal))
}

impl Data {
    fn new(random: &mut Xoshiro256PlusPlus) -> Self {
        // Only the special sample has the last feature, which therefore sets its costs alone.
        let mut model: [[f64; FEATURES]; ITEMS] = std::array::from_fn(|_| normals(random));
        let special =
            [GAP / 2.0, -GAP / 2.0, 1.0 + random.random::<f64>(), -1.0 - random.random::<f64>()];
        model.iter_mut().zip(special).for_each(|(weights, cost)| weights[FEATURES - 1] = cost);
        let costs = |x: &[f64; FEATURES]| model.map(|weights| dot(&weights, x));
        let mut rows = vec![std::array::from_fn(|feature| f64::from(feature == FEATURES - 1))];
        while rows.len() < SAMPLES {
            let mut x = normals(random);
            x[FEATURES - 1] = 0.0;
            let mut sorted = costs(&x);
            sorted.sort_by(f64::total_cmp);
            if sorted[K] - sorted[K - 1] > 2.0 * GAP {
                rows.push(x);
            }
        }
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for feature in 0..FEATURES {
            let mut column: Vec<f64> = rows.iter().map(|x| x[feature]).collect();
            for earlier in &basis {
                let overlap = dot(earlier, &column);
                column
                    .iter_mut()
                    .zip(earlier)
                    .for_each(|(entry, earlier)| *entry -= overlap * earlier);
            }
            let length = dot(&column, &column).sqrt();
            basis.push(column.iter().map(|entry| entry / length).collect());
        }
        Self { basis, clean: rows.iter().map(costs).collect() }
    }

    /// The exact least-squares fit, `P_X C` (equation 10).
    fn project(&self, costs: &Costs) -> Costs {
        let mut fitted = vec![[0.0; ITEMS]; SAMPLES];
        for (column, item) in
            self.basis.iter().flat_map(|column| (0..ITEMS).map(move |item| (column, item)))
        {
            let weight: f64 = column.iter().zip(costs).map(|(entry, row)| entry * row[item]).sum();
            fitted.iter_mut().zip(column).for_each(|(row, entry)| row[item] += weight * entry);
        }
        fitted
    }

    /// Gradient descent from zero on ATGP with every pair as a row, within the linear models.
    fn fit_atgp(&self, costs: &Costs) -> Outcome<Costs> {
        let pair =
            |(i, j)| (0..ITEMS).map(|item| f64::from(item == i) - f64::from(item == j)).collect();
        let pairs = (0..ITEMS).flat_map(|i| (0..i).map(move |j| (i, j))).map(pair).collect();
        let mut loss = Atgp::new(Dense::new(pairs), GAMMA);
        let truth = |row: &[f64; ITEMS]| Truth::single(row, TopK::new(ITEMS, K, Sense::Min)?);
        let truths: Vec<Truth> = costs.iter().map(truth).collect::<Result<_, _>>()?;
        let (mut fitted, mut slopes) = (vec![[0.0; ITEMS]; SAMPLES], vec![[0.0; ITEMS]; SAMPLES]);
        for _ in 0..DESCENT_STEPS {
            for ((truth, row), slopes) in truths.iter().zip(&fitted).zip(&mut slopes) {
                loss.evaluate(Example::new(truth), row, slopes)?;
            }
            let step = self.project(&slopes);
            fitted
                .as_flattened_mut()
                .iter_mut()
                .zip(step.as_flattened())
                .for_each(|(cost, slope)| *cost -= 0.02 * slope);
        }
        Ok(fitted)
    }

    /// The least `‖E‖²` along `direction` at which `fit` chooses wrongly, to within 2%, in
    /// multiples of `Δ = GAP² / 2`, the least noise that changes the true order.
    fn breaking_noise(
        &self,
        direction: &Costs,
        fit: impl Fn(&Costs) -> Outcome<Costs>,
    ) -> Outcome<f64> {
        let problem = TopK::new(ITEMS, K, Sense::Min)?;
        let square = dot(direction.as_flattened(), direction.as_flattened());
        let breaks = |level: f64| -> Outcome<bool> {
            let (mut noisy, size) = (self.clean.clone(), (level * GAP * GAP / 2.0 / square).sqrt());
            noisy
                .as_flattened_mut()
                .iter_mut()
                .zip(direction.as_flattened())
                .for_each(|(cost, noise)| *cost += size * noise);
            for (fitted, clean) in fit(&noisy)?.iter().zip(&self.clean) {
                if problem.solve(fitted)?.decision != problem.solve(clean)?.decision {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        if breaks(0.0)? {
            return Ok(0.0);
        }
        let mut high = 0.3;
        while high < 1e9 && !breaks(high)? {
            high *= 2.0;
        }
        let mut low = high / 2.0;
        while high > 1.02 * low {
            let middle = (low * high).sqrt();
            *(if breaks(middle)? { &mut high } else { &mut low }) = middle;
        }
        Ok(high)
    }

    /// `[l2, ATGP]` along the proof's worst direction, then along a random one.
    fn robustness(&self, random: &mut Xoshiro256PlusPlus) -> Outcome<[[f64; 2]; 2]> {
        let mut worst = vec![[0.0; ITEMS]; SAMPLES];
        (worst[0][0], worst[0][1]) = (-1.0, 1.0);
        let both = |direction: &Costs| -> Outcome<[f64; 2]> {
            Ok([
                self.breaking_noise(direction, |costs| Ok(self.project(costs)))?,
                self.breaking_noise(direction, |costs| self.fit_atgp(costs))?,
            ])
        };
        Ok([both(&worst)?, both(&(0..SAMPLES).map(|_| normals(random)).collect())?])
    }
}

pub(super) fn measure(data_sets: u64) -> Outcome<String> {
    let run = |seed| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Data::new(&mut random).robustness(&mut random)
    };
    let runs: Vec<_> = (0..data_sets).map(run).collect::<Outcome<_>>()?;
    let mut rows = vec![
        ["Noise", "l2, median", "ATGP, median", "ATGP ahead", "Level", "l2 ahead"]
            .map(String::from)
            .to_vec(),
    ];
    for (kind, name) in
        ["The proof's worst direction", "A random direction"].into_iter().enumerate()
    {
        let median = |loss: usize| {
            let mut levels: Vec<f64> = runs.iter().map(|run| run[kind][loss]).collect();
            levels.sort_by(f64::total_cmp);
            format!("{:.2}", levels[levels.len() / 2])
        };
        let ahead = |loss: usize| {
            runs.iter().filter(|run| run[kind][loss] > 1.03 * run[kind][1 - loss]).count()
        };
        let counts = [ahead(1), runs.len() - ahead(0) - ahead(1), ahead(0)];
        rows.push(
            [name.into(), median(0), median(1)]
                .into_iter()
                .chain(counts.map(|count| count.to_string()))
                .collect(),
        );
    }
    Ok(markdown(&rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worst_noise_breaks_both_losses_at_the_level_that_the_lemmas_give() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let [worst, _] = Data::new(&mut random).robustness(&mut random).unwrap();
        assert!(worst.iter().all(|level| (1.0..1.03).contains(level)), "{worst:?}");
    }
}
