//! Tells whether the dash in 00:00-01:00 starts an offset or the end of a range.
//!
//! The end of a range moves with its start. An offset stays, but for a change of the clocks.

use crate::cell::clock::Clock;

const HOUR: i32 = 3600;

#[derive(Default)]
pub(super) struct Dashes {
    /// The first cell that reads both ways: its row, its time and what follows the dash.
    first: Option<(usize, i32, i32)>,
    has_range: bool,
    starts_vary: bool,
    tails_vary: bool,
    /// Two cells have different starts and the same tail, as ranges do not.
    tail_stays: bool,
    latest: Option<(i32, i32)>,
    lengths_vary: bool,
}

pub(super) enum Dash {
    Offset,
    Range,
    /// This row reads both ways, and no other decides.
    Open(usize),
}

impl Dashes {
    #[inline]
    pub fn see(&mut self, row: usize, clock: Clock) {
        // No zone west of Greenwich is a quarter of an hour off.
        let Some(tail) = clock.offset.map(i32::abs).filter(|tail| tail % (HOUR / 2) == 0) else {
            self.has_range = true;
            return;
        };
        let (_, start, first_tail) = *self.first.get_or_insert((row, clock.seconds, tail));
        let length = |start: i32, end: i32| (end - start).rem_euclid(24 * HOUR);
        self.starts_vary |= start != clock.seconds;
        let latest = self.latest.replace((clock.seconds, tail));
        self.tail_stays |= latest.is_some_and(|(start, end)| start != clock.seconds && end == tail);
        self.tails_vary |= first_tail != tail;
        self.lengths_vary |= length(start, first_tail) != length(clock.seconds, tail);
    }

    pub fn verdict(&self) -> Dash {
        match self.first {
            _ if self.has_range => Dash::Range,
            None => Dash::Offset,
            Some(_) if self.starts_vary && !self.lengths_vary => Dash::Range,
            Some(_) if self.tail_stays || self.tails_vary && !self.starts_vary => Dash::Offset,
            Some((row, ..)) => Dash::Open(row),
        }
    }
}
