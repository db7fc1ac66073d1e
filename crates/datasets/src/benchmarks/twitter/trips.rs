//! `instances.pickle`: for each fold, a numbered dictionary of (source, destination) pairs.

use std::io::Read;

use serde_pickle::{DeOptions, HashableValue, Value};

#[derive(Debug, Clone)]
pub(super) struct Trip {
    pub source: usize,
    pub destination: usize,
    pub fold: &'static str,
}

pub(super) fn parse(pickle: &mut dyn Read, nodes: usize) -> Result<Vec<Trip>, String> {
    // With this option, a call in the pickle is read as the tuple of its arguments.
    let options = DeOptions::new().keep_restore_state();
    let root = serde_pickle::value_from_reader(pickle, options).map_err(|e| e.to_string())?;
    let Value::Dict(folds) = root else {
        return Err("it is not a dictionary of folds".into());
    };
    let mut trips = Vec::new();
    for fold in ["train", "validation", "test"] {
        let Some(Value::Dict(pairs)) = folds.get(&HashableValue::String(fold.into())) else {
            return Err(format!("there is no `{fold}` fold"));
        };
        for (key, pair) in pairs {
            let (source, destination) = ends(pair)
                .filter(|&(source, destination)| source.max(destination) < nodes)
                .ok_or_else(|| format!("{fold} trip {key} is not a pair of nodes below {nodes}"))?;
            trips.push(Trip { source, destination, fold });
        }
    }
    Ok(trips)
}

fn ends(pair: &Value) -> Option<(usize, usize)> {
    let (source, destination) = two(pair)?;
    Some((node(source)?, node(destination)?))
}

/// Some nodes are Python integers. The rest are NumPy's, pickled as the call `scalar(dtype, bytes)`.
fn node(value: &Value) -> Option<usize> {
    let number = match (value, two(value)) {
        (Value::I64(number), _) => *number,
        (_, Some((_dtype, Value::Bytes(bytes)))) => i64::from_le_bytes(bytes[..].try_into().ok()?),
        _ => return None,
    };
    number.try_into().ok()
}

fn two(tuple: &Value) -> Option<(&Value, &Value)> {
    match tuple {
        Value::Tuple(values) if values.len() == 2 => Some((&values[0], &values[1])),
        _ => None,
    }
}
