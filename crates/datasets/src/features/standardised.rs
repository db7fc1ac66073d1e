//! A target's past, measured from each item's own recent level in units of its own recent spread,
//! so that large and small items can share a model.
//!
//! A *surprise* is such a value less the item's effect for that weekday. Where instances are numbered,
//! every seventh stands for the same weekday.

use std::collections::HashMap;

use super::decaying::Decaying;
use crate::arrange::group::Group;
use crate::time;

/// The numbers for each target. The last two are the level and the spread, in the target's units.
pub(crate) const WIDTH: usize = 27;

/// The first sale of an item that never sold is any number of spreads.
const CLIP: f64 = 8.0;

#[derive(Clone, Copy, Default)]
struct Weekday {
    last: f64,
    effects: (Decaying<2>, Decaying<16>),
    error: Decaying<16>,
}

#[derive(Clone, Default)]
struct TargetPast {
    last: Option<[f64; 2]>,
    means: (Decaying<1>, Decaying<4>, Decaying<16>, Decaying<64>),
    deviation: Decaying<16>,
    surprise: f64,
    surprises: (Decaying<1>, Decaying<4>),
    errors: (Decaying<4>, Decaying<16>),
    zeros: Decaying<16>,
    weekdays: [Weekday; 7],
}

impl TargetPast {
    /// Its level and its spread, which is at least `floor`.
    fn norm(&self, floor: f64) -> [f64; 2] {
        let level = self.means.2.mean();
        [level, self.deviation.mean().max(0.02 * level.abs()).max(floor)]
    }

    /// The recent and the lasting effect of `weekday`.
    fn effects(&self, weekday: usize, spread: f64) -> [f64; 2] {
        let (recent, lasting) = self.weekdays[weekday % 7].effects;
        [recent.shrunk(spread / 2.0), lasting.shrunk(spread / 2.0)]
    }

    fn add(&mut self, value: f64, weekday: usize, floor: f64) {
        if self.last.is_some() {
            let [level, spread] = self.norm(floor);
            let score = (value - level) / spread;
            self.surprise = (score - self.effects(weekday, spread)[1]).clamp(-5.0, 5.0);
            let day = &mut self.weekdays[weekday];
            day.last = score;
            day.effects.0.add_weighted(score, spread);
            day.effects.1.add_weighted(score, spread);
            day.error.add_weighted(self.surprise.abs(), spread);
            self.surprises.0.add(self.surprise);
            self.surprises.1.add(self.surprise);
            self.errors.0.add(self.surprise.abs() * spread);
            self.errors.1.add(self.surprise.abs() * spread);
            self.deviation.add((value - level).abs());
        } else {
            self.deviation.add(value.abs() / 2.0);
        }
        self.last = Some([value, self.last.map_or(value, |last| last[0])]);
        self.means.0.add(value);
        self.means.1.add(value);
        self.means.2.add(value);
        self.means.3.add(value);
        self.zeros.add(f64::from(value == 0.0));
    }
}

/// What is known of one target in one series.
#[derive(Default)]
pub(super) struct Memory<'a> {
    items: HashMap<&'a str, TargetPast>,
    /// The least spread.
    floor: f64,
    /// The median level and spread in the last instance, which stand in for a new item's.
    typical: Option<[f64; 2]>,
    /// Means over the last instance's items, by their spreads: the last and the recent surprise,
    pooled: [f64; 2],
    /// and each weekday's effects.
    pooled_effects: [[f64; 2]; 7],
    /// The last item's surprise, which is the newest where items are slots of time.
    closing: f64,
    /// The pooled surprise of each date.
    by_day: HashMap<i64, f64>,
}

/// That of `group`, or else the one that its number stands for.
fn day_of(group: &Group, weekday: Option<usize>) -> usize {
    weekday.unwrap_or(time::weekday(group.when.day().unwrap_or(0)))
}

impl<'a> Memory<'a> {
    /// Adds the `value` of each row of `group`, but for those that are NaN.
    pub(super) fn add(
        &mut self,
        group: &'a Group,
        weekday: Option<usize>,
        value: impl Fn(usize) -> f64,
    ) {
        let (mut norms, mut pooled, mut effects) = (Vec::new(), [0.0; 2], [[0.0; 2]; 7]);
        let floor = self.floor.max(1e-12);
        for (value, item) in
            group.all().map(|(row, item)| (value(row), item)).filter(|pair| !pair.0.is_nan())
        {
            let past = self.items.entry(item).or_default();
            past.add(value, day_of(group, weekday), floor);
            let [level, spread] = past.norm(floor);
            pooled[0] += spread * past.surprise;
            pooled[1] += spread * past.surprises.1.shrunk(1e-9);
            for (day, sums) in effects.iter_mut().enumerate() {
                let [recent, lasting] = past.effects(day, spread);
                *sums = [sums[0] + spread * recent, sums[1] + spread * lasting];
            }
            self.closing = past.surprise;
            norms.push([level, spread]);
        }
        if norms.is_empty() {
            return;
        }
        let (total, middle) = (norms.iter().map(|norm| norm[1]).sum::<f64>(), norms.len() / 2);
        self.floor = 0.002 * total / norms.len() as f64;
        self.pooled = pooled.map(|sum| sum / total);
        self.pooled_effects = effects.map(|sums| sums.map(|sum| sum / total));
        self.typical =
            Some([0, 1].map(|at| {
                norms.select_nth_unstable_by(middle, |a, b| a[at].total_cmp(&b[at])).1[at]
            }));
        self.by_day.extend(group.when.date.and(group.when.day()).map(|day| (day, self.pooled[0])));
    }

    /// Appends the [`WIDTH`] features of `item` in `group`.
    pub(super) fn read(
        &self,
        group: &Group,
        weekday: Option<usize>,
        item: &str,
        out: &mut Vec<f64>,
    ) {
        let (stranger, day) = (TargetPast::default(), day_of(group, weekday));
        let known = self.items.get(item);
        let norm = known.map(|past| past.norm(self.floor.max(1e-12))).or(self.typical);
        let (past, [level, spread]) = (known.unwrap_or(&stranger), norm.unwrap_or([f64::NAN; 2]));
        let ([last, before], means) = (past.last.unwrap_or([level; 2]), past.means);
        let scores = [last, before, means.0.mean(), means.1.mean(), means.3.mean()]
            .map(|value| (value - level) / spread);
        let ([recent, lasting], surprises) = (past.effects(day, spread), past.surprises.1.mean());
        let later = [1, 2].map(|ahead| past.effects(day + ahead, spread)[1]);
        let weekly =
            [past.weekdays[day].last, recent, lasting, later[0], later[1], lasting * surprises];
        let errors = [past.errors.0.mean(), past.errors.1.mean()].map(|error| error / spread);
        let unrest = [errors[0], errors[1], past.weekdays[day].error.shrunk(spread / 2.0)]
            .map(|error| error - 1.0);
        let own = [past.surprise, past.surprises.0.mean(), surprises, past.zeros.mean()];
        // The same weekday a year ago, and the same date.
        let years = [364, 365].map(|days| {
            group.when.day().and_then(|day| self.by_day.get(&(day - days))).copied().unwrap_or(0.0)
        });
        let shared = self
            .pooled
            .into_iter()
            .chain(self.pooled_effects[day])
            .chain(years)
            .chain([self.closing]);
        let all = scores.into_iter().chain(weekly).chain(unrest).chain(own).chain(shared);
        out.extend(all.map(|number| if number.is_nan() { 0.0 } else { number.clamp(-CLIP, CLIP) }));
        out.extend([level, spread]);
    }
}
