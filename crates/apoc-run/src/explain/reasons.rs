//! The columns that most moved each item against the others.
//!
//! A column's effect on an item is its prediction, less its mean prediction when that column's values
//! are handed round the instance. What moves all items alike has no effect.

use datasets::{Instance, Source};
use pto_train::Model;

use super::Reason;
use crate::Result;

const REASONS: usize = 3;
/// Each item is given the values of at most this many others.
const DONORS: usize = 24;
/// An effect below this share of the predictions' range is no reason.
const LEAST: f64 = 0.005;

pub(super) fn of_items(
    model: &Model,
    sources: &[Source],
    instance: &Instance,
) -> Result<Vec<Vec<Reason>>> {
    let predicted = model.predict([instance])?.concat();
    let (size, donors) = (predicted.len(), DONORS.min(predicted.len() - 1));
    let shifts: Vec<usize> = (1..=donors).map(|step| step * size / (donors + 1)).collect();
    let range = predicted.iter().copied().fold(f64::MIN, f64::max)
        - predicted.iter().copied().fold(f64::MAX, f64::min);
    let mut reasons = vec![Vec::new(); size];
    for source in sources.iter().filter(|source| donors > 0 && source.varies_in(instance)) {
        let vary =
            |&shift: &usize| source.vary(instance, |item| (instance, (item + shift) % size), shift);
        let varied: Vec<Instance> = shifts.iter().map(vary).collect();
        let mut effects = predicted.clone();
        for (mut others, &shift) in model.predict(&varied)?.into_iter().zip(&shifts) {
            source.restore(&mut others, shift);
            effects
                .iter_mut()
                .zip(others)
                .for_each(|(effect, other)| *effect -= other / donors as f64);
        }
        let mean = effects.iter().sum::<f64>() / size as f64;
        for (of_item, effect) in
            reasons.iter_mut().zip(effects.into_iter().map(|effect| effect - mean))
        {
            if effect.abs() > LEAST * range {
                of_item.push(Reason { column: source.name().into(), effect });
                of_item.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
                of_item.truncate(REASONS);
            }
        }
    }
    Ok(reasons)
}
