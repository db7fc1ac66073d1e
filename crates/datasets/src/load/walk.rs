//! Walking forward through a table: windows that each learn from the past and decide what follows.

use std::ops::Range;

use super::cases::{Case, Cases};
use super::gaps::{Segment, leave_gaps};
use super::split::position_of;
use crate::arrange::Arranged;
use crate::error::invalid;
use crate::table::Table;
use crate::time::calendar::Calendar;
use crate::{Every, Loaded, Loader, Result, Rules, Schema, Unavailable};

/// The fewest times that a window can be trained and validated on, besides the gap between.
const FEWEST: usize = 5;
/// By default a model is refitted every 30 instances, or so seldom that there are 50 windows.
const EVERY: (usize, usize) = (30, 50);

/// A table that is arranged and solved once, for any number of windows.
///
/// It counts in times: the instances of all series on one date are one.
pub struct Walk {
    loader: Loader,
    /// With nothing learned from the targets or the features.
    schema: Schema,
    arranged: Arranged,
    cases: Vec<Case>,
    calendar: Calendar,
    warnings: Vec<String>,
}

/// Some instances to learn from, and later ones to decide.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    learn: Range<usize>,
    decide: Range<usize>,
}

impl Loader {
    /// `table`, ready to be walked through.
    pub fn walk(&self, table: &Table) -> Result<Walk> {
        let (schema, arranged) = self.settle(table)?;
        if schema.is_list() {
            invalid!(
                "{}: without data.instance the table is a list, which has no past to walk through; use `apoc search`, which tests on a part of it",
                table.name()
            );
        }
        if schema.is_split_by_trip() {
            invalid!(
                "the trips have folds, so the test data is not later than the rest; remove their \
                 `fold` column for a back-test"
            );
        }
        let (cases, mut warnings) = self.solved(&schema, &arranged, 0)?.into_parts();
        if arranged.groups.iter().any(|group| group.when.key.is_none()) {
            warnings.push(format!(
                "{}: the instances are neither dates nor numbers, so the file's order is taken as that of time",
                table.name()
            ));
        }
        let calendar = arranged.calendar(schema.columns.delay());
        Ok(Walk { loader: self.clone(), schema, arranged, cases, calendar, warnings })
    }
}

impl Walk {
    /// A sentence for each thing that was left out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The past that simple rules forecast from.
    pub fn rules(&self) -> Rules<'_> {
        let known = self.cases.iter().map(|case| (&case.instance, &case.targets[..], 1.0));
        Rules::of(known.collect(), self.schema.columns.delay())
    }

    /// The windows that decide each instance from `start` on, which by default is the middle one.
    /// Each learns from at most `most` instances, all of which are known when its first is due.
    pub fn windows(
        &self,
        start: Option<&str>,
        every: Option<&Every>,
        most: Option<usize>,
    ) -> Result<Vec<Window>> {
        let (groups, name, times) =
            (&self.arranged.groups, self.arranged.table.name(), self.calendar.starts.len() - 1);
        let whens: Vec<_> =
            self.calendar.starts[..times].iter().map(|&at| &groups[at].when).collect();
        let first = match start.map(|start| (start, position_of(start, &whens))) {
            None => times / 2,
            Some((_, Some(time))) => time,
            Some((start, None)) => invalid!(
                "{name}: backtest.start is `{start}`, but the instances run from `{}` to `{}`; give \
                 the first one to decide, by its id or as a date like 2024-03-31",
                whens[0].name,
                whens[times - 1].name
            ),
        };
        let default = Every::Instances(EVERY.0.max((times - first).div_ceil(EVERY.1)));
        let dates: Vec<_> = whens[first..].iter().map(|when| when.date).collect();
        let mut cuts = every.unwrap_or(&default).starts("backtest.every", &dates)?;
        cuts.push(dates.len());

        let mut windows = Vec::new();
        for cut in cuts.windows(2) {
            let decide = self.calendar.starts[first + cut[0]]..self.calendar.starts[first + cut[1]];
            let end = self.calendar.time_of(self.calendar.known(&decide));
            let learn = self.calendar.starts[end.saturating_sub(most.unwrap_or(usize::MAX))]
                ..self.calendar.starts[end];
            if self.cases_in(&decide).is_empty() {
                continue;
            }
            let count = self.times_in(&learn).len();
            let needed = FEWEST.saturating_add(self.calendar.delay - 1);
            if count < needed {
                invalid!(
                    "{name}: only {count} instances can be learned from when `{}` is due, and a \
                     back-test needs {needed}; move backtest.start later, raise backtest.window, or add instances",
                    groups[decide.start].when.name
                );
            }
            windows.push(Window { learn, decide });
        }
        if windows.is_empty() {
            invalid!(
                "{name}: no instance from `{}` on has its targets; move backtest.start earlier",
                whens[first].name
            );
        }
        Ok(windows)
    }

    /// The instances of `window`, with a schema that is fitted to those it learns from. The newest
    /// `share` of these is the validation data, and those to decide are the test data.
    /// With `checks`, the warnings name any feature that would fool the user.
    pub fn load(&self, window: &Window, share: f64, checks: bool) -> Result<Loaded> {
        let times = self.times_in(&window.learn);
        let held_out = ((share * times.len() as f64).round() as usize).clamp(1, times.len() - 1);
        let segment = |at: usize| match at {
            _ if window.decide.contains(&at) => Segment::Test,
            _ if at >= times[times.len() - held_out] => Segment::Validation,
            _ => Segment::Train,
        };
        let cases = self.cases_in(&window.learn).iter().chain(self.cases_in(&window.decide));
        let mut cases: Vec<_> =
            cases.map(|case| Case { segment: segment(case.group), ..case.clone() }).collect();
        leave_gaps(&self.calendar, &mut cases, false);
        let (mut schema, table) = (self.schema.clone(), &self.arranged.table);
        let cases = Cases::of(&schema, &self.arranged, cases)?;
        let (labelled, segments) = self.loader.fit(&mut schema, &self.arranged, cases, true)?;
        Loaded::new(schema, labelled, &segments, table, checks)
    }

    /// The rows that cannot be chosen, in the instances that `window` decides.
    pub fn unavailable(&self, window: &Window) -> Vec<Unavailable> {
        let groups =
            self.cases_in(&window.decide).iter().map(|case| &self.arranged.groups[case.group]);
        groups.flat_map(Unavailable::all_in).collect()
    }

    fn cases_in(&self, groups: &Range<usize>) -> &[Case] {
        let position = |group: usize| self.cases.partition_point(|case| case.group < group);
        &self.cases[position(groups.start)..position(groups.end)]
    }

    /// The first instance of each time in `groups` that has targets.
    fn times_in(&self, groups: &Range<usize>) -> Vec<usize> {
        let start = |case: &Case| self.calendar.starts[self.calendar.time_of(case.group)];
        let mut times: Vec<usize> = self.cases_in(groups).iter().map(start).collect();
        times.dedup();
        times
    }
}
