//! Any loss's value and gradient, a batch at a time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use apoc_run::LossConfig;
use atgp_loss::Recipe;
use numpy::PyArray1;
use pto_losses::{Example, Setup};
use pto_solvers::Truth;
use pyo3::prelude::*;

use crate::batch::{self, Batch, Matrix, Vector};
use crate::error::{from_job, from_loss, from_solver, invalid};
use crate::problem::Problem;

/// The most true values whose optima are remembered: about 500 MB with their decisions.
const REMEMBERED: usize = 16_000_000;

#[pyclass(frozen, module = "apoc._native")]
pub struct Loss {
    problem: Arc<dyn pto_solvers::Problem>,
    unit: f64,
    state: Mutex<State>,
}

struct State {
    loss: Box<dyn pto_losses::Loss>,
    /// An example is known by its true values, so that it is solved once and can have a cache.
    known: HashMap<Vec<u64>, (usize, Truth)>,
}

#[pymethods]
impl Loss {
    /// `config` is a `[loss]` section as JSON. The targets have this `mean`, and a spread of `unit`.
    #[new]
    fn new(problem: &Problem, config: &str, unit: f64, mean: f64, seed: u64) -> PyResult<Self> {
        let config: LossConfig = serde_json::from_str(config).map_err(invalid)?;
        let recipe = config.candidates(None, 1.0).map_err(from_job)?.swap_remove(0).recipe;
        Self::build(problem, &recipe, unit, mean, seed)
    }

    /// The same for a `recipe` as JSON.
    #[staticmethod]
    fn of_recipe(
        problem: &Problem,
        recipe: &str,
        unit: f64,
        mean: f64,
        seed: u64,
    ) -> PyResult<Self> {
        Self::build(problem, &serde_json::from_str(recipe).map_err(invalid)?, unit, mean, seed)
    }

    fn evaluate<'py>(
        &self,
        predicted: Batch<'py>,
        truth: Batch<'py>,
    ) -> PyResult<(Vector<'py>, Matrix<'py>)> {
        let (mut losses, mut gradients) = (Vec::new(), Vec::new());
        batch::each(truth.py(), &batch::pairs(&predicted, &truth)?, |(predicted, values)| {
            let (value, gradient) = self.one(predicted, values)?;
            losses.push(value);
            gradients.extend(gradient.iter().map(|slope| slope / self.unit));
            Ok(())
        })?;
        Ok((PyArray1::from_vec(truth.py(), losses), batch::matrix(gradients, &truth)?))
    }
}

impl Loss {
    fn build(
        problem: &Problem,
        recipe: &Recipe,
        unit: f64,
        mean: f64,
        seed: u64,
    ) -> PyResult<Self> {
        let problem = problem.0.clone();
        recipe.check(&*problem).map_err(from_loss)?;
        let setup = Setup::new(seed).with_mean_cost(problem.sense().sign() * mean / unit);
        let state = State { loss: recipe.build(&setup).map_err(from_loss)?, known: HashMap::new() };
        Ok(Self { problem, unit, state: Mutex::new(state) })
    }

    fn one(&self, predicted: &[f64], values: &[f64]) -> PyResult<(f64, Vec<f64>)> {
        let State { loss, known } = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let scaled: Vec<f64> = predicted.iter().map(|value| value / self.unit).collect();
        let mut at = |example: Example| loss.evaluate_values(example, &scaled).map_err(from_loss);
        let key: Vec<u64> = values.iter().map(|value| value.to_bits()).collect();
        if let Some((id, truth)) = known.get(&key) {
            return at(Example::new(truth).with_id(*id));
        }
        let truth = Truth::new(values, [self.problem.clone()]).map_err(from_solver)?;
        let (id, truth) = (known.len(), truth.in_units_of(self.unit));
        if id * values.len() >= REMEMBERED {
            return at(Example::new(&truth));
        }
        at(Example::new(&known.entry(key).or_insert((id, truth)).1).with_id(id))
    }
}
