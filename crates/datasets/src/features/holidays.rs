//! Public holidays, as features and as the Sundays of an item's history.

use std::collections::HashMap;
use std::str::FromStr;

use holidays_rs::{Calendar, Date};
use serde::{Deserialize, Serialize};

use crate::arrange::Arranged;
use crate::error::invalid;
use crate::table::{Kind, normalize_name};
use crate::time::when::When;
use crate::time::{self, DAY, SATURDAY, SUNDAY};
use crate::{Columns, Error, Result};

/// Whether a day is a holiday, and whether it, the day before and the day after are days off.
pub(crate) const WIDTH: usize = 4;
/// No more days than this are searched for the holidays that explain a break.
const LONGEST_BREAK: usize = 14;

/// A country whose national holidays are known, by its English name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Country(holidays_rs::Country);

impl Country {
    /// Whether a holiday is observed on `day`, counted from 1970.
    fn has_holiday(self, day: i64) -> bool {
        Calendar::new(self.0).is_holiday(Date::from_days_from_epoch(day))
    }

    /// How many holidays lie between two instances.
    pub(crate) fn holidays_between(self, from: &When, to: &When) -> usize {
        let days =
            from.date.zip(to.date).map(|(from, to)| from.div_euclid(DAY) + 1..to.div_euclid(DAY));
        days.into_iter().flatten().take(LONGEST_BREAK).filter(|&day| self.has_holiday(day)).count()
    }

    fn is_off(self, day: i64) -> bool {
        matches!(time::weekday(day), SATURDAY | SUNDAY) || self.has_holiday(day)
    }

    /// The [`WIDTH`] features, each for every row. A row goes by its own timestamp, or else by its instance's date.
    pub(crate) fn features(
        self,
        arranged: &Arranged,
        columns: &Columns,
    ) -> Result<[Vec<f64>; WIDTH]> {
        let table = &arranged.table;
        let stamped =
            if columns.period.is_some() { Some(&columns.instance) } else { columns.item.as_ref() };
        let stamped = stamped.and_then(|name| table.column(name).ok());
        let stamped =
            stamped.filter(|column| columns.period.is_some() || column.kind() == Kind::Time);
        let times = stamped.map(|column| arranged.times(column)).transpose()?.flatten();
        let (mut features, mut by_day) =
            ([(); WIDTH].map(|_| vec![f64::NAN; table.rows()]), HashMap::new());
        for group in &arranged.groups {
            for (row, _) in group.all() {
                let Some(time) = times.as_ref().and_then(|times| times[row]).or(group.when.date)
                else {
                    invalid!(
                        "{}: it has no date, which data.holidays needs; give data.instance a column of dates, or remove data.holidays",
                        group.place(table)
                    )
                };
                let day = time.div_euclid(DAY);
                let flags = by_day.entry(day).or_insert_with(|| {
                    [
                        self.has_holiday(day),
                        self.is_off(day),
                        self.is_off(day - 1),
                        self.is_off(day + 1),
                    ]
                });
                features
                    .iter_mut()
                    .zip(flags)
                    .for_each(|(feature, flag)| feature[row] = f64::from(*flag));
            }
        }
        Ok(features)
    }
}

/// The weekday that an instance's history goes by, if it has a date. A holiday counts as a Sunday.
pub(super) fn weekday(when: &When, country: Option<Country>) -> Option<usize> {
    let day = when.date?.div_euclid(DAY);
    let is_holiday = country.is_some_and(|country| country.has_holiday(day));
    Some(if is_holiday { SUNDAY } else { time::weekday(day) })
}

impl FromStr for Country {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let all = holidays_rs::Country::ALL;
        let Some(&country) =
            all.iter().find(|country| normalize_name(country.name()) == normalize_name(text))
        else {
            let mut names: Vec<_> = all.iter().map(|country| country.name()).collect();
            names.sort_unstable();
            invalid!(
                "`{text}` is not the English name of a country whose holidays are known; mark them in a \
                 column of your table, or name one of: {}",
                names.join(", ")
            )
        };
        Ok(Self(country))
    }
}

impl TryFrom<String> for Country {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Country> for String {
    fn from(country: Country) -> Self {
        country.0.name().into()
    }
}
