//! Trading days, and the days on which decisions are made.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use jiff::civil::{Date, date};

/// 150 month ends, the paper's count.
const DECISIONS: RangeInclusive<Date> = date(2004, 7, 30)..=date(2016, 12, 31);
const TRADING_DAYS_PER_MONTH: usize = 21;

#[derive(Debug, Clone)]
pub(super) struct Calendar {
    pub days: Vec<Date>,
}

/// The days that one instance looks at, as positions in the calendar.
pub(super) struct Period {
    /// One to six months before today.
    pub months_ago: [usize; 6],
    pub today: usize,
    pub next: usize,
}

impl Calendar {
    /// Takes the date of every quote. A few stocks have stray rows on market holidays, so a date
    /// is dropped if it has under half the quotes of the busiest of the five dates before it.
    pub fn new(quoted: impl Iterator<Item = Date>) -> Self {
        let mut counts = BTreeMap::new();
        for day in quoted {
            *counts.entry(day).or_insert(0_usize) += 1;
        }
        let traded = |&(day, count): &(&Date, &usize)| {
            counts.range(..day).rev().take(5).all(|(_, &earlier)| 2 * count >= earlier)
        };
        Self { days: counts.iter().filter(traded).map(|(&day, _)| day).collect() }
    }

    pub fn monthly(&self) -> Vec<Period> {
        let month = |index: usize| self.days.get(index).map(|day| day.first_of_month());
        let ends: Vec<usize> = (0..self.days.len()).filter(|&i| month(i) != month(i + 1)).collect();
        self.periods(&ends, 1)
    }

    pub fn daily(&self) -> Vec<Period> {
        self.periods(&Vec::from_iter(0..self.days.len()), TRADING_DAYS_PER_MONTH)
    }

    fn periods(&self, steps: &[usize], steps_per_month: usize) -> Vec<Period> {
        let now = 6 * steps_per_month;
        let period = |window: &[usize]| Period {
            months_ago: std::array::from_fn(|back| window[now - (back + 1) * steps_per_month]),
            today: window[now],
            next: window[now + 1],
        };
        let wanted = |period: &Period| DECISIONS.contains(&self.days[period.today]);
        steps.windows(now + 2).map(period).filter(wanted).collect()
    }
}
