//! What is already known when each instance is due: the earlier instances of its series.

use std::borrow::Cow;
use std::collections::BTreeMap;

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

    pub(crate) fn is_in_second_table(&self) -> bool {
        self.past.is_some()
    }
}

/// Each series' instances, oldest first.
pub(crate) struct Past<'a> {
    pub(crate) series: Vec<Vec<Entry<'a>>>,
    pub(crate) arranged: &'a Arranged,
    pub(crate) earlier: Option<&'a Arranged>,
}

/// One column's numbers in both tables.
pub(crate) struct Known<'a>([Option<Cow<'a, [f64]>>; 2]);

impl Known<'_> {
    pub(crate) fn at(&self, entry: &Entry, row: usize) -> f64 {
        self.0[usize::from(entry.past.is_some())].as_ref().map_or(f64::NAN, |numbers| numbers[row])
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
        Ok(Self { series: series.into_values().collect(), arranged, earlier })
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
    older_by(entries, |entry| entry.key, at, age, step)
}
