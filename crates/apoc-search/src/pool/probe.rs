//! Which costs the real solver is asked about.

use atgp_loss::{Component, Recipe, Term};
use pto_solvers::{Decision, Error, Result, Task};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::halt::Halt;

/// The solves per task in one round.
pub(crate) const PROBES: usize = 2;
/// The rounds take these in turn: the share of a full training that the pilot gets, and the
/// standard deviation of the noise on its predictions.
const SHARE_AND_NOISE: [(f64, f64); 3] = [(0.2, 0.35), (0.4, 1.0), (0.1, 0.6)];

/// The loss of the pilot whose predictions `round` solves for, and its share of a full training.
///
/// The first needs no solver. The others learn against the pool so far and exploit its gaps, as a
/// trial would, so their true decisions are the ones that it lacks most.
pub(super) fn pilot(round: usize) -> (Recipe, f64) {
    let rows = |rows| Term::new(rows).with_gamma(1.5).with_gap(0.4).weighted(1.0);
    let decisions = rows(Component::decisions(4, 0.35, 1.0));
    let recipe = match round % 4 {
        0 if round == 0 => Recipe::baseline("l2", None),
        0 => Recipe::new([rows(Component::pairs(6)), decisions]),
        2 => Recipe::new([decisions]),
        _ => Recipe::baseline("spo-plus", None),
    };
    (recipe, SHARE_AND_NOISE[round % SHARE_AND_NOISE.len()].0)
}

/// What one round found for one task. A solve that failed, or was skipped, leaves a gap.
#[derive(Debug)]
pub(crate) struct Probed {
    /// The decision under a noisy copy of the prediction, which decision rows ask for.
    pub(super) blind: Option<Decision>,
    /// The one under `2ĉ − c`, which SPO+ asks for: it looks good and is bad.
    pub(super) informed: Option<Decision>,
    /// Why a solve failed.
    pub(crate) failure: Option<Error>,
}

impl Probed {
    pub(super) fn whole(&self) -> Option<[Decision; PROBES]> {
        Some([self.blind.clone()?, self.informed.clone()?])
    }

    pub(super) fn from_whole(all: Vec<Decision>) -> Option<Self> {
        let [blind, informed] = <[Decision; PROBES]>::try_from(all).ok()?.map(Some);
        Some(Self { blind, informed, failure: None })
    }

    pub(crate) fn has(&self) -> [bool; PROBES] {
        [self.blind.is_some(), self.informed.is_some()]
    }
}

/// Makes the `wanted` solves of `task` around the `predicted` costs.
pub(super) fn probe(
    task: &Task,
    [truth, predicted]: [&[f64]; 2],
    wanted: [bool; PROBES],
    round: usize,
    seed: u64,
    halt: &Halt,
) -> Result<Probed> {
    let mut failure = None;
    let mut solve = |is_wanted: bool, costs: Vec<f64>| {
        if !is_wanted {
            return Ok(None);
        }
        halt.check()?;
        let mut decision = Decision::new();
        match task.problem().minimize(&costs, &mut decision) {
            Ok(_) => Ok(Some(decision)),
            Err(error) if error.is_reported() => Err(error),
            Err(error) => {
                failure = Some(error);
                Ok(None)
            }
        }
    };
    let sigma = SHARE_AND_NOISE[round % SHARE_AND_NOISE.len()].1;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let perturb = |guess: &f64| guess + sigma * random.sample::<f64, _>(StandardNormal);
    let reflected = predicted.iter().zip(truth).map(|(guess, cost)| 2.0 * guess - cost);
    let blind = solve(wanted[0], predicted.iter().map(perturb).collect())?;
    let informed = solve(wanted[1], reflected.collect())?;
    Ok(Probed { blind, informed, failure })
}
