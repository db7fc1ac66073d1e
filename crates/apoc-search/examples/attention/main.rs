//! Searches for a loss around a candle module, saves the model, and decides with the saved one.
//!
//! `cargo run --release --example attention`

mod attention;
mod stalls;
#[cfg(test)]
mod tests;

use apoc_search::{ModelKind, ModelOptions, SearchOptions, Silent, Study, TrainOptions, search};
use candle_core::Device;
use pto_train::candle::Network;

use crate::attention::Attention;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let markets = stalls::markets(800, 0)?;
    let (train, validation, test) = (&markets[..320], &markets[320..400], &markets[400..]);
    let (training, searching) = (TrainOptions::default().averaged(), SearchOptions::default());

    let network = Network::new(Attention::new).with_device(Device::cuda_if_available(0)?);
    let study = Study::around(train, validation, false, network.predictor(), &training)?;
    let found = search(&study, &searching, 0, &Silent)?;
    println!("The loss is {}", found.losses[0].recipe);

    let file = std::env::temp_dir().join("attention.safetensors");
    std::fs::write(&file, network.to_bytes(&found.trained.model)?)?;
    let model = network.open(&std::fs::read(&file)?)?;
    let market = &*test[0].instance;
    let solution = market.problems()[0].solve(&model.predict([market])?[0])?;
    let stalls: Vec<_> = solution.decision.entries().iter().map(|entry| entry.0).collect();
    println!("By {}, rent the stalls {stalls:?} in market {}", file.display(), market.id());

    let mut mlp = ModelOptions::default();
    mlp.kind = ModelKind::Mlp;
    let study = Study::new(train, validation, false, &mlp, &training)?;
    let built_in = search(&study, &searching, 0, &Silent)?.trained.model;
    println!("Mean test regret with attention: {:.2}", model.regret(test)?.mean());
    println!("With the built-in MLP:           {:.2}", built_in.regret(test)?.mean());
    Ok(())
}
