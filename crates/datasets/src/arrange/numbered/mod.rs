//! Numbers that count the slots of a date, and so tell the time: they have to tile the day.

mod day;

use std::cell::OnceCell;

use super::Arranger;
use super::group::Group;
use super::timeline::{Source, Timeline};
use crate::describe::parts::whole_numbers;
use crate::error::invalid;
use crate::table::{Column, Kind, Stamp};
use crate::time::DAY;
use crate::time::moment::Moment;
use crate::time::timing::DaySlots;
use crate::time::when::each_series;
use crate::{Period, Result, TimeSpan};
use day::{Day, by_stamps, shares_of_hour};

/// The counts that markets divide a day into.
const COUNTS: [i64; 4] = [24, 48, 96, 288];
const HOURS: [&str; 6] = ["hour", "hr", "hora", "heure", "stunde", "uur"];

impl Arranger<'_> {
    /// The timeline of `dates`, if `item` numbers their slots, or is an hour and its interval.
    pub(super) fn numbered(&mut self, dates: &[Group], item: &Column) -> Result<Option<Timeline>> {
        let (table, columns, clock) = (self.table.clone(), self.columns, &self.columns.clock);
        let (column, intervals) = match &columns.item_parts[..] {
            [] => (item, None),
            [hour, interval] => (table.column(hour)?, Some(table.column(interval)?)),
            _ => return Ok(None),
        };
        let is_hour = HOURS.iter().any(|word| column.name().to_lowercase().contains(word));
        let is_timed = clock.slot.is_some()
            || clock.day_start.is_some()
            || !self.is_version_2() && (columns.ordered || intervals.is_some() && is_hour);
        // Other numbers may be ids, whose only claim on the clock is that an hour of them repeats.
        let may_be_slots = intervals.is_none()
            && self.columns.filling().is_none()
            && (columns.ordered || columns.duplicates.is_none());
        let numbers = (is_timed || may_be_slots).then(|| whole_numbers(column, 0, DAY)).flatten();
        let Some(numbers) = numbers else { return Ok(None) };
        let stated = intervals.map(|_| 24).or(clock.slot.map(|slot| DAY / slot.0));
        let first = self.first_number(&numbers, stated);
        let days: Vec<Day> = dates.iter().map(|date| Day::new(date, &numbers, first)).collect();
        let Some(usual) = self.usual_slots(&days, first, stated) else { return Ok(None) };
        let counts = match self.counts(dates, &days, usual, intervals.is_some()) {
            Ok(counts) => counts,
            Err(at) if clock.day_start.is_some() || is_timed && usual.is_whole => invalid!(
                "{}: `{}` runs from {} to {}, but a day's {} slots run from {first}, with an hour \
                 more only when the clock goes back; correct the numbers, or check data.zone and \
                 data.slot",
                dates[at].place(&table),
                column.name(),
                days[at].slots[0] + first,
                days[at].last() + first,
                usual.count
            ),
            Err(_) => return Ok(None),
        };

        let (mut moments, mut lengths) =
            (vec![self.reading.place(0); table.rows()], numbers.clone());
        let parts = intervals.map(|column| whole_numbers(column, 0, 60));
        let stamps = OnceCell::new();
        for (day, &count) in days.iter().zip(&counts) {
            let mut shares = vec![0];
            if let Some(parts) = &parts {
                let Some(found) = parts.as_ref().and_then(|parts| shares_of_hour(day, parts))
                else {
                    return Ok(None);
                };
                shares = found;
            }
            let in_order = match day.last() >= count {
                true => {
                    by_stamps(day, |row| numbers[row] - first, stamps.get_or_init(|| self.stamps()))
                }
                false => None,
            };
            let starts =
                day.starts(&self.reading, count, in_order, is_timed && !self.is_version_2());
            let length = DAY / count / shares.len() as i64;
            for &row in day.rows {
                let part = parts.iter().flatten().next().map_or(0, |parts| parts[row]);
                let start = starts[&(numbers[row] - first)];
                let within = shares.partition_point(|&share| share < part) as i64 * length;
                let local = start.local + within + clock.inset() * (length - 1);
                (moments[row], lengths[row]) = (Moment { local, ..start }, length);
            }
        }
        if !usual.is_whole && self.model.is_none() {
            self.warn_of_short_days(&dates[0], &days, usual.count);
        }
        self.timing.day_slots = Some(DaySlots { count: counts[counts.len() - 1], ..usual });
        let items = intervals.is_none().then(|| self.ids(item, false)).transpose()?;
        let source =
            if items.is_some() { Source::Number { first, is_timed } } else { Source::TimeOfDay };
        let period = clock.day_start.map(|_| Period::Day);
        Ok(Some(Timeline::new(moments, source, items, period).with_lengths(lengths)))
    }

    /// The number of a day's first slot.
    fn first_number(&self, numbers: &[i64], stated: Option<i64>) -> i64 {
        let clock = &self.columns.clock;
        let range = numbers.iter().min().zip(numbers.iter().max());
        let (least, most) = range.map_or((0, 0), |range| (*range.0, *range.1));
        match self.model {
            Some(model) if model.is_version_2 && clock.day_start.is_some() => clock.inset(),
            Some(model) if model.is_version_2 => model.origin.min(least).clamp(0, 1),
            Some(model) => model.day_slots.map_or(0, |slots| slots.first.clamp(0, 1)),
            None if least > 1 => clock.inset().max(i64::from(stated == Some(most))),
            None => least,
        }
    }

    /// How the table divides a day: as its model or the config says, or else as most days tile.
    fn usual_slots(&self, days: &[Day], first: i64, stated: Option<i64>) -> Option<DaySlots> {
        let (reading, is_recut) = (&self.reading, self.columns.clock.day_start.is_some());
        match self.model {
            Some(model) if !model.is_version_2 => {
                return model.day_slots.filter(|slots| (1..=DAY).contains(&slots.count));
            }
            Some(model) if model.spacing != Some(1) && !is_recut => return None,
            _ => {}
        }
        let tiled = |day: &Day| {
            COUNTS.into_iter().chain(stated).filter(|&count| day.tiles(reading, count)).max()
        };
        let tiled: Vec<i64> = days.iter().filter_map(tiled).collect();
        let count = stated.or(tiled.iter().copied().max())?;
        let is_whole = 2 * tiled.len() > days.len() && tiled.iter().any(|&other| other >= count);
        let (mut slots, mut dates) =
            (days.iter().flat_map(|day| day.slots.windows(2)), days.windows(2));
        let is_plausible = match stated {
            // A stated length holds for slots that run on past a day, and numbers 0, 15, 30 count none.
            Some(_) => {
                is_recut || days[0].fits(reading, count) && slots.any(|pair| pair[1] - pair[0] == 1)
            }
            None => {
                let is_daily = days[0].date == days[days.len() - 1].date
                    || dates.any(|pair| pair[1].date - pair[0].date == DAY);
                is_whole && is_daily
            }
        };
        is_plausible.then_some(DaySlots { first, count, is_whole })
    }

    /// The slots that each day is divided into, or the first day that fits no count.
    fn counts(
        &self,
        dates: &[Group],
        days: &[Day],
        usual: DaySlots,
        are_hours: bool,
    ) -> std::result::Result<Vec<i64>, usize> {
        let (reading, mut counts) = (&self.reading, vec![usual.count; days.len()]);
        let is_fixed = are_hours || self.is_version_2() && self.columns.clock.slot.is_some();
        let others = || COUNTS.into_iter().chain([usual.count]).filter(|_| !is_fixed);
        for series in each_series(dates.iter().map(|date| &date.when)) {
            let mut count = usual.count;
            for (position, &at) in series.iter().enumerate() {
                let (day, next) = (&days[at], series.get(position + 1).map(|&next| &days[next]));
                // One day that looks coarser than those around it has only been cut short.
                let is_coarser = |&other: &i64| {
                    other < count
                        && usual.is_whole
                        && day.tiles(reading, other)
                        && next.is_some_and(|next| position == 0 || next.fits(reading, other))
                };
                let is_finer = |&other: &i64| {
                    day.fits(reading, other)
                        && (other == usual.count || 4 * day.last() >= 3 * other)
                };
                count = match day.fits(reading, count) {
                    _ if day.slots[0] < 0 => return Err(at),
                    true => others().find(is_coarser).unwrap_or(count),
                    false => others().find(is_finer).ok_or(at)?,
                };
                counts[at] = count;
            }
        }
        Ok(counts)
    }

    /// The table's columns of timestamps.
    fn stamps(&self) -> Vec<Vec<Option<Stamp>>> {
        let columns = self.table.columns().iter().filter(|_| !self.is_version_2());
        let columns = columns.filter(|column| column.kind() == Kind::Time);
        columns.filter_map(|column| column.stamps().ok()?).collect()
    }

    /// Where `data.slot` makes a part of a day of what looks like a whole one.
    fn warn_of_short_days(&mut self, first: &Group, days: &[Day], count: i64) {
        let is_whole = |&other: &i64| days.iter().all(|day| day.tiles(&self.reading, other));
        if let Some(other) = COUNTS.into_iter().filter(|&other| other < count).find(is_whole) {
            self.warnings.push(format!(
                "{}: {other} slots of {} are no whole day; if they are meant to be one, set \
                 data.slot = \"{}\"",
                first.place(&self.table),
                TimeSpan(DAY / count),
                TimeSpan(DAY / other)
            ));
        }
    }
}
