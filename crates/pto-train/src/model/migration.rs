//! Brings an earlier version's header up to date. The tensors have not changed.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::network;

/// Version 1 had one encoding and one shape of network, and its members counted equally. It knew
/// of no clocks.
pub(super) fn from_version_1(header: &mut Value) -> serde_json::Result<()> {
    #[derive(Deserialize)]
    struct Networks {
        encoding: Value,
        hidden: Vec<usize>,
        calibrations: Vec<Value>,
    }

    let Networks { encoding, hidden, calibrations } = Networks::deserialize(&*header)?;
    let predictor = network::spec(&hidden);
    let member = |calibration| json!({"predictor": predictor, "encoding": 0, "weight": 1.0, "calibration": calibration});
    let members: Value = calibrations.into_iter().map(member).collect();
    if let Some(schema) = header.get_mut("schema").and_then(Value::as_object_mut) {
        schema.insert("timing".into(), json!({"basis": "stored"}));
    }
    if let Some(header) = header.as_object_mut() {
        header.extend([("encodings".into(), json!([encoding])), ("members".into(), members)]);
    }
    Ok(())
}
