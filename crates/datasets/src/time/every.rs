use std::fmt;

use jiff::Span;
use serde::{Deserialize, Serialize};

use super::{EPOCH, datetime};
use crate::Result;
use crate::error::invalid;

/// How often something recurs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a count of instances, or a duration like \"7d\" or \"1mo\""
)]
#[non_exhaustive]
pub enum Every {
    /// After this many instances.
    Instances(usize),
    /// After a length of calendar time, such as `7d`, `2 weeks` or `1mo`.
    Duration(String),
}

impl fmt::Display for Every {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Instances(count) => count.fmt(f),
            Self::Duration(text) => write!(f, "`{text}`"),
        }
    }
}

impl Every {
    /// The positions at which it recurs among instances with these local `dates`, from 0 on.
    /// `key` is the config's.
    pub(crate) fn starts(&self, key: &str, dates: &[Option<i64>]) -> Result<Vec<usize>> {
        let text = match self {
            Self::Instances(0) => {
                invalid!("{key} is 0; give 1 or more, or a duration like \"1mo\"")
            }
            Self::Instances(count) => return Ok((0..dates.len()).step_by(*count).collect()),
            Self::Duration(text) => text,
        };
        let Some(span) = text.trim().parse::<Span>().ok().filter(|span| span.is_positive()) else {
            invalid!("{key} is {self}, which is no duration; write it like \"7d\" or \"1mo\"")
        };
        let Some(dates) = dates.iter().copied().collect::<Option<Vec<i64>>>() else {
            invalid!("{key} is {self}, but the instances are not dates; give a count of instances")
        };
        // Counting from the first date keeps a month that begins on the 31st from drifting.
        let after = |times: i64| {
            let time = datetime(dates[0]).checked_add(span.checked_mul(times).ok()?).ok()?;
            Some(time.duration_since(EPOCH).as_secs())
        };
        let gap = dates.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0).min();
        if gap.zip(after(1)).is_some_and(|(gap, next)| 2 * (next - dates[0]) < gap) {
            invalid!(
                "{key} is {self}, which is less than the time between two instances; write a month \
                 as \"1mo\", or give 1 for every instance"
            );
        }
        let (mut starts, mut passed) = (vec![0], 0);
        for (at, &date) in dates.iter().enumerate().skip(1) {
            let is_due = |times: i64| after(times).is_some_and(|due| due <= date);
            if is_due(passed + 1) {
                starts.push(at);
                // A long gap passes many at once.
                for jump in (0..40).rev().map(|power| 1 << power) {
                    passed += if is_due(passed + jump) { jump } else { 0 };
                }
            }
        }
        Ok(starts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::{DAY, parse_local};

    #[test]
    fn months_follow_the_calendar_and_minutes_are_refused() {
        let first = parse_local("2024-01-31").unwrap();
        let days: Vec<_> = (0..100).map(|day| Some(first + day * DAY)).collect();
        let starts = |text: &str, days| Every::Duration(text.into()).starts("every", days);
        // 29 February, 31 March and 30 April.
        assert_eq!(starts("1mo", &days).unwrap(), [0, 29, 60, 90]);
        assert_eq!(starts("6 weeks", &days).unwrap(), [0, 42, 84]);
        let gappy = [&days[..3], &days[95..]].concat();
        assert_eq!(starts("7d", &gappy).unwrap(), [0, 3, 6]);
        assert!(starts("1m", &days).unwrap_err().to_string().contains("1mo"));
        assert!(starts("1mo", &[None]).is_err() && starts("-1d", &days).is_err());
    }
}
