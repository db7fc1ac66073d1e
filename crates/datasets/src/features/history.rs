//! Features from each item's past: its last values and decaying means, plain and relative to the
//! other items of the same instance.

use std::collections::HashMap;

use super::decaying::Decaying;
use super::drivers::{self, Driver};
use super::outliers::Fences;
use super::past::{Entry, Known, Past, older};
use super::standardised::{self, Memory};
use crate::time::{DAY, REPEAT};
use crate::{History, Result};

/// The features that do not depend on an instance's level: the item's last distance from the
/// instance's mean and three decaying means of it, four of its z-score, of which one keeps to the
/// weekday, how long it has been away, and how often it has been seen. Half-lives count the item's own
/// appearances, so that items may come and go.
const RELATIVE: usize = 10;
/// The target's last two values, three decaying means, and its last value on the same weekday.
const LEVELS: usize = 6;
/// An outcome's last value and two decaying means.
const PER_OUTCOME: usize = 3;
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
struct ItemPast {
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
    /// Its features in an instance on `weekday`, when `known` instances are known.
    fn read(&self, weekday: Option<usize>, known: usize, out: &mut Vec<f64>) {
        let (level, distance, score) = (self.level.read(), self.distance.read(), self.score.read());
        let (that_day, its_score) = weekday.map(|day| self.weekdays[day]).unwrap_or_default();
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
        out.extend(level[..5].iter().chain([&that_day.unwrap_or(f64::NAN)]));
    }

    fn read_outcomes(&self, outcomes: usize, out: &mut Vec<f64>) {
        for at in 0..outcomes {
            let trace = self.outcomes.get(at).map_or([f64::NAN; 6], Trace::read);
            out.extend([trace[0], trace[3], trace[4]]);
        }
    }
}

fn weekday(entry: &Entry) -> Option<usize> {
    Some(entry.group.when.date?.div_euclid(DAY).rem_euclid(7) as usize)
}

impl History {
    /// The widths of its two runs of features for this many `targets`: those that are relative and
    /// the rest, or if it is standardised those of the outcomes and those of the targets.
    pub(crate) fn widths(&self, targets: usize) -> [usize; 2] {
        let outcomes = PER_OUTCOME * self.outcomes.len();
        match self.standardised {
            true => [outcomes + drivers::WIDTH * self.drivers.len(), targets * standardised::WIDTH],
            false => [RELATIVE, LEVELS + outcomes],
        }
    }

    /// The column behind each run of its features, and the run's length.
    pub(crate) fn sources<'a>(&'a self, targets: &[&'a str]) -> Vec<(&'a str, usize)> {
        let outcomes = self.outcomes.iter().map(|name| (name.as_str(), PER_OUTCOME));
        match self.standardised {
            true => {
                let drivers = self.drivers.iter().map(|name| (name.as_str(), drivers::WIDTH));
                outcomes
                    .chain(drivers)
                    .chain(targets.iter().map(|&name| (name, standardised::WIDTH)))
                    .collect()
            }
            false => [(targets[0], RELATIVE + LEVELS)].into_iter().chain(outcomes).collect(),
        }
    }

    /// Settles how to count, from the table that a model is trained on.
    pub(crate) fn settle(&mut self, past: &Past) {
        self.step = past.step();
        self.length = past.series.iter().map(Vec::len).max().unwrap_or(0);
    }

    /// The features of each row of the table, row after row, with NaN for what is not known. Only the
    /// `wanted` rows are filled in.
    pub(crate) fn features(
        &self,
        past: &Past,
        targets: &[&str],
        fences: &Fences,
        wanted: &[bool],
    ) -> Result<Vec<f64>> {
        let targets: Vec<Known> =
            targets.iter().map(|name| past.known(name)).collect::<Result<_>>()?;
        let outcomes: Vec<Known> =
            self.outcomes.iter().map(|name| past.known(name)).collect::<Result<_>>()?;
        let features: Vec<Known> =
            self.drivers.iter().map(|name| past.known(name)).collect::<Result<_>>()?;
        let (width, stranger) =
            (self.widths(targets.len()).iter().sum::<usize>(), ItemPast::default());
        // Zeros take no memory until they are written.
        let (mut rows, mut of_row) = (vec![0.0; width * wanted.len()], Vec::new());
        for entries in &past.series {
            let (mut pasts, mut known) = (HashMap::<&str, ItemPast>::new(), 0);
            let mut drivers: Vec<Driver> = features.iter().map(|_| Driver::default()).collect();
            let mut memories: Vec<_> =
                targets.iter().filter(|_| self.standardised).map(|_| Memory::default()).collect();
            for (at, entry) in entries.iter().enumerate().filter(|entry| entry.1.index.is_some()) {
                while known < older(entries, at, self.delay, self.step) {
                    let value = |target: usize, row| match targets[target].at(&entries[known], row)
                    {
                        value if target == 0 => fences.winsorise(value),
                        value => value,
                    };
                    if !self.standardised || !outcomes.is_empty() {
                        remember(
                            &mut pasts,
                            (known, &entries[known]),
                            |row| value(0, row),
                            &outcomes,
                        );
                    }
                    for (target, memory) in memories.iter_mut().enumerate() {
                        memory.add(entries[known].known(), |row| value(target, row));
                    }
                    for (driver, feature) in drivers.iter_mut().zip(&features) {
                        driver.add(entries[known].known(), |row| feature.at(&entries[known], row));
                    }
                    known += 1;
                }
                for (row, item) in entry.group.all().filter(|member| wanted[member.0]) {
                    of_row.clear();
                    // The hour that a clock repeats has the past of that hour.
                    let item_past = pasts.get(item.trim_end_matches(REPEAT)).unwrap_or(&stranger);
                    if !self.standardised {
                        item_past.read(weekday(entry), known, &mut of_row);
                    }
                    item_past.read_outcomes(outcomes.len(), &mut of_row);
                    of_row.extend(
                        drivers
                            .iter()
                            .zip(&features)
                            .flat_map(|(driver, feature)| driver.read(item, feature.now(row))),
                    );
                    memories.iter().for_each(|memory| memory.read(entry.group, item, &mut of_row));
                    rows[row * width..][..width].copy_from_slice(&of_row);
                }
            }
        }
        Ok(rows)
    }
}

/// Adds what came true in `entry`, the instance at `position` of its series.
fn remember<'a>(
    pasts: &mut HashMap<&'a str, ItemPast>,
    (position, entry): (usize, &Entry<'a>),
    target: impl Fn(usize) -> f64,
    outcomes: &[Known],
) {
    let values = || entry.known().all().map(|(row, _)| target(row)).filter(|value| !value.is_nan());
    let count = values().count() as f64;
    let mean = values().sum::<f64>() / count;
    let spread = (values().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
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
        let score = if spread > 1e-12 * mean.abs() { (value - mean) / spread } else { 0.0 };
        item_past.level.add(value);
        item_past.distance.add(value - mean);
        item_past.score.add(score);
        if let Some(day) = weekday(entry) {
            item_past.weekdays[day].0 = Some(value);
            item_past.weekdays[day].1.add(score);
        }
        (item_past.seen, item_past.until) = (item_past.seen + 1, position + 1);
    }
}
