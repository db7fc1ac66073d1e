//! The search around a network that lives in Python.

mod backend;
mod caller;
mod numbering;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use apoc_run::LossConfig;
use apoc_search::{Candidate, Observer, SearchOptions, Study, TrainOptions, Trained};
use datasets::Scenario;
use numpy::PyArray1;
use pto_train::{Member, PredictorSpec};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;

use self::backend::Torch;
use self::caller::Caller;
use self::numbering::Numbering;
use crate::batch::{self, Batch};
use crate::error::{from_job, from_solver, invalid};
use crate::problem::Problem;

#[derive(Deserialize)]
struct Options {
    seed: u64,
    /// How many of the first instances are for training. The rest are for validation.
    training: usize,
    ordered: bool,
    #[serde(default)]
    train: TrainOptions,
    #[serde(default)]
    search: SearchOptions,
    loss: Option<LossConfig>,
}

/// One trained network: its seed, its weights, and the scale and offset of its part in a value.
type TrainedNetwork<'py> = (u64, Bound<'py, PyArray1<f32>>, f64, f64);

/// Searches around the networks of `make_trainer`, a callable of a seed. Gives what was found as
/// JSON, and the networks that the model sums.
#[pyfunction]
pub fn search_around<'py>(
    problem: &Problem,
    values: Batch<'py>,
    make_trainer: Py<PyAny>,
    options: &str,
    progress: Py<PyAny>,
) -> PyResult<(String, Vec<TrainedNetwork<'py>>)> {
    crate::logs::start();
    let py = values.py();
    let options: Options =
        serde_json::from_value(serde_json::from_str(options).map_err(invalid)?).map_err(invalid)?;
    let mut scenarios = Vec::new();
    batch::each(py, &batch::rows(&values), |row| {
        let instance = numbering::instance(scenarios.len(), problem.0.clone()).map_err(invalid)?;
        scenarios.push(Scenario::new(instance, row).map_err(from_solver)?);
        Ok(())
    })?;
    let (loss, trained) = caller::serve(py, |caller| {
        let predictor = predictor(make_trainer, scenarios.clone(), caller.clone());
        let progress = Progress { show: Arc::new(progress), caller, reading: Mutex::default() };
        find(&scenarios, predictor, &options, &progress).map_err(from_job)
    })?;

    let (model, encoding) = (&trained.model, trained.model.encoding());
    let (unit, sign) = (encoding.unit(), encoding.sense().sign());
    let part = |(member, share): (&Member, f64)| {
        let (seed, weights) = member.seed_and_weights().map_err(invalid)?;
        let (scale, offset) = (member.cost(1.0) - member.cost(0.0), sign * member.cost(0.0));
        Ok((seed, PyArray1::from_slice(py, weights), share * unit * scale, share * unit * offset))
    };
    let found = json!({
        "recipe": loss.recipe,
        "words": loss.recipe.to_string(),
        "learning_rate": loss.learning_rate,
        "regret": trained.validation.mean(),
        "scale": unit,
        "mean": sign * encoding.mean_cost() * unit,
    });
    let parts = model.members().iter().zip(model.shares()).map(part);
    Ok((found.to_string(), parts.collect::<PyResult<_>>()?))
}

fn predictor(make_trainer: Py<PyAny>, scenarios: Vec<Scenario>, caller: Caller) -> PredictorSpec {
    let (make_trainer, known) = (Arc::new(make_trainer), OnceLock::<Arc<Numbering>>::new());
    let mut predictor = PredictorSpec::own(move |encoding, seed| {
        let numbering = match known.get() {
            Some(numbering) => numbering.clone(),
            None => Arc::new(Numbering::new(encoding, &scenarios)?),
        };
        let (numbering, make_trainer) = (known.get_or_init(|| numbering), make_trainer.clone());
        let trainer = caller.call(move |py| make_trainer.call1(py, (seed,)))?;
        Ok(Box::new(Torch::new(
            trainer,
            caller.clone(),
            numbering.clone(),
            encoding.sense().sign(),
        )))
    });
    predictor.inputs.per_item = Some(false);
    predictor
}

/// The best loss and the model. A loss that is given has only its learning rate tuned.
fn find(
    scenarios: &[Scenario],
    predictor: PredictorSpec,
    options: &Options,
    progress: &Progress,
) -> apoc_run::Result<(Candidate, Trained)> {
    let (train, validation) = scenarios.split_at(options.training.min(scenarios.len()));
    let (seed, training) = (options.seed, options.train.clone().averaged());
    let study = Study::around(train, validation, options.ordered, predictor, &training)?
        .with_stop_flag(progress.caller.stop.clone());
    let (loss, trained) = match &options.loss {
        Some(loss) => {
            let recipe = loss.candidates(None, 1.0)?.swap_remove(0).recipe;
            let tuned = [apoc_search::tune(&study, &[recipe], seed, progress)?];
            (tuned[0].clone(), apoc_search::train(&study, &tuned, seed, progress)?)
        }
        None => {
            let mut found = apoc_search::search(&study, &options.search, seed, progress)?;
            (found.losses.swap_remove(0), found.trained)
        }
    };
    if let Some(shortfall) = trained.hardly_trained {
        tracing::warn!("the network hardly trained: it had {shortfall}; allow it more time");
    }
    Ok((loss, trained))
}

/// Shows a callable the stage, and its steps done and planned.
struct Progress {
    show: Arc<Py<PyAny>>,
    caller: Caller,
    reading: Mutex<(String, usize, usize)>,
}

impl Progress {
    fn update(&self, change: impl FnOnce(&mut (String, usize, usize))) {
        let mut reading = self.reading.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut reading);
        let (show, reading) = (self.show.clone(), reading.clone());
        // An exception sets the stop flag, which ends the search.
        _ = self.caller.call(move |py| show.call1(py, reading).map(drop));
    }
}

impl Observer for Progress {
    fn begin(&self, stage: &str, steps: usize) {
        self.update(|reading| *reading = (stage.into(), 0, steps));
    }

    fn advance(&self, steps: usize) {
        self.update(|reading| reading.1 += steps);
    }
}
