//! The model file: safetensors, with all but the weights as JSON under one metadata key.

use std::collections::HashMap;
use std::sync::Arc;

use datasets::table::Format;
use datasets::{Encoding, Rule, Schema};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::forecaster::Errors;
use super::{Forecaster, Hedge, Model, Placement, migration};
use crate::calibration::Calibration;
use crate::{Error, Member, PredictorSpec, Result, weights};

/// The version of the model file that this build writes.
pub const FORMAT_VERSION: u64 = 3;
const KEY: &str = "apoc";
/// The tensor that holds a CRC-32 of the header and the weights.
const CHECKSUM: &str = "checksum";

/// A model with all that deciding needs: the columns, the problem and the table's format.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ModelFile {
    /// The predictors and their scaling.
    pub model: Model,
    /// How a table becomes instances.
    pub schema: Schema,
    /// The settings that the training table was read with.
    pub format: Format,
    /// Whether the predictions are forecasts of the target, not just scores that decide well.
    pub forecasts: bool,
    /// What forecasts the target for explanations. Decisions do not depend on it.
    pub forecaster: Option<Forecaster>,
    /// The model's regret on its newest validation decisions, oldest first.
    pub validation_regrets: Vec<f64>,
    /// The best simple rule on the data that it learned from, as a baseline for later rows.
    pub rule: Option<Rule>,
    /// Whether it is only the best so far of a job that was stopped.
    pub interrupted: bool,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u64,
    schema: Schema,
    format: Format,
    forecasts: bool,
    encodings: Vec<Encoding>,
    members: Vec<MemberHeader>,
    #[serde(default, skip_serializing_if = "Hedge::is_none")]
    hedge: Hedge,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    forecaster: Option<ForecasterHeader>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    validation_regrets: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule: Option<Rule>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    interrupted: bool,
}

/// Its members' tensors follow those of the model.
#[derive(Serialize, Deserialize)]
struct ForecasterHeader {
    encodings: Vec<Encoding>,
    members: Vec<MemberHeader>,
    errors: Errors,
}

/// All of a member but its weights, which are a tensor.
#[derive(Serialize, Deserialize)]
struct MemberHeader {
    predictor: PredictorSpec,
    /// A position in [`Header::encodings`].
    encoding: usize,
    weight: f64,
    calibration: Calibration,
}

fn tensor_name(member: usize) -> String {
    format!("member.{member}")
}

fn checksum<'a>(header: &str, members: impl Iterator<Item = &'a [u8]>) -> [u8; 4] {
    let mut crc = crc32fast::Hasher::new();
    crc.update(header.as_bytes());
    members.for_each(|bytes| crc.update(bytes));
    crc.finalize().to_le_bytes()
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Format(format!(
        "this is not a whole apoc model ({cause}); give the model.safetensors that `apoc search` \
         or `apoc train` wrote"
    ))
}

fn describe(Model { encodings, members, parts, .. }: &Model) -> (Vec<Encoding>, Vec<MemberHeader>) {
    let member = |(part, member): (&Placement, &Member)| MemberHeader {
        predictor: part.predictor.clone(),
        encoding: part.encoding,
        weight: part.weight,
        calibration: member.calibration,
    };
    let encodings = encodings.iter().map(|encoding| Encoding::clone(encoding)).collect();
    (encodings, parts.iter().zip(members).map(member).collect())
}

/// The model whose members have the `stored` weights.
fn restore(
    encodings: Vec<Encoding>,
    headers: Vec<MemberHeader>,
    stored: &[&[u8]],
) -> Result<Model> {
    let encodings: Vec<_> = encodings.into_iter().map(Arc::new).collect();
    let mut members = Vec::new();
    for (bytes, header) in stored.iter().zip(headers) {
        let weights = weights::from_bytes(bytes)
            .ok_or_else(|| damaged("its weights are not finite 32-bit numbers"))?;
        let encoding =
            encodings.get(header.encoding).ok_or_else(|| damaged("a member has no scaling"))?;
        let member = Member { weights, calibration: header.calibration, design: None };
        members.push((header.weight, member.trained_as(header.predictor, encoding.clone())));
    }
    Model::blend(members).map_err(damaged)
}

impl ModelFile {
    /// `model` for tables that `schema` describes, in the default format, giving scores.
    pub fn new(model: Model, schema: Schema) -> Self {
        Self {
            model,
            schema,
            format: Format::default(),
            forecasts: false,
            forecaster: None,
            validation_regrets: Vec::new(),
            rule: None,
            interrupted: false,
        }
    }

    /// The file's bytes. Equal models give equal bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (encodings, members) = describe(&self.model);
        let forecaster = self.forecaster.as_ref().map(|forecaster| {
            let (encodings, members) = describe(&forecaster.model);
            ForecasterHeader { encodings, members, errors: forecaster.errors.clone() }
        });
        let header = Header {
            version: FORMAT_VERSION,
            schema: self.schema.clone(),
            format: self.format.clone(),
            forecasts: self.forecasts,
            encodings,
            members,
            hedge: self.model.hedge,
            forecaster,
            validation_regrets: self.validation_regrets.clone(),
            rule: self.rule,
            interrupted: self.interrupted,
        };
        let unwritable = |cause: &dyn std::fmt::Display| {
            Error::Format(format!("the model cannot be saved: {cause}"))
        };
        let header = serde_json::to_string(&header).map_err(|cause| unwritable(&cause))?;
        let forecasting = self.forecaster.iter().flat_map(|forecaster| &forecaster.model.members);
        let members = self.model.members.iter().chain(forecasting);
        let bytes: Vec<_> = members.map(|member| weights::to_bytes(&member.weights)).collect();
        let sum = checksum(&header, bytes.iter().map(Vec::as_slice));
        let sum = TensorView::new(Dtype::U32, vec![1], &sum).map_err(|cause| unwritable(&cause))?;
        let mut tensors = vec![(CHECKSUM.to_owned(), sum)];
        for (member, bytes) in bytes.iter().enumerate() {
            let view = TensorView::new(Dtype::F32, vec![bytes.len() / 4], bytes);
            tensors.push((tensor_name(member), view.map_err(|cause| unwritable(&cause))?));
        }
        let metadata = HashMap::from([(KEY.to_owned(), header)]);
        safetensors::serialize(tensors, Some(metadata)).map_err(|cause| unwritable(&cause))
    }

    /// Opens what [`Self::to_bytes`] wrote, in this version or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let text = metadata.metadata().as_ref().and_then(|keys| keys.get(KEY));
        let text = text.ok_or_else(|| damaged("it has no apoc header"))?;
        let mut header: Value = serde_json::from_str(text).map_err(damaged)?;
        let version = header["version"].as_u64().unwrap_or(FORMAT_VERSION);
        if version > FORMAT_VERSION {
            return Err(Error::Format(format!(
                "the model has format version {version}, and this apoc reads up to \
                 {FORMAT_VERSION}; install a newer apoc"
            )));
        }
        migration::upgrade(&mut header, version).map_err(damaged)?;
        let header: Header = serde_json::from_value(header).map_err(damaged)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let data = |name: &str| tensors.tensor(name).map(|view| view.data()).map_err(damaged);
        let forecasting =
            header.forecaster.as_ref().map_or(0, |forecaster| forecaster.members.len());
        let stored =
            (0..header.members.len() + forecasting).map(|member| data(&tensor_name(member)));
        let stored: Vec<&[u8]> = stored.collect::<Result<_>>()?;
        if data(CHECKSUM)? != checksum(text, stored.iter().copied()) {
            return Err(damaged("it does not match its checksum"));
        }
        if !(1e-3..1e3).contains(&header.hedge.spread) {
            return Err(damaged("its hedge is out of range"));
        }
        let (deciding, forecasting) = stored.split_at(header.members.len());
        let forecaster = |ForecasterHeader { encodings, members, errors }| {
            Ok::<_, Error>(Forecaster { model: restore(encodings, members, forecasting)?, errors })
        };
        Ok(Self {
            model: restore(header.encodings, header.members, deciding)?.with_hedge(header.hedge),
            forecaster: header.forecaster.map(forecaster).transpose()?,
            validation_regrets: header.validation_regrets,
            rule: header.rule,
            interrupted: header.interrupted,
            schema: header.schema,
            format: header.format,
            forecasts: header.forecasts,
        })
    }
}
