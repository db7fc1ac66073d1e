//! What is already known when each instance is due: the earlier instances of its series.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::cadence::Cadence;
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::time::ages::{older_by, regular_step};
use crate::time::when::When;
use crate::{Columns, Result};

/// An instance of the table itself, or of a second table that holds its past.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) group: &'a Group,
    pub(crate) key: f64,
    /// Its place in its series, counting the instances that neither table has as they are not yet known.
    pub(crate) rank: usize,
    /// How many instances the calendar has just before it and neither table does, if it is upcoming.
    pub(crate) skipped: usize,
    /// Whether it is later than all the history of its series.
    pub(crate) is_upcoming: bool,
    /// Its position among the table's own instances.
    pub(crate) index: Option<usize>,
    /// The same instance in the second table, whose targets then count.
    past: Option<&'a Group>,
}

impl<'a> Entry<'a> {
    /// The rows that [`Known::at`] reads.
    pub(crate) fn known(&self) -> &'a Group {
        self.past.unwrap_or(self.group)
    }
}

/// Each series' instances, oldest first.
pub(crate) struct Past<'a> {
    pub(crate) series: Vec<Vec<Entry<'a>>>,
    pub(crate) arranged: &'a Arranged,
    pub(crate) earlier: Option<&'a Arranged>,
    pub(crate) cadence: Option<Cadence>,
}

/// One column's numbers in both tables.
pub(crate) struct Known<'a>([Option<Cow<'a, [f64]>>; 2]);

impl Known<'_> {
    pub(crate) fn at(&self, entry: &Entry, row: usize) -> f64 {
        self.0[usize::from(entry.past.is_some())].as_ref().map_or(f64::NAN, |numbers| numbers[row])
    }

    /// That of a `row` of the table itself.
    pub(crate) fn now(&self, row: usize) -> f64 {
        self.0[0].as_ref().map_or(f64::NAN, |numbers| numbers[row])
    }

    /// Whether `entry` has any of them.
    pub(crate) fn is_in(&self, entry: &Entry) -> bool {
        entry.known().all().any(|(row, _)| !self.at(entry, row).is_nan())
    }
}

impl<'a> Past<'a> {
    /// An instance that both tables have is decided as the first has it, and known as the second does.
    ///
    /// Without a known order, "earlier" could be later and would leak, so that is refused.
    pub(crate) fn new(
        arranged: &'a Arranged,
        earlier: Option<&'a Arranged>,
        columns: &Columns,
    ) -> Result<Self> {
        let indexed = arranged.groups.iter().enumerate().map(|(at, group)| (group, Some(at)));
        let others = earlier.iter().flat_map(|table| &table.groups).map(|group| (group, None));
        let mut series = BTreeMap::<_, Vec<Entry>>::new();
        for (group, index) in indexed.chain(others) {
            let When { name, key, date, .. } = &group.when;
            // Each table chose its own keys, and only dates and plain numbers mean the same in both.
            let shared = match date {
                Some(date) if columns.period.is_none() => Some(*date as f64),
                Some(_) => *key,
                None => key.filter(|&key| key.fract() == 0.0 && name.parse() == Ok(key)),
            };
            let Some(key) = (if earlier.is_some() { shared } else { *key }) else {
                let key = if columns.lags.is_some() { "lags" } else { "history" };
                match columns.instance.as_str() {
                    "" => invalid!("data.{key} needs earlier instances; set data.instance"),
                    name => invalid!(
                        "{}: `{name}` does not show which instance is older, which data.{key} \
                         needs; write dates or numbers in it",
                        arranged.table.name()
                    ),
                }
            };
            series.entry(&group.when.series).or_default().push(Entry {
                group,
                key,
                rank: 0,
                skipped: 0,
                is_upcoming: false,
                index,
                past: index.is_none().then_some(group),
            });
        }
        for entries in series.values_mut().filter(|_| earlier.is_some()) {
            entries.sort_by(|a, b| a.key.total_cmp(&b.key));
            entries.dedup_by(|later, first| {
                let is_same = later.key == first.key && later.index.is_none();
                first.past = if is_same { later.past } else { first.past };
                is_same
            });
        }
        for entries in series.values_mut() {
            entries.iter_mut().enumerate().for_each(|(rank, entry)| entry.rank = rank);
        }
        Ok(Self { series: series.into_values().collect(), arranged, earlier, cadence: None })
    }

    /// Places the upcoming instances on the calendar of `cadence`, or else on that of the history.
    /// A delay that counts instances then holds whether or not a table lists the unknown ones.
    pub(crate) fn on_calendar(
        mut self,
        cadence: Option<&Cadence>,
        columns: &Columns,
    ) -> Result<Self> {
        let (targets, holder) =
            (self.known(&columns.target)?, self.earlier.unwrap_or(self.arranged));
        let delay = columns.nearest_past().map_or(1, |nearest| nearest.0);
        self.cadence = cadence.cloned().or_else(|| Cadence::of(&holder.groups));
        for entries in &mut self.series {
            let is_history = |entry: &Entry| {
                entry.past.is_some() == self.earlier.is_some() && targets.is_in(entry)
            };
            for at in entries.iter().rposition(is_history).map_or(0, |last| last + 1)..entries.len()
            {
                entries[at].is_upcoming = true;
                let Some((cadence, before)) =
                    self.cadence.as_ref().zip(entries[..at].last().copied())
                else {
                    continue;
                };
                let entry = &mut entries[at];
                entry.skipped = cadence.between(&before.group.when, &entry.group.when, delay);
                entry.rank =
                    before.rank.saturating_add(1 + entry.skipped.min(delay.saturating_sub(1)));
            }
        }
        Ok(self)
    }

    /// The table that has [`Entry::known`].
    pub(crate) fn holder(&self, entry: &Entry) -> &'a Arranged {
        self.earlier.filter(|_| entry.past.is_some()).unwrap_or(self.arranged)
    }

    /// The distance between instances, where it is regular.
    pub(crate) fn step(&self) -> Option<f64> {
        let pairs = self.series.iter().flat_map(|entries| entries.windows(2));
        let dated = self.arranged.groups.iter().all(|group| group.when.date.is_some());
        regular_step(pairs.map(|pair| pair[1].key - pair[0].key).collect(), dated)
    }

    /// The numbers of `column`, which the table that holds the past must have.
    pub(crate) fn known(&self, column: &str) -> Result<Known<'a>> {
        let holder = self.earlier.unwrap_or(self.arranged);
        if let Err(cause) = holder.table.column(column) {
            invalid!(
                "{cause}. This model reads past targets, so give the recent history with its \
                 `{column}`: in a file of its own with --history, or above the rows to decide, which \
                 have that cell empty"
            );
        }
        self.known_if_given(column)
    }

    /// The same, but missing wherever a table lacks it.
    pub(crate) fn known_if_given(&self, column: &str) -> Result<Known<'a>> {
        let numbers = |table: Option<&'a Arranged>| {
            table
                .and_then(|holder| holder.table.column(column).ok())
                .map(|numbers| numbers.numbers())
                .transpose()
        };
        Ok(Known([numbers(Some(self.arranged))?, numbers(self.earlier)?]))
    }
}

/// How many of the oldest `entries` are at least `age` steps older than the one `at`.
pub(crate) fn older(entries: &[Entry], at: usize, age: usize, step: Option<f64>) -> usize {
    match step {
        Some(_) => older_by(entries, |entry| entry.key, at, age, step),
        None => older_by(entries, |entry| entry.rank as f64, at, age, Some(1.0)),
    }
}
