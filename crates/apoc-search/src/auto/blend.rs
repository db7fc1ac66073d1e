//! The final model of a race: its survivors' fits on the folds and on all the data, with weights.

use pto_train::{Member, Model};
use serde::{Deserialize, Serialize};

use super::contender::Contender;
use super::weights::{HeldOut, normalized};
use crate::refit::Course;
use crate::runner::Runner;
use crate::{Candidate, Error, Result, Trained};

/// One kind of member in a blend, and what it was worth. Regrets are means over the instances that
/// were held out, in the target's units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Part {
    /// The predictor and its inputs, in words.
    pub predictor: String,
    /// Its loss, a line per term.
    pub loss: Vec<String>,
    /// Its share of the blend.
    pub share: f64,
    /// Its regret by itself.
    pub alone: f64,
    /// How much more regret the blend has without it; none if it is the only part.
    pub worth: Option<f64>,
}

/// The model in which `field` have these `shares`, and its candidates, largest share first.
pub(super) fn assemble(
    runner: &Runner,
    field: &[Contender],
    shares: &[f64],
) -> Result<(Trained, Vec<Candidate>)> {
    let study = runner.study;
    let mut kept: Vec<_> = shares.iter().zip(field).filter(|own| *own.0 > 0.0).collect();
    kept.sort_by(|a, b| b.0.total_cmp(a.0));
    let (shares, field): (Vec<f64>, Vec<Contender>) =
        kept.into_iter().map(|(a, b)| (*a, b.clone())).unzip();
    let held_out = HeldOut::new(study, &field)?;
    let weights = held_out.weights(&shares);
    let parts = parts(&held_out, &field, &shares, study.encoding().unit())?;

    let learns_all = study.options.refit != Some(false);
    let mut members: Vec<(f64, Member)> = Vec::new();
    for (own, weight) in field.iter().zip(&weights) {
        // The other folds learned from the validation data.
        let folds = if learns_all { &own.fits[..] } else { &own.fits[..1] };
        // Each fold left out some of the newest data, so the refit counts as much as all of them.
        let side = if own.refitted.is_some() { weight / 2.0 } else { *weight };
        members.extend(folds.iter().map(|fit| (side / folds.len() as f64, fit.member.clone())));
        members.extend(own.refitted.iter().map(|fit| (side, fit.member.clone())));
    }

    let unseen =
        weights.iter().zip(&field).map(|(&weight, own)| (weight, own.fits[0].member.clone()));
    let validation = match study.regret(&Model::blend(unseen)?, study.validation()) {
        Err(Error::Interrupted(_)) => return Err(runner.interrupted()),
        regret => regret?,
    };
    let forecasts = field.iter().all(|own| own.candidate.forecasts());
    let course = |(own, &weight): (&Contender, &f64)| {
        Course::new(study, &own.candidate, weight, own.advised_steps(study))
    };
    let trained = Trained {
        model: Model::blend(members)?,
        validation,
        forecasts,
        hardly_trained: None,
        parts,
        courses: field.iter().zip(&weights).map(course).collect(),
    };
    let shared = |(own, share): (Contender, f64)| Candidate { share: Some(share), ..own.candidate };
    Ok((trained, field.into_iter().zip(shares).map(shared).collect()))
}

fn parts(held_out: &HeldOut, field: &[Contender], shares: &[f64], unit: f64) -> Result<Vec<Part>> {
    let whole = held_out.regret(shares)?.mean();
    let part = |(at, own): (usize, &Contender)| {
        let mut others = shares.to_vec();
        others[at] = 0.0;
        let without =
            (field.len() > 1).then(|| held_out.regret(&normalized(others))).transpose()?;
        let Candidate { predictor, recipe, .. } = &own.candidate;
        Ok(Part {
            predictor: predictor.as_ref().map_or("a network".into(), |spec| spec.in_words()),
            loss: recipe.to_string().lines().map(|line| line.trim().into()).collect(),
            share: shares[at],
            alone: unit * own.regret(),
            worth: without.map(|regret| unit * (regret.mean() - whole)),
        })
    };
    field.iter().enumerate().map(part).collect()
}
