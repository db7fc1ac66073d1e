//! Small, since candle is not optimised in a test build.

use std::ops::ControlFlow;
use std::sync::Arc;

use apoc_search::{
    Candidate, Executor, ModelKind, ModelOptions, SearchOptions, Silent, Study, TrainOptions,
    Trial, search, train,
};
use atgp_loss::Recipe;
use pto_train::Fit;
use pto_train::candle::Network;

use crate::attention::Attention;
use crate::stalls::markets;

#[test]
fn attention_beats_the_built_in_mlp() {
    let markets = markets(600, 0).unwrap();
    let (train, validation, test) = (&markets[..160], &markets[160..200], &markets[200..]);
    let mut searching = SearchOptions::default();
    (searching.rounds, searching.samples) = (Some(1), Some(3));
    let regret = |study: apoc_search::Result<Study>| {
        let found = search(&study.unwrap(), &searching, 0, &Silent).unwrap();
        found.trained.model.regret(test).unwrap().mean()
    };

    let mut short = TrainOptions::default();
    (short.epochs, short.learning_rate, short.fixed_rate) = (Some(12), Some(0.1), true);
    let network = Network::new(Attention::new).predictor();
    let attention = regret(Study::around(train, validation, false, network, &short));

    // The MLP is quick, so it has its full training, a searched rate and an average.
    let mut mlp = ModelOptions::default();
    mlp.kind = ModelKind::Mlp;
    let full = TrainOptions::default().averaged();
    let built_in = regret(Study::new(train, validation, false, &mlp, &full));
    println!("{attention} against {built_in}");
    assert!(attention < 0.5 * built_in, "{attention} against {built_in}");
}

/// Hands each fit back as text, as a journal or a cluster does.
#[derive(Debug)]
struct AsText;

impl Executor for AsText {
    fn run(
        &self,
        study: &Study,
        trial: &Trial,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> apoc_search::Result<Fit> {
        let text = serde_json::to_string(&study.run(trial, progress)?).unwrap();
        Ok(serde_json::from_str(&text).unwrap())
    }
}

#[test]
fn a_network_trains_against_a_pool_alike_on_any_threads_and_executor() {
    let (markets, network) = (markets(24, 0).unwrap(), Network::new(Attention::new));
    let mut options = TrainOptions::default();
    (options.epochs, options.models, options.pool) = (Some(4), Some(2), Some(4));
    let file = |threads: usize, seed: u64, executor: Arc<dyn Executor>| {
        let (early, late) = markets.split_at(16);
        let study = Study::around(early, late, false, network.predictor(), &options).unwrap();
        let (study, loss) = (study.with_executor(executor), Recipe::baseline("spo-plus", None));
        let threads = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let losses = [Candidate::new(loss, 0.01)];
        let trained = threads.install(|| train(&study, &losses, seed, &Silent)).unwrap();
        network.to_bytes(&trained.model).unwrap()
    };
    let plain = file(1, 0, Arc::new(apoc_search::Local));
    assert!(plain == file(3, 0, Arc::new(AsText)));
    assert!(plain != file(1, 1, Arc::new(AsText)));
}
