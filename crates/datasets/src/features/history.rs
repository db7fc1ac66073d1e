//! Features from each item's past, made by walking through each series in order.

use std::collections::HashMap;

use super::drivers::Driver;
use super::holidays::weekday;
use super::outliers::Fences;
use super::past::{Entry, Known, Past, older};
use super::slots::{self, SlotPasts};
use super::standardised::{self, Memory};
use super::traces::{ItemPast, LEVELS, MEANS, PER_OUTCOME, RELATIVE, remember};
use crate::time::{DAY, REPEAT};
use crate::{Columns, History, Result};

/// The lengths of the runs of features that end an item's row, in their order.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct HistoryWidths {
    /// Those that hold when the level drifts.
    pub(crate) relative: usize,
    /// Those of the slots and then the drivers, which are z-scores already and need no context.
    pub(crate) slots: usize,
    pub(crate) drivers: usize,
    pub(crate) levels: usize,
}

impl HistoryWidths {
    pub(crate) fn total(self) -> usize {
        self.relative + self.slots + self.drivers + self.levels
    }

    /// How many of the relative ones are means of the target.
    pub(crate) fn means(self) -> usize {
        self.relative.min(MEANS)
    }
}

/// The columns that a walk reads.
struct Sources<'a> {
    targets: Vec<Known<'a>>,
    outcomes: Vec<Known<'a>>,
    drivers: Vec<(Known<'a>, &'a Fences)>,
    target_fences: &'a Fences,
}

/// What is known of one series so far.
#[derive(Default)]
struct Series<'a> {
    /// How many of its instances that is.
    known: usize,
    items: HashMap<&'a str, ItemPast>,
    slots: Option<SlotPasts<'a>>,
    drivers: Vec<Driver<'a>>,
    memories: Vec<Memory<'a>>,
}

impl History {
    pub(crate) fn widths(&self, targets: usize) -> HistoryWidths {
        let outcomes = PER_OUTCOME * self.outcomes.len();
        let drivers = Driver::width(self.slots) * self.drivers.len();
        match self.standardised {
            true => HistoryWidths {
                relative: outcomes + drivers,
                slots: 0,
                drivers: 0,
                levels: targets * standardised::WIDTH,
            },
            false => HistoryWidths {
                relative: RELATIVE,
                slots: self.slots_width(),
                drivers,
                levels: LEVELS + outcomes,
            },
        }
    }

    fn slots_width(&self) -> usize {
        if self.slots { slots::WIDTH } else { 0 }
    }

    /// The column behind each run of its features, and the run's length.
    pub(crate) fn sources<'a>(&'a self, targets: &[&'a str]) -> Vec<(&'a str, usize)> {
        let outcomes = self.outcomes.iter().map(|name| (name.as_str(), PER_OUTCOME));
        let drivers = self.drivers.iter().map(|name| (name.as_str(), Driver::width(self.slots)));
        match self.standardised {
            true => outcomes
                .chain(drivers)
                .chain(targets.iter().map(|&name| (name, standardised::WIDTH)))
                .collect(),
            false => {
                let [relative, levels] =
                    [RELATIVE + self.slots_width(), LEVELS].map(|width| [(targets[0], width)]);
                relative.into_iter().chain(drivers).chain(levels).chain(outcomes).collect()
            }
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
        columns: &Columns,
        (target_fences, driver_fences): (&Fences, &[&Fences]),
        wanted: &[bool],
    ) -> Result<Vec<f64>> {
        let sources = Sources {
            targets: columns
                .targets()
                .iter()
                .map(|name| past.known(name))
                .collect::<Result<_>>()?,
            outcomes: self.outcomes.iter().map(|name| past.known(name)).collect::<Result<_>>()?,
            drivers: self
                .known_drivers(past)?
                .into_iter()
                .zip(driver_fences.iter().copied())
                .collect(),
            target_fences,
        };
        let width = self.widths(sources.targets.len()).total();
        // Zeros take no memory until they are written.
        let mut rows = vec![0.0; width * wanted.len()];
        for entries in &past.series {
            let holidays = columns.holidays.filter(|_| are_days(entries));
            let weekday = |entry: &Entry| weekday(&entry.group.when, holidays);
            let mut series = Series {
                slots: self.slots.then(SlotPasts::default),
                drivers: self.drivers.iter().map(|_| Driver::new(self.slots)).collect(),
                memories: sources
                    .targets
                    .iter()
                    .filter(|_| self.standardised)
                    .map(|_| Memory::default())
                    .collect(),
                ..Series::default()
            };
            for (at, entry) in entries.iter().enumerate().filter(|entry| entry.1.index.is_some()) {
                let end = older(entries, at, self.delay, self.step).max(series.known);
                for earlier in &entries[series.known..end] {
                    series.add(earlier, weekday(earlier), &sources);
                }
                if entry.group.all().any(|member| wanted[member.0]) {
                    series.read(entry, weekday(entry), &sources, |row, features| {
                        if wanted[row] {
                            rows[row * width..][..width].copy_from_slice(features);
                        }
                    });
                }
            }
        }
        Ok(rows)
    }

    /// Distributions need their drivers. Models of single values also learn to do without.
    pub(crate) fn known_drivers<'a>(&self, past: &Past<'a>) -> Result<Vec<Known<'a>>> {
        self.drivers
            .iter()
            .map(
                |name| if self.standardised { past.known(name) } else { past.known_if_given(name) },
            )
            .collect()
    }
}

/// Whether each of `entries` stands for a day or less, and not for a week that merely begins on its date.
fn are_days(entries: &[Entry]) -> bool {
    let dates: Vec<i64> = entries.iter().filter_map(|entry| entry.group.when.date).collect();
    dates.windows(2).any(|pair| pair[1] - pair[0] < 6 * DAY)
}

impl<'a> Series<'a> {
    /// Adds what came true in `entry`, its next instance.
    fn add(&mut self, entry: &Entry<'a>, weekday: Option<usize>, sources: &Sources) {
        let value = |target: usize, row| match sources.targets[target].at(entry, row) {
            value if target == 0 => sources.target_fences.winsorise(value),
            value => value,
        };
        if self.memories.is_empty() || !sources.outcomes.is_empty() {
            remember(
                &mut self.items,
                (self.known, entry),
                weekday,
                |row| value(0, row),
                &sources.outcomes,
            );
        }
        if let Some(slots) = &mut self.slots {
            slots.add(entry.known(), weekday, |row| value(0, row));
        }
        for (target, memory) in self.memories.iter_mut().enumerate() {
            memory.add(entry.known(), weekday, |row| value(target, row));
        }
        for (driver, (feature, fences)) in self.drivers.iter_mut().zip(&sources.drivers) {
            driver.add(entry.known(), |row| fences.winsorise(feature.at(entry, row)));
        }
        self.known += 1;
    }

    /// Gives `write` each row of `entry` with its features.
    fn read(
        &self,
        entry: &Entry,
        weekday: Option<usize>,
        sources: &Sources,
        mut write: impl FnMut(usize, &[f64]),
    ) {
        let (members, stranger, mut out) =
            (entry.group.in_order(), ItemPast::default(), Vec::new());
        let drivers = self.drivers.iter().zip(&sources.drivers);
        let driven: Vec<_> = drivers
            .map(|(driver, (feature, fences))| {
                driver.read(&members, |row| fences.winsorise(feature.now(row)))
            })
            .collect();
        for (at, &(row, item)) in members.iter().enumerate() {
            // The hour that a clock repeats has the past of that hour.
            let item = item.trim_end_matches(REPEAT);
            let item_past = self.items.get(item).unwrap_or(&stranger);
            let driven = driven.iter().flat_map(|all| {
                &all[at * all.len() / members.len()..][..all.len() / members.len()]
            });
            out.clear();
            if self.memories.is_empty() {
                item_past.read_relative(weekday, self.known, &mut out);
                self.slots.iter().for_each(|slots| slots.read(item, weekday, &mut out));
                out.extend(driven);
                item_past.read_levels(weekday, &mut out);
                item_past.read_outcomes(sources.outcomes.len(), &mut out);
            } else {
                item_past.read_outcomes(sources.outcomes.len(), &mut out);
                out.extend(driven);
                self.memories
                    .iter()
                    .for_each(|memory| memory.read(entry.group, weekday, item, &mut out));
            }
            write(row, &out);
        }
    }
}
