//! The final trainings of some chosen candidates, and the model that they make.

use pto_train::{Fit, Hedge, Member, Model};

use super::refit::Refit;
use super::weights::HeldOut;
use super::{Shortfall, Trained, final_trial};
use crate::race::Entrant;
use crate::runner::{Runner, Single};
use crate::trial::Stream;
use crate::{Candidate, Error, Result, Study, Trial};

/// The candidates of one model, largest share first.
pub(super) struct Blend {
    pub(super) parts: Vec<Entrant>,
    /// How many predictors it averages, which the parts take in turn. With none, each part has its
    /// fit on every fold and one refit.
    pub(super) size: Option<usize>,
    pub(super) refits: bool,
}

impl Blend {
    /// The seeds of the final trainings of the part at this `position`.
    fn seeds(&self, position: usize, seed: u64) -> Vec<u64> {
        match self.size {
            Some(size) => (position..size)
                .step_by(self.parts.len())
                .map(|member| Stream::Final.seed(seed, member))
                .collect(),
            None => self.refits.then(|| Stream::Rung.seed(seed, usize::MAX)).into_iter().collect(),
        }
    }

    /// Each part's final trainings.
    pub(super) fn trials(&self, study: &Study, seed: u64) -> Vec<Vec<Trial>> {
        let of_part = |(position, Entrant { candidate, fits }): (usize, &Entrant)| {
            let trial = |seed| match self.refits {
                true => Refit::new(study, candidate, fits).trial(study, seed, 1.0),
                false => final_trial(study, candidate, seed),
            };
            self.seeds(position, seed).into_iter().map(trial).collect()
        };
        self.parts.iter().enumerate().map(of_part).collect()
    }

    /// The model, given the `finals` of each part that finished, and the candidates that are in it.
    pub(super) fn assemble(
        self,
        runner: &Runner,
        finals: Vec<Vec<Fit>>,
    ) -> Result<(Trained, Vec<Candidate>)> {
        let study = runner.study;
        let (weights, parts, hedge) = match self
            .parts
            .iter()
            .map(|part| part.candidate.share)
            .collect::<Option<Vec<f64>>>()
        {
            Some(shares) if !shares.is_empty() => {
                let held_out = HeldOut::new(study, &self.parts)?;
                (held_out.weights(&shares), held_out.parts(&shares)?, held_out.hedge(&shares)?)
            }
            _ => (
                finals.iter().map(|fits| fits.len().max(1) as f64).collect(),
                Vec::new(),
                Hedge::default(),
            ),
        };
        let (mut members, mut unseen, mut refits) = (Vec::new(), Vec::new(), Vec::new());
        for ((Entrant { candidate, fits }, finals), weight) in
            self.parts.iter().zip(&finals).zip(weights)
        {
            let first = &fits[..fits.len().min(1)];
            let folds = match self.size {
                // The other folds learned from the validation data.
                None if self.refits => fits,
                Some(_) if !finals.is_empty() => &[][..],
                _ => first,
            };
            // Each fold left out some of the newest data, so the refit counts as much as all of them.
            let side = if folds.is_empty() || finals.is_empty() { weight } else { weight / 2.0 };
            members.extend(shared(side, folds).chain(shared(side, finals)));
            unseen.extend(shared(
                weight,
                if self.refits || finals.is_empty() { first } else { finals },
            ));
            let (copies, advice) =
                (finals.len().max(1), if fits.is_empty() { finals } else { fits });
            refits.extend(vec![
                (weight / copies as f64, Refit::new(study, candidate, advice));
                copies
            ]);
        }
        if members.is_empty() {
            return best_single(runner);
        }
        let losses: Vec<Candidate> = self.parts.into_iter().map(|part| part.candidate).collect();
        let shortfall =
            |loss: &Candidate| Shortfall::of(study, loss, study.trial(loss, 0, 1.0).steps);
        let trained = Trained {
            validation: validate(runner, &study.blend(unseen)?.with_hedge(hedge))?,
            model: study.blend(members)?.with_hedge(hedge),
            forecasts: study.folds.has_distributions() || losses.iter().all(Candidate::forecasts),
            hardly_trained: losses
                .iter()
                .map(shortfall)
                .reduce(|first, next| next.and(first))
                .flatten(),
            parts,
            refits,
        };
        Ok((trained, losses))
    }
}

/// The members of `fits`, with equal parts of `weight`.
fn shared(weight: f64, fits: &[Fit]) -> impl Iterator<Item = (f64, Member)> {
    fits.iter().map(move |fit| (weight / fits.len() as f64, fit.member.clone()))
}

fn validate(runner: &Runner, model: &Model) -> Result<pto_solvers::Regret> {
    match runner.study.validate(model) {
        Err(Error::Interrupted(_)) => Err(runner.interrupted()),
        regret => regret,
    }
}

/// The model of the best single trial, for when time ran out before any final training ended.
fn best_single(runner: &Runner) -> Result<(Trained, Vec<Candidate>)> {
    let best = runner.best_single().filter(|_| runner.out_of_time());
    let Single { trial: Trial { candidate, steps, .. }, member } =
        best.ok_or_else(|| runner.all_failed())?;
    let (study, model) = (runner.study, runner.study.model(vec![member])?);
    let trained = Trained {
        validation: validate(runner, &model)?,
        model,
        forecasts: candidate.forecasts(),
        hardly_trained: Shortfall::of(study, &candidate, steps),
        parts: Vec::new(),
        refits: vec![(1.0, Refit::new(study, &candidate, &[]).at_most(steps))],
    };
    Ok((trained, vec![candidate]))
}
