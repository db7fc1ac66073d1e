//! Weights as bytes, and as text for serde: exact, and far quicker than a list of numbers.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub(crate) fn to_bytes(weights: &[f32]) -> Vec<u8> {
    weights.iter().flat_map(|weight| weight.to_le_bytes()).collect()
}

/// None unless `bytes` are whole, finite numbers.
pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Vec<f32>> {
    let (whole, rest) = bytes.as_chunks();
    let weights: Vec<f32> = whole.iter().map(|&four| f32::from_le_bytes(four)).collect();
    (rest.is_empty() && weights.iter().all(|weight| weight.is_finite())).then_some(weights)
}

pub(crate) fn serialize<S: Serializer>(weights: &[f32], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&BASE64_STANDARD.encode(to_bytes(weights)))
}

pub(crate) fn deserialize<'a, D: Deserializer<'a>>(text: D) -> Result<Vec<f32>, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(text)?).map_err(D::Error::custom)?;
    from_bytes(&bytes).ok_or_else(|| D::Error::custom("the weights are not finite 32-bit numbers"))
}
