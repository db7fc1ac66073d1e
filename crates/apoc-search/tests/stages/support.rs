use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use apoc_search::{
    Candidate, Executor, ModelKind, ModelOptions, Result, Study, TrainOptions, Trial,
};
use atgp_loss::Recipe;
use datasets::{Instance, Scenario};
use pto_solvers::{Decision, Knapsack, Problem, Sense};
use pto_train::Fit;

pub const ITEMS: usize = 10;

/// A fixed number from −1 to 1 for each `index`, with no pattern between them.
pub fn noise(index: usize) -> f64 {
    2.0 * ((index as f64 * 12.9898).sin() * 43_758.545_3).rem_euclid(1.0) - 1.0
}

/// What the solvers of one data set share.
pub struct Meter {
    solves: AtomicUsize,
    /// The seconds that they claim to take.
    seconds: f64,
    /// Called before each solve, with the number of those before it.
    hook: Box<dyn Fn(usize) -> pto_solvers::Result<bool> + Send + Sync>,
}

impl Meter {
    pub fn claiming(seconds: f64) -> Arc<Self> {
        Self::with_hook(seconds, |_| Ok(true))
    }

    /// A solve is proven if `hook` says so.
    pub fn with_hook(
        seconds: f64,
        hook: impl Fn(usize) -> pto_solvers::Result<bool> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self { solves: AtomicUsize::new(0), seconds, hook: Box::new(hook) })
    }

    pub fn solves(&self) -> usize {
        self.solves.load(Ordering::SeqCst)
    }
}

struct Metered(Knapsack, Arc<Meter>);

impl std::fmt::Debug for Metered {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl Problem for Metered {
    fn size(&self) -> usize {
        self.0.size()
    }

    fn sense(&self) -> Sense {
        self.0.sense()
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> pto_solvers::Result<bool> {
        let proven = (self.1.hook)(self.1.solves.fetch_add(1, Ordering::SeqCst))?;
        Ok(self.0.minimize(costs, decision)? && proven)
    }

    fn effort(&self) -> f64 {
        1e9 * self.1.seconds
    }
}

/// Knapsacks whose weights differ from day to day, so that no decision serves two days.
pub fn knapsacks(count: usize, meter: &Arc<Meter>) -> Vec<Scenario> {
    let day = |day: usize| {
        let draws: Vec<f64> = (0..4 * ITEMS).map(|at| noise(4 * ITEMS * day + at + 1)).collect();
        let items = || draws.chunks(4);
        let weights = items().map(|x| (3.0 + 2.0 * x[2]).round()).collect();
        let values: Vec<f64> = items().map(|x| 6.0 + 3.0 * x[0] - x[1] + 1.5 * x[3]).collect();
        let problem = Arc::new(Metered(Knapsack::new(weights, 11.0).unwrap(), meter.clone()));
        let features: Vec<f64> = items().flat_map(|x| [x[0], x[1]]).collect();
        Scenario::new(Instance::new(day.to_string(), features, problem).unwrap(), &values).unwrap()
    };
    (0..count).map(day).collect()
}

/// A linear model's study of `days`, the last `held_out` being for validation.
pub fn study(days: &[Scenario], held_out: usize, set: impl FnOnce(&mut TrainOptions)) -> Study {
    let (mut model, mut options) = (ModelOptions::default(), TrainOptions::default());
    model.kind = ModelKind::Linear;
    set(&mut options);
    let (train, validation) = days.split_at(days.len() - held_out);
    Study::new(train, validation, false, &model, &options).unwrap()
}

/// As a default search has it, but for this many `epochs`.
pub fn brief(epochs: usize) -> impl FnOnce(&mut TrainOptions) {
    move |options| {
        *options = options.clone().averaged();
        options.epochs = Some(epochs);
    }
}

pub fn plain(kind: &str) -> Candidate {
    Candidate::new(Recipe::baseline(kind, None), 0.02)
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Trains as usual, but reports the validation curve that its script gives, and lists the trials.
#[derive(Debug)]
pub struct Scripted {
    script: fn(&Trial) -> Vec<f64>,
    trials: Mutex<Vec<Trial>>,
}

impl Scripted {
    pub fn new(script: fn(&Trial) -> Vec<f64>) -> Arc<Self> {
        Arc::new(Self { script, trials: Mutex::default() })
    }

    pub fn on(&self, fold: Option<usize>) -> Vec<Trial> {
        self.trials.lock().unwrap().iter().filter(|trial| trial.fold == fold).cloned().collect()
    }
}

impl Executor for Scripted {
    fn run(
        &self,
        study: &Study,
        trial: &Trial,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        self.trials.lock().unwrap().push(trial.clone());
        let mut fit = study.run(trial, progress)?;
        fit.curve = (self.script)(trial);
        Ok(fit)
    }
}
