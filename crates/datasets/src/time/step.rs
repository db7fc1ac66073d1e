//! How long each row of a time series lasts.

use super::moment::Moment;
use super::{DAY, HOUR};

/// This many equal gaps in a row show a step. Fewer may be rows that are missing.
const RUN: usize = 7;
/// A longer step of less than a day is none, if the old one is back within this many gaps.
const LOOKAHEAD: usize = 48;

/// The seconds from one moment to the next. A day counts as 24 hours, whatever the clock does.
pub(crate) fn gap(from: Moment, to: Moment) -> i64 {
    match to.local - from.local {
        local if local != 0 && local % DAY == 0 => local,
        _ => to.instant() - from.instant(),
    }
}

/// The gaps between `moments`. Slots of several hours that keep to the wall clock count as equally
/// long when it changes.
pub(crate) fn gaps(moments: &[Moment]) -> Vec<i64> {
    let mut gaps: Vec<i64> = moments.windows(2).map(|pair| gap(pair[0], pair[1])).collect();
    for (at, pair) in moments.windows(2).enumerate() {
        let on_wall = pair[1].local - pair[0].local;
        let mut beside =
            [at.wrapping_sub(1), at + 1].into_iter().filter_map(|other| gaps.get(other));
        if on_wall != gaps[at] && on_wall > 2 * HOUR && beside.any(|&other| other == on_wall) {
            gaps[at] = on_wall;
        }
    }
    gaps
}

/// The length of each slot, from `gaps`, those between the slots' starts in time order.
///
/// A slot has the step of the latest run of equal gaps, and ends no later than the next begins.
/// Without such a run, every slot has the shortest gap. `None` if no gap is positive.
pub(crate) fn lengths(gaps: &[i64]) -> Option<Vec<i64>> {
    let is_step = |run: &&[i64]| run.len() >= RUN && run[0] > 0;
    let runs = || gaps.chunk_by(|a, b| a == b);
    let shortest = || gaps.iter().copied().filter(|&gap| gap > 0).min();
    let mut step = runs().find(is_step).map(|run| run[0]).or_else(shortest)?;
    let mut lengths = Vec::with_capacity(gaps.len() + 1);
    for run in runs() {
        let after = gaps[lengths.len() + run.len()..].iter().take(LOOKAHEAD);
        // For some hours, every other row may be missing.
        let is_thinned = || {
            run[0] > step
                && run[0].saturating_mul(run.len() as i64 + 1) < DAY
                && after.clone().any(|&gap| gap == step)
        };
        if is_step(&run) && !is_thinned() {
            step = run[0];
        }
        let length = if run[0] > 0 { step.min(run[0]) } else { step };
        lengths.resize(lengths.len() + run.len(), length);
    }
    lengths.push(step);
    Some(lengths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_row_is_no_change_of_step_and_a_change_starts_at_its_first_row() {
        let gaps = [&[120, 60][..], &[60; 7], &[180, 120], &[15; 8], &[30], &[60; 7]].concat();
        assert_eq!(lengths(&gaps).unwrap(), [&[60; 11][..], &[15; 9], &[60; 8]].concat());
        let thinned = [&[60; 8][..], &[120; 9], &[60; 2]].concat();
        assert_eq!(lengths(&thinned).unwrap(), [60; 20]);
        let one_day = [&[900; 8][..], &[3600; 24], &[900; 8]].concat();
        assert_eq!(lengths(&one_day).unwrap(), [&one_day[..], &[900]].concat());
        assert_eq!(lengths(&[180, 60, 120]).unwrap(), [60; 4]);
        assert_eq!(lengths(&[0, -5]), None);
    }
}
