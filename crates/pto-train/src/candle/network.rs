use std::fmt;
use std::sync::{Arc, Once};

use candle_core::{DType, Device, ModuleT, Tensor};
use candle_nn::VarBuilder;
use datasets::Encoding;

use super::Autograd;
use super::variables::{Named, Variables};
use crate::{Error, PredictorSpec, Result};

/// What a [`Network`]'s module is built from.
#[non_exhaustive]
pub struct Start {
    /// Makes its variables, on the network's device, with starting values that follow from the seed.
    pub variables: VarBuilder<'static>,
    /// The features of an item.
    pub width: usize,
    /// The outputs that it needs for an item. That is 1, unless no feature tells the items apart:
    /// each item then takes an output of its own.
    pub outputs: usize,
    /// The seed, for anything else that it draws.
    pub seed: u64,
}

type Build = dyn Fn(Start) -> candle_core::Result<Boxed> + Send + Sync;

/// A candle module of your own, which a search can build afresh for each trial.
///
/// The module maps `(instances, items, width)` to `(instances, items, outputs)`, in `f32`. With one
/// output, the last dimension may be left out. Instances of different sizes come in separate calls,
/// so nothing is padded. Features and outputs are standardised, so end with a linear layer.
#[derive(Clone)]
pub struct Network {
    build: Arc<Build>,
    device: Device,
}

impl Network {
    /// The module that `build` makes, on the CPU. It may be any `Module` or `ModuleT`.
    pub fn new<M: ModuleT + 'static>(
        build: impl Fn(Start) -> candle_core::Result<M> + Send + Sync + 'static,
    ) -> Self {
        let build = move |start| Ok(Boxed(Box::new(build(start)?)));
        Self { build: Arc::new(build), device: Device::Cpu }
    }

    /// The same network on `device`.
    pub fn with_device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// It as a predictor, for a study to search around.
    pub fn predictor(&self) -> PredictorSpec {
        let (network, checked) = (self.clone(), Arc::new(Once::new()));
        PredictorSpec::own(move |encoding, seed| {
            let (module, named) = network.start(encoding, seed)?;
            Ok(Box::new(Autograd::by_instance(module, named, checked.clone())?))
        })
    }

    /// The untrained module, and its variables.
    pub(super) fn start(&self, encoding: &Encoding, seed: u64) -> Result<(Boxed, Named)> {
        let made = Variables::new(seed);
        let variables =
            VarBuilder::from_backend(Box::new(made.clone()), DType::F32, self.device.clone());
        let (width, outputs) = (encoding.width(), encoding.heads());
        let (module, named) =
            ((self.build)(Start { variables, width, outputs, seed })?, made.named());
        if named.is_empty() {
            return Err(Error::Invalid(
                "the module has nothing to train; make its layers from `Start::variables`".into(),
            ));
        }
        Ok((module, named))
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Network").field("device", &self.device).finish_non_exhaustive()
    }
}

pub(super) struct Boxed(Box<dyn ModuleT>);

impl ModuleT for Boxed {
    fn forward_t(&self, features: &Tensor, is_training: bool) -> candle_core::Result<Tensor> {
        self.0.forward_t(features, is_training)
    }
}
