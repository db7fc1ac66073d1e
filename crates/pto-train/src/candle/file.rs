//! A network's file: safetensors, in which `member.0.NAME` is the first member's variable `NAME`.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use datasets::Encoding;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Network;
use crate::calibration::Calibration;
use crate::network::architecture::check_weight_count;
use crate::own::with_seed;
use crate::{Error, Inputs, Member, Model, Result, weights};

const VERSION: u64 = 1;
const KEY: &str = "apoc-network";
/// The tensor that holds a CRC-32 of the header, and then of the variables in their order.
const CHECKSUM: &str = "checksum";

#[derive(Serialize, Deserialize)]
struct Header {
    version: u64,
    members: Vec<MemberHeader>,
}

#[derive(Serialize, Deserialize)]
struct MemberHeader {
    seed: u64,
    share: f64,
    calibration: Calibration,
    inputs: Inputs,
    encoding: Encoding,
    /// The names of its tensors, in the order of the checksum.
    tensors: Vec<String>,
}

fn tensor_name(member: usize, variable: &str) -> String {
    format!("member.{member}.{variable}")
}

fn checksum<'a>(header: &'a str, tensors: impl Iterator<Item = &'a [u8]>) -> [u8; 4] {
    let mut crc = crc32fast::Hasher::new();
    [header.as_bytes()].into_iter().chain(tensors).for_each(|bytes| crc.update(bytes));
    crc.finalize().to_le_bytes()
}

fn unwritable(cause: impl Display) -> Error {
    Error::Format(format!("the model cannot be saved: {cause}"))
}

fn damaged(cause: impl Display) -> Error {
    Error::Format(format!(
        "this is not a whole network file ({cause}); give what `Network::to_bytes` wrote"
    ))
}

fn unlike(difference: String) -> Error {
    Error::Format(format!("{difference}; open the file with the module that it was trained with"))
}

impl Network {
    /// The file of a `model` that was trained around this network: its variables by name, the
    /// scaling of its features, and its calibration.
    pub fn to_bytes(&self, model: &Model) -> Result<Vec<u8>> {
        let (mut members, mut stored) = (Vec::new(), Vec::new());
        for (position, (member, share)) in model.members().iter().zip(model.shares()).enumerate() {
            let Some(design) = member.design.as_ref().filter(|design| design.predictor.is_own())
            else {
                return Err(unwritable("its predictor is built in; put it in a `ModelFile`"));
            };
            let (seed, mut rest) = member.seed_and_weights()?;
            let (_, named) = self.start(&design.encoding, seed)?;
            check_weight_count(
                named.iter().map(|(_, variable)| variable.elem_count()).sum(),
                rest,
            )?;
            let mut tensors = Vec::new();
            for (name, variable) in named {
                let values = rest.split_off(..variable.elem_count()).unwrap_or_default();
                let name = tensor_name(position, &name);
                stored.push((name.clone(), variable.dims().to_vec(), weights::to_bytes(values)));
                tensors.push(name);
            }
            let (inputs, encoding) = (design.predictor.inputs.clone(), (*design.encoding).clone());
            let calibration = member.calibration;
            members.push(MemberHeader { seed, share, calibration, inputs, encoding, tensors });
        }
        let header = Header { version: VERSION, members };
        let header = serde_json::to_string(&header).map_err(unwritable)?;
        let sum = checksum(&header, stored.iter().map(|(.., bytes)| &**bytes));
        let mut views =
            vec![(CHECKSUM, TensorView::new(Dtype::U32, vec![1], &sum).map_err(unwritable)?)];
        for (name, shape, bytes) in &stored {
            views.push((
                name,
                TensorView::new(Dtype::F32, shape.clone(), bytes).map_err(unwritable)?,
            ));
        }
        safetensors::serialize(views, Some(HashMap::from([(KEY.into(), header)])))
            .map_err(unwritable)
    }

    /// The model that [`Self::to_bytes`] saved, on this network's device. It refuses a file whose
    /// variables differ from the module's in name or shape.
    pub fn open(&self, bytes: &[u8]) -> Result<Model> {
        let (header, file) = read(bytes)?;
        let mut members = Vec::new();
        for (position, saved) in header.members.into_iter().enumerate() {
            let (mut all, (_, named)) = (Vec::new(), self.start(&saved.encoding, saved.seed)?);
            for (name, variable) in &named {
                let (shape, view) = (variable.dims(), file.tensor(&tensor_name(position, name)));
                let Some(view) = view.ok().filter(|view| view.shape() == shape) else {
                    return Err(unlike(format!("the file has no `{name}` of shape {shape:?}")));
                };
                let values = weights::from_bytes(view.data());
                all.extend(values.ok_or_else(|| damaged("its weights are not finite"))?);
            }
            let (ours, theirs) = (named.len(), saved.tensors.len());
            if ours != theirs {
                return Err(unlike(format!("the file has {theirs} variables, not {ours}")));
            }
            let (weights, calibration) = (with_seed(all, saved.seed), saved.calibration);
            let mut predictor = self.predictor();
            predictor.inputs = saved.inputs;
            let member = Member { weights, calibration, design: None };
            members.push((saved.share, member.trained_as(predictor, Arc::new(saved.encoding))));
        }
        Model::blend(members)
    }
}

/// The header and the tensors, once they match their checksum.
fn read(bytes: &[u8]) -> Result<(Header, SafeTensors<'_>)> {
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let text = metadata.metadata().as_ref().and_then(|keys| keys.get(KEY));
    let text = text.ok_or_else(|| damaged("it has no header"))?;
    let header: Value = serde_json::from_str(text).map_err(damaged)?;
    if let Some(version) = header["version"].as_u64().filter(|&version| version > VERSION) {
        return Err(Error::Format(format!(
            "the network file has version {version}, and this apoc reads up to {VERSION}; install \
             a newer apoc"
        )));
    }
    let header: Header = serde_json::from_value(header).map_err(damaged)?;
    let file = SafeTensors::deserialize(bytes).map_err(damaged)?;
    let data = |name: &str| file.tensor(name).map(|view| view.data()).map_err(damaged);
    let names = header.members.iter().flat_map(|member| &member.tensors);
    let stored: Vec<_> = names.map(|name| data(name)).collect::<Result<_>>()?;
    if data(CHECKSUM)? != checksum(text, stored.into_iter()) {
        return Err(damaged("it does not match its checksum"));
    }
    Ok((header, file))
}
