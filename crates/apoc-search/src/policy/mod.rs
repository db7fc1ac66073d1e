//! Policies: they propose points of a search space and learn from the rewards.

mod distribution;
mod ppo2;
mod random;
mod reinforce;

pub use distribution::{Axis, Distribution};

use crate::{Error, Result};

/// Builds a policy that starts from a distribution.
pub type Build = fn(Distribution, Tuning) -> Box<dyn Policy>;

/// Every policy. A line here enrols one in configs and in the shared tests.
const POLICIES: &[(&str, Build)] =
    &[("reinforce", reinforce::build), ("ppo2", ppo2::build), ("random", random::build)];

/// Ask for points, tell their rewards.
pub trait Policy: Send {
    /// `count` points to try.
    fn ask(&mut self, count: usize) -> Vec<Vec<f64>>;

    /// The rewards of the points last asked for; higher is better, and a failure is not finite.
    fn tell(&mut self, points: &[Vec<f64>], rewards: &[f64]);

    /// The point that it would choose now.
    fn choice(&self) -> Vec<f64>;
}

/// How boldly a policy learns.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// The paper's η, in units of σ², so that a step is measured in the spread of the samples.
    pub step_size: f64,
    /// PPO2's ε.
    pub clip: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { step_size: 1.5, clip: 0.2 }
    }
}

/// The names that `search.policy` takes.
pub fn names() -> impl Iterator<Item = &'static str> {
    POLICIES.iter().map(|policy| policy.0)
}

/// The policy called `name`.
pub fn named(name: &str) -> Result<Build> {
    POLICIES.iter().find(|policy| policy.0 == name).map(|policy| policy.1).ok_or_else(|| {
        let names = names().collect::<Vec<_>>().join(", ");
        Error::Invalid(format!("search.policy is `{name}`; use one of {names}"))
    })
}

/// Rewards less their mean (the paper's baseline), over their spread, so that a step has no units.
/// A failure ranks with the worst.
fn advantages(rewards: &[f64]) -> Vec<f64> {
    let worst =
        rewards.iter().copied().filter(|reward| reward.is_finite()).reduce(f64::min).unwrap_or(0.0);
    let rewards: Vec<f64> =
        rewards.iter().map(|&r| if r.is_finite() { r } else { worst }).collect();
    let mean = rewards.iter().sum::<f64>() / rewards.len() as f64;
    let spread =
        (rewards.iter().map(|r| (r - mean).powi(2)).sum::<f64>() / rewards.len() as f64).sqrt();
    let level = spread <= 1e-12 * mean.abs();
    rewards.iter().map(|reward| if level { 0.0 } else { (reward - mean) / spread }).collect()
}
