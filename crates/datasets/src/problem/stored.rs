//! A problem as a model stores it: its keys, and beside them what its kind fitted.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::ProblemSpec;

#[derive(Serialize, Deserialize)]
struct Stored<Keys> {
    #[serde(skip_serializing_if = "Option::is_none")]
    fitted: Option<Value>,
    #[serde(flatten)]
    keys: Keys,
}

pub(crate) fn serialize<S: Serializer>(keys: &ProblemSpec, to: S) -> Result<S::Ok, S::Error> {
    Stored { fitted: keys.kind().fitted(), keys }.serialize(to)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<ProblemSpec, D::Error> {
    let Stored { fitted, mut keys } = Stored::<ProblemSpec>::deserialize(from)?;
    if let Some(fitted) = fitted {
        keys.kind_mut().restore(fitted).map_err(D::Error::custom)?;
    }
    Ok(keys)
}
