//! A predictor as data, so that it can be searched for, saved and built again.

use std::fmt;
use std::sync::Arc;

use datasets::{Encoding, HistoryUse};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::builder::Builder;
use crate::{Backend, Error, Result};

pub(crate) const OWN: &str = "own";

/// A predictor's kind, shape and choice of inputs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PredictorSpec {
    /// The name of its [`crate::PredictorKind`].
    pub kind: String,
    /// That kind's own settings, such as an MLP's `hidden`.
    #[serde(default)]
    pub shape: Map<String, Value>,
    /// What it reads.
    #[serde(default)]
    pub inputs: Inputs,
    /// How to build it, if it is the caller's own network. Code cannot be stored.
    #[serde(skip)]
    pub(crate) builder: Option<Builder>,
}

/// A choice of inputs. What is left out takes the kind's default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Inputs {
    /// See [`datasets::EncodingOptions::context`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<bool>,
    /// See [`datasets::EncodingOptions::per_item`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per_item: Option<bool>,
    /// See [`datasets::EncodingOptions::history`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<HistoryUse>,
    /// See [`datasets::EncodingOptions::ramps`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ramps: Option<bool>,
    /// See [`datasets::EncodingOptions::items`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<bool>,
}

impl PredictorSpec {
    /// The predictor of this `kind`, with its default shape and inputs.
    pub fn new(kind: &str) -> Self {
        Self { kind: kind.into(), shape: Map::new(), inputs: Inputs::default(), builder: None }
    }

    /// A network of your own. `build` gives it untrained, for an encoding's inputs and from a seed.
    ///
    /// Its output for an item is that item's cost less [`crate::Sample::mean_cost`], and [`crate::batch_loss`]
    /// gives their gradient. A [`crate::ModelFile`] cannot hold it.
    pub fn own(
        build: impl Fn(&Encoding, u64) -> Result<Box<dyn Backend>> + Send + Sync + 'static,
    ) -> Self {
        Self { builder: Some(Builder::new(Arc::new(build))), ..Self::new(OWN) }
    }

    /// Whether it came from [`Self::own`].
    pub fn is_own(&self) -> bool {
        self.kind == OWN
    }

    /// The same predictor with one setting of its shape changed.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.shape.insert(key.into(), value.into());
        self
    }

    /// What it is and what it reads, for people.
    pub fn in_words(&self) -> String {
        let Inputs { context, history, ramps, .. } = self.inputs;
        let name = match self.kind.as_str() {
            _ if history == Some(HistoryUse::MeansAlone) => {
                return "simple rules: a weighted sum of each item's means".into();
            }
            "mlp" => "a network",
            "linear" => "a linear model",
            "trees" if self.shape.get("bagged") == Some(&Value::Bool(true)) => "a quantile forest",
            "trees" if self.shape.get("leaves").and_then(Value::as_u64) > Some(31) => {
                "deep boosted trees"
            }
            "trees" => "boosted trees",
            OWN => "your own network",
            other => other,
        };
        let mut inputs =
            vec![if ramps == Some(true) { "the binned columns" } else { "the columns" }];
        inputs.extend((context == Some(true)).then_some("their context"));
        inputs.extend(match history {
            Some(HistoryUse::All) => Some("history"),
            Some(HistoryUse::Relative) => Some("relative history"),
            _ => None,
        });
        let last = inputs.pop().unwrap_or_default();
        match inputs.is_empty() {
            true => format!("{name} on {last}"),
            false => format!("{name} on {} and {last}", inputs.join(", ")),
        }
    }

    /// The shape as the kind's own type.
    pub(crate) fn parse_shape<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_value(Value::Object(self.shape.clone())).map_err(|cause| {
            Error::Invalid(format!("the shape of the `{}` predictor is wrong: {cause}", self.kind))
        })
    }
}

/// `mlp, hidden = [64,64]`
impl fmt::Display for PredictorSpec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.kind)?;
        self.shape.iter().try_for_each(|(key, value)| write!(f, ", {key} = {value}"))
    }
}
