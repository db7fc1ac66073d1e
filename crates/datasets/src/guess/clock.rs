//! The keys about time that a table shows the need for.

use std::collections::HashSet;

use super::names::has;
use super::proposal::Guess;
use crate::arrange::miscut::Miscut;
use crate::arrange::{Arranged, arrange};
use crate::table::{Column, Table};
use crate::time::moment::{Pass, Reading};
use crate::time::timing::Basis;
use crate::time::zone::says_utc;
use crate::time::{DAY, HOUR};
use crate::{DayStart, Stamps, TimeSpan, Zone};

impl Guess {
    /// Proposes `stamps`, `day_start`, `zone`, `slot` and `history`.
    pub(super) fn clock(&mut self, table: &Table) {
        let arranged = |guess: &Self| arrange(table.clone(), &guess.columns, None).ok();
        let Some(mut found) = arranged(self) else { return };
        let stamped = self.columns.period.and(table.column(&self.columns.instance).ok());
        self.history(&found);
        let given = self.columns.clock.clone();
        let is_named_end = stamped.is_some_and(|column| has(column.name(), &["ending", "end"]));
        match found.miscut {
            _ if given.day_start.is_some()
                || given.stamps == Stamps::End
                || given.are_starts_stated => {}
            Some(Miscut::Overnight(from, _)) => {
                self.columns.clock.day_start = Some(DayStart(from));
                self.note(
                    "data.day_start",
                    "The rows run past midnight, and each night is kept whole",
                );
            }
            Some(Miscut::EndStamps | Miscut::EndStampsInDay) => self.propose_ends(),
            _ if is_named_end => self.propose_ends(),
            _ => {}
        }
        if let Some(column) = stamped.filter(|_| given.zone.is_none()) {
            self.zone(&found, table, column);
        }
        if self.columns.clock != given {
            let Some(again) = arranged(self) else {
                self.columns.clock = given;
                return self.notes.retain(|note| !note.0.ends_with("zone"));
            };
            found = again;
        }
        if found.holes(&self.columns).is_some() {
            self.note(
                "data.missing_rows",
                "Some items or slots have no row in some instances, and so cannot be chosen there",
            );
        }
        if let Some((_, _, step)) = found.first_change_of_step().filter(|_| given.slot.is_none()) {
            let step = TimeSpan(found.timing.step.unwrap_or(step));
            self.columns.clock.slot = (DAY % step.0 == 0).then_some(step);
            let note =
                format!("The step changes, and a count of slots means slots of {step}, the newest");
            self.note("data.slot", note);
        }
    }

    /// History is only suggested, since it takes the user to say how late the targets come.
    fn history(&mut self, Arranged { groups, .. }: &Arranged) {
        let items = || groups.iter().flat_map(|group| &group.items);
        let is_named = self.columns.item.is_some() || self.columns.period.is_some();
        let in_order = groups.len() >= 20 && groups.iter().all(|group| group.when.key.is_some());
        if is_named && in_order && 3 * items().collect::<HashSet<_>>().len() <= items().count() {
            self.note(
                "data.history",
                "The items recur, so their past is likely to help. Set this and data.delay, and give \
                 `decide` the past with --history",
            );
        }
    }

    fn propose_ends(&mut self) {
        self.columns.clock.stamps = Stamps::End;
        self.note(
            "data.stamps",
            "The times seem to be the ends of their slots, so midnight closes a day",
        );
    }

    fn zone(&mut self, found: &Arranged, table: &Table, column: &Column) {
        let is_named_utc = found.timing.basis == Basis::Unknown && says_utc(column.name());
        let is_utc = is_named_utc || matches!(found.timing.basis, Basis::Offset(0, _));
        match (&found.timing.basis, found.miscut) {
            (_, Some(Miscut::Shifted(..))) if is_utc => {
                let times = found.times(column).ok().flatten().unwrap_or_default();
                let times = || times.iter().flatten().copied();
                let (first, last) = (times().min().unwrap_or(0), times().max().unwrap_or(0));
                let end = last + found.timing.step.unwrap_or(0).max(HOUR);
                let at_midnight =
                    |zone: &Zone, at: i64| (at + i64::from(zone.offset_at(at))).rem_euclid(DAY) < HOUR;
                let fits = |zone: &&Zone| at_midnight(zone, first) && at_midnight(zone, end);
                if let Some(zone) = Zone::common().iter().find(fits) {
                    self.columns.clock.zone = Some(zone.clone());
                    self.columns.clock.written_in = "UTC".parse().ok().filter(|_| is_named_utc);
                    return self.note("data.zone", "The times are in UTC, and cover whole days on this clock");
                }
            }
            (Basis::Unknown, _) if !is_utc => match &self.zones_of_changes(table, column)[..] {
                [] => {}
                [zone] => {
                    self.columns.clock.zone = Some((*zone).clone());
                    self.note("data.zone", "An hour is skipped or repeated when this clock changes");
                }
                [zone, ..] => self.note(
                    "data.zone",
                    format!("An hour is skipped or repeated when clocks such as {zone}'s change. Name yours"),
                ),
            },
            _ => {}
        }
        if is_utc {
            self.note(
                "data.zone",
                "The times are in UTC, so days are cut on UTC unless you name your zone",
            );
        }
    }

    /// The common zones whose changes explain the table's repeated times, and its empty night hours.
    fn zones_of_changes(&self, table: &Table, column: &Column) -> Vec<&'static Zone> {
        let Ok(Some(times)) = column.times() else { return Vec::new() };
        let targets =
            table.column(&self.columns.target).ok().and_then(|column| column.numbers().ok());
        let series = self.columns.series.as_ref().and_then(|name| table.column(name).ok());
        let (series, inset) = (series.map(Column::labels), self.columns.clock.inset());
        let (mut seen, mut twice, mut empty) = (HashSet::new(), Vec::new(), Vec::new());
        for (row, time) in
            times.iter().enumerate().filter_map(|(row, time)| Some((row, (*time)? - inset)))
        {
            if !seen.insert((time, series.as_ref().map(|labels| labels.codes()[row]))) {
                twice.push(time);
            } else if time.rem_euclid(DAY) < 4 * HOUR
                && targets.as_ref().is_some_and(|all| all[row].is_nan())
            {
                empty.push(time);
            }
        }
        let explains = |zone: &&Zone| {
            let reading = Reading::Zone((*zone).clone());
            let skipped = empty.iter().filter(|&&time| reading.place(time).pass == Pass::Skipped);
            twice.iter().all(|&time| matches!(reading.place(time).pass, Pass::Twice(_)))
                && (!twice.is_empty() || 2 * skipped.count() > empty.len())
        };
        Zone::common().iter().filter(explains).collect()
    }
}
