//! The paper's Algorithm 1: a policy samples losses, and learns from their held-out regret.

use atgp_loss::Recipe;

use super::space::Space;
use crate::curves::Curves;
use crate::policy::{self, Distribution, Tuning};
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Effort, Outlook, Result, SearchOptions, SpaceKind, Study};

const SAMPLES: usize = 8;
const TRIAL_SHARE: f64 = 0.4;
/// The rounds, samples and trial share of a brief search.
const BRIEF: (usize, usize, f64) = (2, 4, 0.12);
/// The default rounds add up to about this much work, within [`ROUNDS`].
const WORK: f64 = 15e9;
const ROUNDS: (f64, f64) = (2.0, 6.0);

/// The settled options of Algorithm 1.
pub(crate) struct Rounds<'a> {
    options: &'a SearchOptions,
    /// A loss that costs about as much as those that will be sampled.
    typical: Recipe,
    count: usize,
    samples: usize,
    share: f64,
}

impl<'a> Rounds<'a> {
    pub(crate) fn new(study: &Study, options: &'a SearchOptions, typical: &Recipe) -> Self {
        // Beside other predictors, the rounds are few and short unless the options ask for more.
        let is_brief = study.learners.open.is_some()
            && !options.steers_policy()
            && options.effort < Effort::Thorough;
        let samples = options.samples.unwrap_or(if is_brief { BRIEF.1 } else { SAMPLES });
        let share = options.trial_share.unwrap_or(if is_brief { BRIEF.2 } else { TRIAL_SHARE });
        let affordable = WORK / (study.budget().work(typical) * share * samples as f64);
        let affordable = affordable.clamp(ROUNDS.0, ROUNDS.1) as usize;
        let count = options.rounds.unwrap_or(match options.effort {
            Effort::Thorough => 2 * affordable,
            Effort::Quick if options.space == SpaceKind::Mixed => 0,
            _ if is_brief && study.folds.has_distributions() => 0,
            _ if is_brief => BRIEF.0,
            _ => affordable,
        });
        Self { options, typical: typical.clone(), count, samples, share }
    }

    pub(crate) fn trials(&self) -> usize {
        self.count * self.samples
    }

    pub(crate) fn outlook(&self, study: &Study) -> Outlook {
        let typical = std::slice::from_ref(&self.typical);
        Outlook::of_trials(study, typical, self.trials(), self.share, false)
    }

    /// The policy's final choice, θ_T. A round's samples share a seed, and are scored on the fold
    /// that `fold` gives for the round.
    pub(crate) fn run(
        &self,
        runner: &mut Runner,
        space: &dyn Space,
        fold: impl Fn(usize) -> usize,
        seed: u64,
    ) -> Result<Candidate> {
        let (study, options, default) = (runner.study, self.options, Tuning::default());
        let steps = self.trials() as f64 * self.share * study.steps(&self.typical) as f64;
        runner.observer.begin("searching the loss", steps as usize);
        let tuning = Tuning {
            step_size: options.step_size.unwrap_or(default.step_size),
            clip: options.clip.unwrap_or(default.clip),
        };
        let start = Distribution::new(space.axes(), Stream::Policy.seed(seed, 0));
        let mut policy =
            policy::named(options.policy.as_deref().unwrap_or("reinforce"))?(start, tuning);
        for round in 0..self.count {
            if runner.out_of_time() {
                break;
            }
            let (points, seed) = (policy.ask(self.samples), Stream::Round.seed(seed, round));
            let trial = |point: &Vec<f64>| {
                study.trial(&space.candidate(point), seed, self.share).on(Some(fold(round)))
            };
            let fits =
                runner.run(&format!("round {}", round + 1), points.iter().map(trial).collect())?;
            if runner.out_of_time() {
                break;
            }
            let rewards: Vec<f64> =
                fits.iter().map(|fit| -Curves::new(fit.as_slice()).lowest()).collect();
            policy.tell(&points, &rewards);
            let regret = -rewards.iter().copied().fold(f64::NEG_INFINITY, f64::max)
                * study.encoding().unit();
            tracing::info!(round = round + 1, regret, "best of the round");
        }
        Ok(space.candidate(&policy.choice()))
    }
}
