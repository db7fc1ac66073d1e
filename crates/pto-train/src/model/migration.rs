//! Brings an earlier version's header up to date. The tensors have not changed.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::network;

pub(super) fn upgrade(header: &mut Value, version: u64) -> serde_json::Result<()> {
    if version <= 1 {
        from_version_1(header)?;
    }
    if version <= 2 {
        from_version_2(header);
    }
    Ok(())
}

/// Version 2 had the trips and the linear program beside the problem, and not within it. A
/// variable without a row kept its coefficient by default.
fn from_version_2(header: &mut Value) {
    let Some(schema) = header.get_mut("schema").and_then(Value::as_object_mut) else { return };
    let priced = schema.remove("priced").unwrap_or(json!({}));
    let program = schema.remove("program").map(|text| json!({"program": text, "priced": priced}));
    if let Some(timing) = schema.get_mut("timing").and_then(Value::as_object_mut) {
        timing.insert("is_version_2".into(), true.into());
    }
    let fitted = program.or(schema.remove("trips"));
    if let Some(problem) = schema.get_mut("problem").and_then(Value::as_object_mut) {
        problem.insert("fitted".into(), fitted.into());
        if problem.get("kind").is_some_and(|kind| kind == "linear-program") {
            problem.entry("absent").or_insert("keep".into());
        }
    }
}

/// Version 1 had one encoding and one shape of network, and its members counted equally. It knew
/// of no clocks.
fn from_version_1(header: &mut Value) -> serde_json::Result<()> {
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
