use pto_solvers::{Problem, Relaxation};

use crate::softmax::exp;
use crate::{Error, Example, Kind, Loss, Result};

pub(crate) const KIND: Kind =
    Kind::new("neural-sort", |tau, _| Box::new(NeuralSort { tau, ..Default::default() }))
        .with_parameter("tau", 1.0, &[0.1, 1.0, 5.0, 25.0])
        .only_where(|problem| count(problem).map(drop))
        .with_solves(15.0);

/// How many items `problem` chooses.
fn count(problem: &dyn Problem) -> Result<usize> {
    match problem.relaxation() {
        Some(Relaxation::Cardinality { k }) => Ok(k),
        _ => Err(Error::NotApplicable(
            "`neural-sort` relaxes a sort, and only top-k problems are solved by sorting; \
             use a loss that calls the solver, such as `spo-plus`"
                .into(),
        )),
    }
}

/// The regret of a soft top-k: `z` is the sum of the first `k` rows of NeuralSort's relaxed
/// permutation matrix (Grover et al. 2019).
///
/// For scores `s = −ĉ`, row `i` from 1 is `softmax_j(((n + 1 − 2i) s_j − Σ_l |s_j − s_l|) / τ)`.
#[derive(Default)]
struct NeuralSort {
    tau: f64,
    order: Vec<usize>,
    /// `Σ_l sign(ĉ_j − ĉ_l)`.
    ranks: Vec<f64>,
    /// `Σ_l |ĉ_j − ĉ_l|`.
    distances: Vec<f64>,
    /// The derivative in item `j`'s logits, summed over the rows.
    pulls: Vec<f64>,
    row: Vec<f64>,
}

/// Sets `sums[j] = Σ_l sign(keys[j] − keys[l]) term(l)` in linear time; `order` sorts the keys.
fn signed_sums(order: &[usize], keys: &[f64], term: impl Fn(usize) -> f64, sums: &mut Vec<f64>) {
    sums.resize(keys.len(), 0.0);
    let mut balance = -(0..keys.len()).map(&term).sum::<f64>();
    for tied in order.chunk_by(|&left, &right| keys[left] == keys[right]) {
        let of_tied: f64 = tied.iter().map(|&item| term(item)).sum();
        tied.iter().for_each(|&item| sums[item] = balance + of_tied);
        balance += 2.0 * of_tied;
    }
}

impl Loss for NeuralSort {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let Self { tau, order, ranks, distances, pulls, row } = self;
        let (costs, tasks, size) = (example.truth.costs(), example.truth.tasks(), predicted.len());
        let share = 1.0 / tasks.len() as f64;
        order.clear();
        order.extend(0..size);
        order.sort_unstable_by(|&left, &right| predicted[left].total_cmp(&predicted[right]));
        signed_sums(order, predicted, |_| 1.0, ranks);
        signed_sums(order, predicted, |item| predicted[item], distances);
        for item in 0..size {
            distances[item] = predicted[item] * ranks[item] - distances[item];
        }
        pulls.clear();
        pulls.resize(size, 0.0);

        let mut sum = 0.0;
        for task in tasks {
            for place in 0..count(task.problem())? {
                let factor = (2 * place + 1) as f64 - size as f64;
                let logit = |(guess, distance)| (factor * guess - distance) / *tau;
                row.clear();
                row.extend(predicted.iter().zip(distances.iter()).map(logit));
                let top = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
                row.iter_mut().for_each(|entry| *entry = exp(*entry - top));
                let mass: f64 = row.iter().sum();
                let mean = row.iter().zip(costs).map(|(p, cost)| p * cost).sum::<f64>() / mass;
                let scale = share / (mass * *tau);
                for item in 0..size {
                    let pull = scale * row[item] * (costs[item] - mean);
                    gradient[item] += factor * pull;
                    pulls[item] += pull;
                }
                sum += mean;
            }
            sum -= task.cost();
        }

        // Through the distances: −Σ_l (pull_j + pull_l) sign(ĉ_j − ĉ_l).
        signed_sums(order, predicted, |item| pulls[item], row);
        for item in 0..size {
            gradient[item] -= pulls[item] * ranks[item] + row[item];
        }
        Ok(share * sum)
    }
}
