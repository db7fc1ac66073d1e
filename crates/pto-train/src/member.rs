use std::sync::Arc;

use datasets::Encoding;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::calibration::Calibration;
use crate::{Predict, PredictorSpec, Sample};

/// One trained predictor.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    #[serde(with = "crate::weights")]
    pub(crate) weights: Vec<f32>,
    pub(crate) calibration: Calibration,
    /// None after [`crate::train`], which knows only a back end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) design: Option<Design>,
}

/// What a member's weights belong to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Design {
    pub(crate) predictor: PredictorSpec,
    #[serde(serialize_with = "serialize_shared", deserialize_with = "deserialize_shared")]
    pub(crate) encoding: Arc<Encoding>,
}

impl Member {
    /// Its weights, in the order that its kind of predictor gives them.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The cost, in the encoding's unit, that one of its outputs stands for.
    pub fn cost(&self, output: f64) -> f64 {
        self.calibration.apply(output)
    }

    /// The costs that it predicts for `samples`, one after another, given what [`crate::Predictor::load`]
    /// made of its weights.
    pub fn costs(&self, predict: &mut Predict, samples: &[Sample]) -> crate::Result<Vec<f64>> {
        crate::validation::costs(predict, self.calibration, samples)
    }

    /// Its kind, shape and choice of inputs, once [`Self::trained_as`] has given them.
    pub fn predictor(&self) -> Option<&PredictorSpec> {
        self.design.as_ref().map(|design| &design.predictor)
    }

    /// The inputs that its weights are for, likewise.
    pub fn encoding(&self) -> Option<&Encoding> {
        self.design.as_ref().map(|design| &*design.encoding)
    }

    /// The same weights as those of `predictor` on `encoding`'s inputs, ready for [`crate::Model::blend`].
    pub fn trained_as(self, predictor: PredictorSpec, encoding: impl Into<Arc<Encoding>>) -> Self {
        Self { design: Some(Design { predictor, encoding: encoding.into() }), ..self }
    }
}

fn serialize_shared<S: Serializer>(encoding: &Arc<Encoding>, out: S) -> Result<S::Ok, S::Error> {
    Encoding::serialize(encoding, out)
}

fn deserialize_shared<'a, D: Deserializer<'a>>(text: D) -> Result<Arc<Encoding>, D::Error> {
    Encoding::deserialize(text).map(Arc::new)
}
