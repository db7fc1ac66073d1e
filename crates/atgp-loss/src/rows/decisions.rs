use std::collections::HashMap;

use pto_losses::{Example, Output, Result};
use pto_solvers::{Decision, Task};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Comparisons, Rows};

/// Solutions remembered per task. A new one replaces one at random.
const CACHE_SIZE: usize = 16;

/// Rows along the difference of two decisions: the very comparison that the solver makes.
///
/// Each draw solves the prediction plus Gaussian noise. Its row is the unit vector along
/// `z′ − z*`, where `z′` is that solution and `z*` is the true optimum.
#[derive(Debug, Clone)]
pub struct Decisions {
    draws: usize,
    sigma: f64,
    solve_share: f64,
    random: Xoshiro256PlusPlus,
    cache: HashMap<(usize, usize), Vec<Decision>>,
    noisy: Vec<f64>,
    /// This call's solutions, draw by draw and then task by task, with the optima last.
    solutions: Vec<Decision>,
    /// All zeros between uses.
    dense: Vec<f64>,
    /// Each row's `(plus, minus, 1 / length)`, as positions in `solutions`.
    rows: Vec<(usize, usize, f64)>,
}

impl Decisions {
    /// `draws` perturbations of standard deviation `sigma`, shared out among an example's tasks.
    pub fn new(draws: usize, sigma: f64, seed: u64) -> Self {
        Self {
            draws,
            sigma,
            solve_share: 1.0,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            cache: HashMap::new(),
            noisy: Vec::new(),
            solutions: Vec::new(),
            dense: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// Calls the solver for this share of the draws. The rest take the best of the solutions
    /// already found for that example, which needs an [`Example::id`].
    pub(crate) fn with_solve_share(self, solve_share: f64) -> Self {
        Self { solve_share, ..self }
    }

    /// Solves `task` under `self.noisy` into `self.solutions[slot]`.
    fn draw(&mut self, task: &Task, key: Option<(usize, usize)>, slot: usize) -> Result<()> {
        let solution = &mut self.solutions[slot];
        let Some(key) = key.filter(|_| self.solve_share < 1.0) else {
            task.problem().minimize(&self.noisy, solution)?;
            return Ok(());
        };
        let known = self.cache.entry(key).or_default();
        if known.len() < 2 || self.random.random::<f64>() < self.solve_share {
            task.problem().minimize(&self.noisy, solution)?;
            if known.len() < CACHE_SIZE {
                known.push(solution.clone());
            } else if !known.contains(solution) {
                known[self.random.random_range(0..CACHE_SIZE)].clone_from(solution);
            }
        } else {
            let scored = known.iter().map(|decision| (decision.dot(&self.noisy), decision));
            if let Some((_, best)) = scored.min_by(|a, b| a.0.total_cmp(&b.0)) {
                solution.clone_from(best);
            }
        }
        Ok(())
    }

    /// Adds the row along `solutions[plus] − solutions[minus]`.
    fn add_row(&mut self, plus: usize, minus: usize, sides: [&[f64]; 2], out: &mut Comparisons) {
        let (a, b) = (&self.solutions[plus], &self.solutions[minus]);
        if a == b {
            return out.push_zero_row();
        }
        a.add_to(&mut self.dense, 1.0);
        b.add_to(&mut self.dense, -1.0);
        // Fixed costs are known, so they weigh on both sides alike.
        let fixed = a.fixed_cost() - b.fixed_cost();
        let (mut square, mut size, mut truth, mut predicted) = (0.0, 0.0, fixed, fixed);
        for &(item, amount) in a.entries().iter().chain(b.entries()) {
            if let Some(entry) = self.dense.get_mut(item).map(std::mem::take) {
                square += entry * entry;
                size += amount * amount;
                truth += entry * sides[0][item];
                predicted += entry * sides[1][item];
            }
        }
        // Two answers of a simplex solver that differ only by rounding have no direction.
        if square <= 1e-18 * size {
            return out.push_zero_row();
        }
        let scale = square.sqrt().recip();
        out.push(scale * truth, scale * predicted);
        self.rows.push((plus, minus, scale));
    }
}

impl Rows for Decisions {
    fn compare(
        &mut self,
        example: Example,
        predicted: &[f64],
        out: &mut Comparisons,
    ) -> Result<()> {
        let tasks = example.truth.tasks();
        let draws = self.draws.div_ceil(tasks.len()).max(1);
        let slot = |draw: usize, task: usize| draw * tasks.len() + task;
        if self.solutions.len() < slot(draws + 1, 0) {
            self.solutions.resize_with(slot(draws + 1, 0), Decision::new);
        }
        self.dense.resize(predicted.len(), 0.0);
        self.rows.clear();

        for draw in 0..draws {
            if draw % 2 == 0 {
                let (random, sigma) = (&mut self.random, self.sigma);
                let perturb = |cost| cost + sigma * random.sample::<f64, _>(StandardNormal);
                self.noisy.clear();
                self.noisy.extend(predicted.iter().map(perturb));
            } else {
                // The mirror image of the last draw halves the work and lowers the variance.
                self.noisy
                    .iter_mut()
                    .zip(predicted)
                    .for_each(|(noisy, c)| *noisy = 2.0 * c - *noisy);
            }
            for (position, task) in tasks.iter().enumerate() {
                self.draw(task, example.id.map(|id| (id, position)), slot(draw, position))?;
            }
        }

        let sides = [example.truth.costs(), predicted];
        for (position, task) in tasks.iter().enumerate() {
            self.solutions[slot(draws, position)].clone_from(task.optimum());
            for draw in 0..draws {
                self.add_row(slot(draw, position), slot(draws, position), sides, out);
            }
        }
        Ok(())
    }

    fn pull_back(&mut self, slopes: &[f64], gradient: &mut [f64]) {
        for (&(plus, minus, scale), slope) in self.rows.iter().zip(slopes) {
            self.solutions[plus].add_to(gradient, scale * slope);
            self.solutions[minus].add_to(gradient, -scale * slope);
        }
    }

    fn output(&self) -> Output {
        Output::Costs
    }
}

#[cfg(test)]
mod tests {
    use pto_losses::Loss;
    use pto_solvers::{LinearModel, LinearOptions, LinearProgram, Truth};

    use super::*;
    use crate::Atgp;

    #[test]
    fn an_item_is_compared_with_the_fixed_cost_of_doing_without() {
        let model = LinearModel::parse("min\n 30 other\nst\n item + other = 2\nend").unwrap();
        let problem = LinearProgram::new(model, &["item"], &LinearOptions::default()).unwrap();
        // In these units the item costs 2, is predicted at 4, and the alternative costs 3.
        let truth = Truth::single(&[20.0], problem).unwrap().in_units_of(10.0);
        let mut loss = Atgp::new(Decisions::new(1, 0.0, 0), 1.0);
        let (value, gradient) = loss.evaluate_values(Example::new(&truth), &[4.0]).unwrap();
        assert!((value - (1.0_f64.tanh() + 1.0).powi(2)).abs() < 1e-4, "{value}");
        assert!(gradient[0] > 0.0);
    }
}
