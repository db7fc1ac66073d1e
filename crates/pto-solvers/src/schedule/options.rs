use super::RunLimits;
use super::paced::Pace;
use crate::headroom::check_amount;
use crate::{Error, Result};

/// The limits on a [`crate::Schedule`]'s runs. The default has none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ScheduleOptions {
    min_run: usize,
    max_runs: Option<usize>,
    start_cost: f64,
    breaks: Vec<usize>,
    max_run: Option<usize>,
    max_pause: Option<usize>,
    positions: Option<(Vec<usize>, usize)>,
}

impl ScheduleOptions {
    /// Each run lasts at least this many slots.
    pub fn with_min_run(self, slots: usize) -> Self {
        Self { min_run: slots, ..self }
    }

    /// There are at most this many runs.
    pub fn with_max_runs(self, runs: usize) -> Self {
        Self { max_runs: Some(runs), ..self }
    }

    /// Each run costs this much.
    pub fn with_start_cost(self, start_cost: f64) -> Self {
        Self { start_cost, ..self }
    }

    /// No run goes on into these slots, because the time just before each is unavailable or
    /// missing. They are counted from 0.
    pub fn with_breaks(self, slots: impl IntoIterator<Item = usize>) -> Self {
        Self { breaks: slots.into_iter().collect(), ..self }
    }

    /// No run lasts more than this many slots.
    pub fn with_max_run(self, slots: usize) -> Self {
        Self { max_run: Some(slots), ..self }
    }

    /// It is never off for more than this many slots in a row, at either end too.
    pub fn with_max_pause(self, slots: usize) -> Self {
        Self { max_pause: Some(slots), ..self }
    }

    /// The slots lie at these rising `positions` among `count` slots of time. The others are unavailable,
    /// so they break a run and count as a pause.
    pub fn with_positions(self, positions: Vec<usize>, count: usize) -> Self {
        let breaks = (1..positions.len())
            .filter(|&slot| positions[slot].saturating_sub(positions[slot - 1]) > 1)
            .collect();
        Self { breaks, positions: Some((positions, count)), ..self }
    }

    /// Its longest run and pause, if either can bind.
    pub(super) fn pace(&self, limits: &RunLimits) -> Result<Option<Pace>> {
        let size = limits.size();
        let (positions, count) =
            self.positions.clone().unwrap_or_else(|| ((0..size).collect(), size));
        if positions.len() != size
            || !positions.is_sorted_by(|a, b| a < b)
            || positions.last() >= Some(&count)
        {
            return Err(Error::Invalid(format!(
                "give {size} rising positions, each below their count of {count}"
            )));
        }
        let [max_run, max_pause] =
            [self.max_run, self.max_pause].map(|most| most.unwrap_or(usize::MAX));
        let may_bind = max_run < limits.length || max_pause < count - limits.length;
        Ok(may_bind.then(|| Pace::new(limits, (&positions, count), max_run, max_pause)))
    }

    /// The error for a [`Self::pace`] that no decision keeps to.
    pub(super) fn conflict(&self, limits: &RunLimits) -> Error {
        let keys = [
            ("max_run", self.max_run),
            ("max_pause", self.max_pause),
            ("min_run", Some(self.min_run).filter(|&slots| slots > 1)),
            ("max_runs", limits.max_runs),
        ];
        let keys: Vec<String> = keys
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key} = {}", value?)))
            .collect();
        Error::Invalid(format!(
            "counted in slots, no way of running in {} of {} keeps to {}; change length, or loosen one of those",
            limits.length,
            limits.size(),
            keys.join(" and ")
        ))
    }

    /// The limits for running in `length` of `size` slots, if some decision keeps to them.
    pub(super) fn limits(&self, size: usize, length: usize) -> Result<RunLimits> {
        check_amount("start_cost", self.start_cost)?;
        let mut reach = vec![0; size];
        for &slot in &self.breaks {
            *reach.get_mut(slot).ok_or_else(|| {
                Error::Invalid(format!(
                    "there is a break before slot {slot}, but only {size} slots; count them from 0"
                ))
            })? = 1;
        }
        let mut stretches = Vec::new();
        for slot in 0..size {
            reach[slot] = if slot == 0 || reach[slot] == 1 { 1 } else { reach[slot - 1] + 1 };
            if reach[slot] > 1 {
                stretches.pop();
            }
            stretches.push(reach[slot]);
        }
        stretches.sort_unstable_by(|a, b| b.cmp(a));
        let min_run = self.min_run.max(1);
        self.check(&stretches, length, min_run).map_err(Error::Invalid)?;
        // Each run takes `min_run` slots, and ends at an idle slot or with its stretch.
        let most_runs = (length / min_run).min(size - length + stretches.len());
        let max_runs = self.max_runs.filter(|&runs| runs < most_runs);
        Ok(RunLimits { reach, length, min_run, max_runs, start_cost: self.start_cost })
    }

    /// Says which limits conflict, given the lengths of the unbroken `stretches`, longest first.
    fn check(
        &self,
        stretches: &[usize],
        length: usize,
        min_run: usize,
    ) -> std::result::Result<(), String> {
        // The fewest runs take one of the longest stretches each.
        let room = |min_run: usize, max_runs: usize| -> usize {
            let usable = stretches.iter().take_while(|&&slots| slots >= min_run);
            usable.take(max_runs.min(length / min_run)).sum()
        };
        let max_runs = self.max_runs.unwrap_or(usize::MAX);
        if length <= room(min_run, max_runs) {
            return Ok(());
        }
        let slots = |count: usize| format!("{count} slot{}", if count == 1 { "" } else { "s" });
        let (size, asked) = (stretches.iter().sum(), format!("length is {}", slots(length)));
        if length > size {
            return Err(format!("{asked}, but there is room for only {size}; lower length"));
        } else if length < min_run {
            return Err(format!(
                "{asked}, which is less than min_run of {}; lower min_run or raise length",
                slots(min_run)
            ));
        } else if max_runs == 0 {
            return Err(format!("{asked}, but max_runs is 0; raise max_runs"));
        }
        let (few, long) =
            (format!("max_runs = {max_runs}"), format!("min_run of {}", slots(min_run)));
        let (limits, room, remedy) = match (room(1, max_runs), room(min_run, usize::MAX)) {
            (room, _) if room < length => (few, room, "raise max_runs"),
            (_, room) if room < length => (long, room, "lower min_run"),
            _ => (format!("{few} and {long}"), room(min_run, max_runs), "loosen those"),
        };
        Err(format!(
            "{asked}, but with {limits} there is room for only {room}, because unavailable or \
             missing slots break a run and the longest unbroken stretch is {}; lower length or \
             {remedy}",
            slots(stretches[0])
        ))
    }
}
