//! Walking forward through a table: windows that each learn from the past and decide what follows.

use std::ops::Range;

use super::cases::{Case, Cases};
use super::split::{position_of, starts_of_times};
use crate::arrange::Arranged;
use crate::arrange::group::each_series;
use crate::error::invalid;
use crate::table::Table;
use crate::time::ages::Ages;
use crate::{Every, Fold, Loaded, Loader, Result, Rules, Schema, Unavailable};

/// The fewest times that a window can be trained and validated on.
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
    /// The first instance of each time, and then the number of instances.
    starts: Vec<usize>,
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
    #[doc(hidden)]
    pub fn walk(&self, table: &Table) -> Result<Walk> {
        let (schema, arranged) = self.settle(table)?;
        if schema.trips.iter().any(|trip| trip.fold.is_some()) {
            invalid!(
                "the trips have folds, so the test data is not later than the rest; remove their \
                 `fold` column for a back-test"
            );
        }
        let mut cases = Cases::new(&schema, &arranged, self.fills())?;
        cases.solve(&schema)?;
        let (cases, mut warnings) = cases.into_parts();
        if arranged.groups.iter().any(|group| group.when.key.is_none()) {
            warnings.push(format!(
                "{}: the instances are neither dates nor numbers, so the file's order is taken as that of time",
                table.name()
            ));
        }
        let mut starts =
            starts_of_times(&arranged.groups.iter().map(|own| &own.when).collect::<Vec<_>>());
        starts.push(arranged.groups.len());
        Ok(Walk { loader: self.clone(), schema, arranged, cases, starts, warnings })
    }
}

impl Walk {
    /// A sentence for each thing that was left out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The past that simple rules forecast from.
    pub fn rules(&self) -> Rules<'_> {
        let known = self.cases.iter().map(|own| (&own.instance, &own.targets[..], 1.0));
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
            (&self.arranged.groups, self.arranged.table.name(), self.starts.len() - 1);
        let whens: Vec<_> = self.starts[..times].iter().map(|&at| &groups[at].when).collect();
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

        let series = each_series(groups.iter().map(|group| &group.when));
        let ages: Vec<_> =
            series.iter().map(|own| Ages::new(own.iter().map(|&at| &groups[at].when))).collect();
        let mut windows = Vec::new();
        for cut in cuts.windows(2) {
            let decide = self.starts[first + cut[0]]..self.starts[first + cut[1]];
            let first_unknown = |(members, ages): (&Vec<usize>, &Ages)| {
                let due = members.partition_point(|&at| at < decide.start);
                members.get(due).filter(|at| decide.contains(at))?;
                Some(members[ages.known(due, self.schema.columns.delay())])
            };
            let unknown =
                series.iter().zip(&ages).filter_map(first_unknown).fold(decide.start, usize::min);
            let end = self.starts.partition_point(|&start| start <= unknown) - 1;
            let learn =
                self.starts[end.saturating_sub(most.unwrap_or(usize::MAX))]..self.starts[end];
            if self.cases_in(&decide).is_empty() {
                continue;
            }
            let count = self.times_in(&learn).len();
            if count < FEWEST {
                invalid!(
                    "{name}: only {count} instances can be learned from when `{}` is due, and a \
                     back-test needs {FEWEST}; move backtest.start later, raise backtest.window, or add instances",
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
        let fold = |at: usize| match at {
            _ if window.decide.contains(&at) => Fold::Test,
            _ if at >= times[times.len() - held_out] => Fold::Validation,
            _ => Fold::Train,
        };
        let cases = self.cases_in(&window.learn).iter().chain(self.cases_in(&window.decide));
        let cases = cases.map(|own| Case { fold: fold(own.group), ..own.clone() }).collect();
        let (mut schema, table) = (self.schema.clone(), &self.arranged.table);
        let cases = Cases::of(&schema, &self.arranged, cases)?;
        let (labelled, folds) = self.loader.fit(&mut schema, &self.arranged, cases, true)?;
        Loaded::new(schema, labelled, &folds, table, checks)
    }

    /// The rows that cannot be chosen, in the instances that `window` decides.
    pub fn unavailable(&self, window: &Window) -> Vec<Unavailable> {
        let groups =
            self.cases_in(&window.decide).iter().map(|own| &self.arranged.groups[own.group]);
        groups.flat_map(Unavailable::all_in).collect()
    }

    fn cases_in(&self, groups: &Range<usize>) -> &[Case] {
        let position = |group: usize| self.cases.partition_point(|own| own.group < group);
        &self.cases[position(groups.start)..position(groups.end)]
    }

    /// The first instance of each time in `groups` that has targets.
    fn times_in(&self, groups: &Range<usize>) -> Vec<usize> {
        let start =
            |own: &Case| self.starts[self.starts.partition_point(|&start| start <= own.group) - 1];
        let mut times: Vec<usize> = self.cases_in(groups).iter().map(start).collect();
        times.dedup();
        times
    }
}
