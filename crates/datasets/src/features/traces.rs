//! Each item's last values and decaying means, plain and relative to the other items of its instance.

use std::collections::HashMap;

use super::decaying::Decaying;
use super::moments::Moments;
use super::past::{Entry, Known};

/// The features that do not depend on an instance's level: the item's last distance from the
/// instance's mean and three decaying means of it, four of its z-score, of which one keeps to the
/// weekday, how long it has been away, and how often it has been seen. Half-lives count the item's own
/// appearances, so that items may come and go.
pub(super) const RELATIVE: usize = 10;
/// The target's last two values, three decaying means, and its last value on the same weekday.
pub(super) const LEVELS: usize = 6;
/// An outcome's last value and two decaying means.
pub(super) const PER_OUTCOME: usize = 3;
/// The first of the relative features, which leave out the two that count appearances.
pub(super) const MEANS: usize = 8;
/// With fewer earlier instances than this, the longer means are unsettled.
pub(crate) const ENOUGH: usize = 16;

/// The last two values of one quantity, and its decaying means.
#[derive(Clone, Default)]
struct Trace {
    last: [Option<f64>; 2],
    means: (Decaying<1>, Decaying<4>, Decaying<16>, Decaying<64>),
}

impl Trace {
    fn add(&mut self, value: f64) {
        self.last = [Some(value), self.last[0]];
        self.means.0.add(value);
        self.means.1.add(value);
        self.means.2.add(value);
        self.means.3.add(value);
    }

    /// The last value, the one before it, and the means from the shortest to the longest.
    fn read(&self) -> [f64; 6] {
        let ([last, before], means) =
            (self.last.map(|value| value.unwrap_or(f64::NAN)), self.means);
        [last, before, means.0.mean(), means.1.mean(), means.2.mean(), means.3.mean()]
    }
}

/// What is known of one item.
#[derive(Clone, Default)]
pub(super) struct ItemPast {
    level: Trace,
    distance: Trace,
    score: Trace,
    /// Its last value and its z-score on each weekday.
    weekdays: [(Option<f64>, Decaying<4>); 7],
    outcomes: Vec<Trace>,
    seen: usize,
    /// The position of the instance after its last one.
    until: usize,
}

impl ItemPast {
    /// Its [`RELATIVE`] features in an instance on `weekday`, when `known` instances are known.
    pub(super) fn read_relative(&self, weekday: Option<usize>, known: usize, out: &mut Vec<f64>) {
        let (distance, score) = (self.distance.read(), self.score.read());
        let its_score = weekday.map(|day| self.weekdays[day].1).unwrap_or_default();
        let away = if self.seen == 0 { f64::NAN } else { ((known - self.until) as f64).sqrt() };
        out.extend([
            distance[0],
            distance[2],
            distance[3],
            distance[4],
            score[3],
            score[4],
            score[5],
        ]);
        out.extend([its_score.mean(), away, self.seen.min(ENOUGH) as f64]);
    }

    pub(super) fn read_levels(&self, weekday: Option<usize>, out: &mut Vec<f64>) {
        out.extend(&self.level.read()[..5]);
        out.push(weekday.and_then(|day| self.weekdays[day].0).unwrap_or(f64::NAN));
    }

    pub(super) fn read_outcomes(&self, outcomes: usize, out: &mut Vec<f64>) {
        for at in 0..outcomes {
            let trace = self.outcomes.get(at).map_or([f64::NAN; 6], Trace::read);
            out.extend([trace[0], trace[3], trace[4]]);
        }
    }
}

/// Adds what came true in `entry`, the instance at `position` of its series.
pub(super) fn remember<'a>(
    pasts: &mut HashMap<&'a str, ItemPast>,
    (position, entry): (usize, &Entry<'a>),
    weekday: Option<usize>,
    target: impl Fn(usize) -> f64,
    outcomes: &[Known],
) {
    let moments = Moments::of(entry.known().all().map(|(row, _)| target(row)));
    for (row, item) in entry.known().all() {
        let item_past = pasts.entry(item).or_default();
        item_past.outcomes.resize(outcomes.len(), Trace::default());
        for (trace, outcome) in item_past.outcomes.iter_mut().zip(outcomes) {
            Some(outcome.at(entry, row))
                .filter(|value| !value.is_nan())
                .into_iter()
                .for_each(|value| trace.add(value));
        }
        let value = target(row);
        if value.is_nan() {
            continue;
        }
        let score = moments.score(value);
        item_past.level.add(value);
        item_past.distance.add(value - moments.mean);
        item_past.score.add(score);
        if let Some(day) = weekday {
            item_past.weekdays[day].0 = Some(value);
            item_past.weekdays[day].1.add(score);
        }
        (item_past.seen, item_past.until) = (item_past.seen + 1, position + 1);
    }
}
