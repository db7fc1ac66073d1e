//! The user's inputs stay in Python, in any shape. The only feature here is an instance's number.

use std::collections::HashMap;
use std::sync::Arc;

use datasets::{Encoding, Input, Instance, Scenario};
use pto_solvers::Problem;
use pto_train::{Error, Result};

pub fn instance(number: usize, problem: Arc<dyn Problem>) -> datasets::Result<Instance> {
    Instance::new(number.to_string(), vec![number as f64; problem.size()], problem)
}

/// Each instance's number, by what scaling makes of it.
pub struct Numbering(HashMap<u32, usize>);

impl Numbering {
    pub fn new(encoding: &Encoding, scenarios: &[Scenario]) -> Result<Self> {
        let mut numbers = HashMap::new();
        for (number, scenario) in scenarios.iter().enumerate() {
            if numbers.insert(key(&encoding.encode(&scenario.instance)?), number).is_some() {
                return Err(Error::Invalid("`y` has too many instances; give fewer".into()));
            }
        }
        Ok(Self(numbers))
    }

    pub fn of(&self, input: &Input) -> Result<usize> {
        let unknown = || Error::Invalid("an instance is not one of the search's".into());
        self.0.get(&key(input)).copied().ok_or_else(unknown)
    }
}

fn key(input: &Input) -> u32 {
    let mut row = Vec::new();
    input.append_dense(&mut row);
    row[0].to_bits()
}
