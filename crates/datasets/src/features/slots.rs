//! The past of ordered items: what a slot can learn from the rest of the last instance, and from days like its own.
//!
//! All but one are z-scores within their instance, so they hold when its level and its spread drift.

use std::collections::HashMap;

use super::decaying::Decaying;

use super::moments::Moments;
use crate::arrange::group::Group;
use crate::time::{SATURDAY, SUNDAY};

pub(super) const WIDTH: usize = AROUND.len() + 6;
const AROUND: [isize; 5] = [-2, -1, 0, 1, 2];
/// The closing trend is over this share of the instance.
const CLOSING_SHARE: usize = 12;
/// A closing value is at most this many spreads from its usual one.
const CLIP: f64 = 8.0;

#[derive(Clone, Copy, Default)]
struct SlotPast {
    /// Its last score, with its neighbours'.
    around: Option<[f64; AROUND.len()]>,
    weekdays: [Decaying<16>; 7],
    /// On working days, Saturdays and Sundays.
    kinds: [(Decaying<1>, Decaying<4>); 3],
}

/// What is known of one series.
#[derive(Default)]
pub(super) struct SlotPasts<'a> {
    slots: HashMap<&'a str, SlotPast>,
    /// How the last instance ended: its score, its trend, and its distance from the usual closing value.
    closing: Option<[f64; 3]>,
    usual_closing: Decaying<4>,
    usual_spread: Decaying<16>,
}

fn kind(weekday: usize) -> usize {
    match weekday {
        SATURDAY => 1,
        SUNDAY => 2,
        _ => 0,
    }
}

impl<'a> SlotPasts<'a> {
    /// Adds the `value` of each row of `group`, but for those that are NaN.
    pub(super) fn add(
        &mut self,
        group: &'a Group,
        weekday: Option<usize>,
        value: impl Fn(usize) -> f64,
    ) {
        let known = group.in_order().into_iter().map(|(row, item)| (value(row), item));
        let (values, items): (Vec<f64>, Vec<&str>) = known.filter(|pair| !pair.0.is_nan()).unzip();
        let (Some(last), moments) =
            (values.len().checked_sub(1), Moments::of(values.iter().copied()))
        else {
            return;
        };
        let score = |at: usize, offset: isize| {
            moments.score(values[at.saturating_add_signed(offset).min(last)])
        };
        for (at, item) in items.into_iter().enumerate() {
            let past = self.slots.entry(item).or_default();
            past.around = Some(AROUND.map(|offset| score(at, offset)));
            if let Some(day) = weekday {
                past.weekdays[day].add(score(at, 0));
                past.kinds[kind(day)].0.add(score(at, 0));
                past.kinds[kind(day)].1.add(score(at, 0));
            }
        }
        self.usual_spread.add(moments.spread().unwrap_or(0.0));
        let trend = score(last, 0) - score(last, -(values.len().div_ceil(CLOSING_SHARE) as isize));
        let surprise = (values[last] - self.usual_closing.mean()) / self.usual_spread.mean();
        self.closing = Some([score(last, 0), trend, surprise.clamp(-CLIP, CLIP)]);
        self.usual_closing.add(values[last]);
    }

    /// Appends the [`WIDTH`] features of `item` on `weekday`.
    pub(super) fn read(&self, item: &str, weekday: Option<usize>, out: &mut Vec<f64>) {
        let past = self.slots.get(item).copied().unwrap_or_default();
        let (same_day, same_kind) =
            weekday.map(|day| (past.weekdays[day], past.kinds[kind(day)])).unwrap_or_default();
        out.extend(past.around.unwrap_or([f64::NAN; AROUND.len()]));
        out.extend([same_day.mean(), same_kind.0.mean(), same_kind.1.mean()]);
        out.extend(self.closing.unwrap_or([f64::NAN; 3]));
    }
}
