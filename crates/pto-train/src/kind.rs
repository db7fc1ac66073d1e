use datasets::{Encoding, EncodingOptions};

use crate::{Error, Predictor, PredictorSpec, Result, network, own, spec, trees};

/// Every predictor. A line here enrols one in searches, model files and shared tests.
const KINDS: &[PredictorKind] = &[
    PredictorKind { name: network::LINEAR, build: network::linear, context: false },
    PredictorKind { name: network::MLP, build: network::mlp, context: true },
    PredictorKind { name: trees::TREES, build: trees::trees, context: true },
];

/// It has no place in the list, since its name alone does not build it.
const OWN: PredictorKind = PredictorKind { name: spec::OWN, build: own::build, context: false };

/// A predictor by name: how to build it, and which inputs it reads by default.
#[derive(Debug, Clone, Copy)]
pub struct PredictorKind {
    name: &'static str,
    build: fn(&PredictorSpec, &Encoding) -> Result<Box<dyn Predictor>>,
    context: bool,
}

impl PredictorKind {
    /// Every predictor in this crate.
    pub fn all() -> &'static [Self] {
        KINDS
    }

    /// Its name in a [`PredictorSpec`].
    pub fn name(&self) -> &'static str {
        self.name
    }

    fn named(name: &str) -> Result<&'static Self> {
        KINDS.iter().chain([&OWN]).find(|kind| kind.name == name).ok_or_else(|| {
            let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
            let names = names.join(", ");
            Error::Invalid(format!("there is no predictor `{name}`; use one of {names}"))
        })
    }
}

impl PredictorSpec {
    /// How to fit its [`Encoding`]. `ordered` says that the items form a sequence.
    pub fn encoding_options(&self, ordered: bool) -> Result<EncodingOptions> {
        let mut options = EncodingOptions::default();
        options.context = self.inputs.context.unwrap_or(PredictorKind::named(&self.kind)?.context);
        options.ordered = ordered;
        options.per_item = self.inputs.per_item;
        options.history = self.inputs.history.unwrap_or_default();
        options.ramps = self.inputs.ramps.unwrap_or(false);
        options.items = self.inputs.items.unwrap_or(false);
        options.embeddings = self.kind != "trees";
        options.keeps_missing = self.kind == "trees";
        options.single_output = self.is_own();
        Ok(options)
    }

    /// The untrained predictor, for `encoding`'s inputs.
    pub fn build(&self, encoding: &Encoding) -> Result<Box<dyn Predictor>> {
        (PredictorKind::named(&self.kind)?.build)(self, encoding)
    }
}
