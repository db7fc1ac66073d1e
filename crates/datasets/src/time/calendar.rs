//! The times of a table's instances, and which targets are known at each.

use std::ops::Range;

use super::ages::Ages;
use super::when::{When, each_series};

/// Instances, oldest first, by their positions. Those of all series on one date are one time.
pub(crate) struct Calendar {
    /// The first instance of each time, and then the number of instances.
    pub(crate) starts: Vec<usize>,
    /// The instances that the delay counts among, with their ages.
    tracks: Vec<(Vec<usize>, Ages)>,
    pub(crate) delay: usize,
}

impl Calendar {
    pub(crate) fn new<'a>(whens: impl Iterator<Item = &'a When>, delay: usize) -> Self {
        let whens: Vec<&When> = whens.collect();
        let mut starts = starts_of_times(&whens);
        let mut tracks = each_series(whens.iter().copied());
        // A series that has nothing to decide learns its targets no sooner than the others.
        if tracks.len() > 1 && delay > 1 {
            tracks.push(starts.clone());
        }
        let with_ages = |members: Vec<usize>| {
            let ages = Ages::new(members.iter().map(|&at| whens[at]));
            (members, ages)
        };
        starts.push(whens.len());
        Self { starts, tracks: tracks.into_iter().map(with_ages).collect(), delay }
    }

    /// The number of the time that the instance `at` belongs to.
    pub(crate) fn time_of(&self, at: usize) -> usize {
        self.starts.partition_point(|&start| start <= at) - 1
    }

    /// How many of the oldest instances, in whole times, are known before any of `due` is decided.
    pub(crate) fn known(&self, due: &Range<usize>) -> usize {
        let start = self.starts[self.time_of(due.start)];
        let first_unknown = |(members, ages): &(Vec<usize>, Ages)| {
            let first = members.partition_point(|&at| at < start);
            members.get(first).filter(|&&at| at < due.end)?;
            Some(members[ages.known(first, self.delay)])
        };
        let unknown = self.tracks.iter().filter_map(first_unknown).fold(start, usize::min);
        self.starts[self.time_of(unknown)]
    }
}

/// The position of the first of `whens` at each time. The series of one date share a time.
pub(crate) fn starts_of_times(whens: &[&When]) -> Vec<usize> {
    let is_first = |&at: &usize| {
        let when = whens[at];
        at == 0 || when.series.is_none() || when.name.is_empty() || when.name != whens[at - 1].name
    };
    (0..whens.len()).filter(is_first).collect()
}
