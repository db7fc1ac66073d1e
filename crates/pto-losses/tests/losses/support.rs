//! Small random problems, and short ways to evaluate a loss on them.

use std::sync::Arc;

use pto_losses::{Kind, Loss, Setup};
use pto_solvers::{Decision, Problem, Relaxation, Sense, TopK};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

pub type Rng = Xoshiro256PlusPlus;
/// Problems that share a cost vector.
pub type Problems = Vec<Arc<dyn Problem>>;

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub fn normals(rng: &mut Rng, count: usize) -> Vec<f64> {
    (0..count).map(|_| rng.sample(StandardNormal)).collect()
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

pub fn build(kind: &Kind, parameter: Option<f64>) -> Box<dyn Loss> {
    kind.build(parameter, &Setup::new(7)).unwrap()
}

pub fn kinds_for(problems: &Problems) -> impl Iterator<Item = &'static Kind> {
    Kind::all().iter().filter(|kind| kind.check(&*problems[0]).is_ok())
}

/// Each value of the grid, or the one way to build a loss that has no parameter.
pub fn parameters(kind: &Kind) -> Vec<Option<f64>> {
    kind.parameter().map_or(vec![None], |own| own.grid.iter().copied().map(Some).collect())
}

pub fn top_k(size: usize, k: usize) -> Problems {
    vec![Arc::new(TopK::new(size, k, Sense::Min).unwrap())]
}

/// One family of each structure.
pub fn families(_rng: &mut Rng) -> Vec<(&'static str, Problems)> {
    vec![("top-k", top_k(8, 3))]
}

/// The same constraints in the other sense.
#[derive(Debug)]
struct Flipped(Arc<dyn Problem>);

impl Problem for Flipped {
    fn size(&self) -> usize {
        self.0.size()
    }

    fn sense(&self) -> Sense {
        if self.0.sense() == Sense::Min { Sense::Max } else { Sense::Min }
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> pto_solvers::Result<bool> {
        self.0.minimize(costs, decision)
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        self.0.relaxation()
    }
}

pub fn flipped(problems: &Problems) -> Problems {
    problems.iter().map(|problem| Arc::new(Flipped(problem.clone())) as _).collect()
}
