//! Instances cut from a column of timestamps.

use std::collections::BTreeMap;

use jiff::{SignedDuration, civil};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::arrange::group::{Group, ids};
use crate::arrange::order::{DAY, zone};
use crate::error::invalid;
use crate::table::{Column, Table};

const HOUR: i64 = 3600;
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
/// Follows the name of a slot that the clock passes for the second time.
pub(crate) const REPEAT: &str = " (2)";

/// The stretch of time that one decision covers, on the clock as the table writes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Period {
    /// Midnight to midnight, named like `2024-03-31`.
    Day,
    /// Monday to Sunday, named like `2024-W13`.
    Week,
    /// A calendar month, named like `2024-03`.
    Month,
}

fn date(time: i64) -> civil::Date {
    civil::date(1970, 1, 1).saturating_add(SignedDuration::from_hours(24 * time.div_euclid(DAY)))
}

impl Period {
    /// Counts the periods.
    fn index(self, time: i64) -> i64 {
        match self {
            Self::Day => time.div_euclid(DAY),
            // 1970 began on a Thursday.
            Self::Week => (time.div_euclid(DAY) + 3).div_euclid(7),
            Self::Month => 12 * i64::from(date(time).year()) + i64::from(date(time).month()),
        }
    }

    fn id(self, time: i64) -> String {
        let (date, week) = (date(time), date(time).iso_week_date());
        match self {
            Self::Day => date.to_string(),
            Self::Week => format!("{}-W{:02}", week.year(), week.week()),
            Self::Month => format!("{}-{:02}", date.year(), date.month()),
        }
    }

    /// A time's name within its period, which recurs from one period to the next.
    fn slot(self, time: i64, with_clock: bool) -> String {
        let seconds = time.rem_euclid(DAY);
        let mut clock = format!("{:02}:{:02}", seconds / HOUR, seconds / 60 % 60);
        if seconds % 60 != 0 {
            clock += &format!(":{:02}", seconds % 60);
        }
        let day = match self {
            Self::Day => return clock,
            Self::Week => WEEKDAYS[date(time).weekday().to_monday_zero_offset() as usize].into(),
            Self::Month => format!("{:02}", date(time).day()),
        };
        if with_clock { format!("{day} {clock}") } else { day }
    }

    /// A group per period, oldest first. With `as_items`, the times order and name the rows.
    pub(crate) fn groups(
        self,
        table: &Table,
        column: &Column,
        as_items: bool,
    ) -> Result<Vec<Group>> {
        let (labels, name) = (ids(table, column)?, column.name());
        let Some(times) = column.times()? else {
            invalid!(
                "{}: `{name}` does not hold dates, which data.period needs; write them like \
                 2024-03-31 13:30, or remove data.period",
                table.name()
            );
        };
        if let Some(row) = times.iter().position(Option::is_none) {
            invalid!("{}: `{name}` is missing; fill it in or remove the row", table.place(row));
        }
        let times: Vec<i64> = times.into_iter().flatten().collect();
        let mut groups = BTreeMap::new();
        for (row, &time) in times.iter().enumerate() {
            let index = self.index(time);
            let new = || Group::new(self.id(time), Some(index as f64));
            groups.entry(index).or_insert_with(new).rows.push(row);
        }
        let mut groups: Vec<Group> = groups.into_values().collect();
        let with_clock = times.iter().any(|time| time % DAY != 0);
        let newest_first = times.first() > times.last();
        let text = |row: usize| &labels.names()[labels.codes()[row] as usize];
        for group in groups.iter_mut().filter(|_| as_items) {
            if newest_first {
                group.rows.reverse();
            }
            // Summer time has the larger offset, and comes first. Without a zone, the file decides.
            group.rows.sort_by_cached_key(|&row| (times[row], -zone(text(row)).unwrap_or(0)));
            let repeats: Vec<usize> = (group.rows.windows(2))
                .filter_map(|pair| (times[pair[0]] == times[pair[1]]).then_some(pair[1]))
                .collect();
            if let Some(&last) = repeats.last() {
                let repeated: Vec<i64> = repeats.iter().map(|&row| times[row]).collect();
                if !(with_clock && is_clock_change(&repeated)) {
                    invalid!(
                        "{}: `{}` appears twice; remove one of the rows, or set data.item to a \
                         column that tells them apart",
                        table.place(repeats[0]),
                        text(repeats[0])
                    );
                }
                group.rows.retain(|row| !repeats.contains(row));
                let at = group.rows.partition_point(|&row| times[row] <= times[last]);
                group.rows.splice(at..at, repeats.iter().copied());
            }
            let item = |row: &usize| {
                let again = if repeats.contains(row) { REPEAT } else { "" };
                (self.slot(times[*row], with_clock) + again).into()
            };
            group.items = group.rows.iter().map(item).collect();
        }
        Ok(groups)
    }
}

/// Whether these repeated times, in order, lie within one hour of the night and repeat only once.
fn is_clock_change(times: &[i64]) -> bool {
    let at_night = |time: &i64| (time + HOUR).rem_euclid(DAY) < 5 * HOUR;
    times.iter().all(|time| at_night(time) && time - times[0] < HOUR)
        && times.windows(2).all(|pair| pair[0] < pair[1])
}

/// Whether the table starts or ends well within the period at `position`.
pub(crate) fn is_partial(groups: &[Group], position: usize) -> bool {
    if position != 0 && position + 1 != groups.len() {
        return false;
    }
    let mut sizes: Vec<usize> = groups.iter().map(Group::size).collect();
    sizes.sort_unstable();
    4 * groups[position].size() < 3 * sizes[sizes.len() / 2]
}
