//! About how many solves and how long a job will take, before it starts.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;

/// An estimate of some work, from the budgets and from timing a few solves. Outlooks add up.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Outlook {
    /// The calls of the real solver.
    pub solves: f64,
    /// The wall-clock time on the current rayon pool.
    pub seconds: f64,
}

impl Outlook {
    /// The same, cut down in proportion to a time limit of this many `seconds`.
    pub fn within(self, seconds: Option<f64>) -> Self {
        let share = seconds.map_or(1.0, |limit| (limit / self.seconds).min(1.0));
        Self { solves: share * self.solves, seconds: share * self.seconds }
    }
}

impl Add for Outlook {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { solves: self.solves + other.solves, seconds: self.seconds + other.seconds }
    }
}

impl Sum for Outlook {
    fn sum<I: Iterator<Item = Self>>(outlooks: I) -> Self {
        outlooks.fold(Self::default(), Add::add)
    }
}

/// `about 3400 solves and 3 minutes`
impl fmt::Display for Outlook {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let step = 10_f64.powf((self.solves.log10().floor() - 1.0).max(0.0));
        match (self.solves / step).round() * step {
            solves @ ..1e6 => write!(f, "about {solves} solves and ")?,
            solves => write!(f, "about {} million solves and ", solves / 1e6)?,
        }
        match self.seconds {
            ..1.5 => write!(f, "a second"),
            seconds @ ..100.0 => write!(f, "{seconds:.0} seconds"),
            seconds @ ..6000.0 => write!(f, "{:.0} minutes", seconds / 60.0),
            seconds => write!(f, "{:.0} hours", seconds / 3600.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Outlook;

    #[test]
    fn it_reads_in_round_figures() {
        let says = |solves, seconds| Outlook { solves, seconds }.to_string();
        assert_eq!(says(0.0, 0.0), "about 0 solves and a second");
        assert_eq!(says(3449.0, 172.0), "about 3400 solves and 3 minutes");
        assert_eq!(says(1_260_000.0, 16.6), "about 1.3 million solves and 17 seconds");
        assert_eq!(says(77.4, 30_000.0), "about 77 solves and 8 hours");
    }
}
