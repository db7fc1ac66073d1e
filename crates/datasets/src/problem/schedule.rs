use std::collections::HashMap;
use std::sync::Arc;

use pto_solvers::{Problem, Schedule, ScheduleOptions, Sense};
use serde::{Deserialize, Serialize};

use super::{Factory, Form, Guide, Key, Layout, ProblemKind, Setting};
use crate::arrange::group::{Group, Slots};
use crate::error::invalid;
use crate::table::Table;
use crate::{Columns, Error, Result};

pub(super) const GUIDE: Guide = Guide { layout: Layout::Timeline, ..Guide::new("schedule", KEYS) };

const KEYS: &[Key] = &[
    Key::needed(
        "length",
        Form::Slots,
        "\"3h\"",
        "How long to run in all: a count of slots, or a time",
    ),
    Key::SENSE,
    Key::optional("min_run", Form::Slots, "\"1h\"", "The shortest unbroken run"),
    Key::optional("max_run", Form::Slots, "\"2h\"", "The longest unbroken run"),
    Key::optional("max_pause", Form::Slots, "\"6h\"", "The longest time off, at either end too"),
    Key::optional("max_runs", Form::Amount, "1", "The most runs. With 1, it runs in one piece"),
    Key::optional("start_cost", Form::Amount, "0", "The cost of starting a run"),
];

/// `kind = "schedule"`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ScheduleSpec {
    /// How long to run in all: a count of slots, or a duration.
    pub length: Setting<f64>,
    /// Whether the slots with the smallest or the largest targets are best.
    pub sense: Sense,
    /// The shortest run: a count of slots, or a duration. One slot by default.
    pub min_run: Option<Setting<f64>>,
    /// The longest run, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_run: Option<Setting<f64>>,
    /// The longest time off within the instance, its two ends included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_pause: Option<Setting<f64>>,
    /// The most runs. There is no limit by default.
    pub max_runs: Option<Setting<f64>>,
    /// What each run costs. It counts against the objective in either sense.
    pub start_cost: Option<Setting<f64>>,
}

impl ScheduleSpec {
    /// Runs in `length` slots of every instance, with no limit on the runs.
    pub fn new(length: usize, sense: Sense) -> Self {
        let length = Setting::Value(length as f64);
        Self {
            length,
            sense,
            min_run: None,
            max_run: None,
            max_pause: None,
            max_runs: None,
            start_cost: None,
        }
    }
}

impl ProblemKind for ScheduleSpec {
    fn columns(&self) -> Vec<&str> {
        let optional =
            [&self.min_run, &self.max_run, &self.max_pause, &self.max_runs, &self.start_cost]
                .into_iter()
                .flatten();
        [&self.length].into_iter().chain(optional).filter_map(Setting::column).collect()
    }

    /// A start cost does, since it is weighed against a sum over slots.
    fn counts_slots(&self) -> bool {
        let is_count = |setting: &Setting<f64>| !setting.is_duration();
        let is_free =
            self.start_cost.as_ref().is_none_or(|setting| *setting == Setting::Value(0.0));
        is_count(&self.length)
            || [&self.min_run, &self.max_run, &self.max_pause].into_iter().flatten().any(is_count)
            || !is_free
    }

    fn factory<'a>(
        &'a self,
        table: &'a Table,
        _: &'a Columns,
        _: &[&Group],
    ) -> Result<Factory<'a>> {
        let length = self.length.slots(table, "length")?;
        let slots = |setting: &'a Option<Setting<f64>>, key| {
            setting.as_ref().map(|setting| setting.slots(table, key)).transpose()
        };
        let (min_run, max_run, max_pause) = (
            slots(&self.min_run, "min_run")?,
            slots(&self.max_run, "max_run")?,
            slots(&self.max_pause, "max_pause")?,
        );
        let max_runs = self.max_runs.as_ref().map(|setting| setting.numbers(table)).transpose()?;
        let start_cost =
            self.start_cost.as_ref().map(|setting| setting.numbers(table)).transpose()?;
        let mut known: HashMap<_, Arc<dyn Problem>> = HashMap::new();
        Ok(Box::new(move |group| {
            let (size, length) = (group.rows.len(), length(group)?);
            let (positions, count) =
                group.slots.as_ref().map_or(((0..size).collect(), size), Slots::in_time);
            let [max_run, max_pause] = [&max_run, &max_pause]
                .map(|lookup| lookup.as_ref().map_or(Ok(usize::MAX), |lookup| lookup(group)));
            let (max_run, max_pause) = (max_run?, max_pause?);
            let min_run = min_run.as_ref().map_or(Ok(1), |lookup| lookup(group))?;
            let start_cost = start_cost.as_ref().map_or(Ok(0.0), |lookup| lookup(group))?;
            let max_runs = match max_runs.as_ref().map(|lookup| lookup(group)).transpose()? {
                None => usize::MAX,
                Some(runs) if runs >= 0.0 && runs.fract() == 0.0 => runs as usize,
                Some(runs) => invalid!(
                    "{}: problem.max_runs is {runs}; give a whole number of runs",
                    group.place(table)
                ),
            };
            let key = (
                [count, length, min_run, max_run, max_pause, max_runs],
                start_cost.to_bits(),
                positions.clone(),
            );
            if let Some(problem) = known.get(&key) {
                return Ok(Arc::clone(problem).into());
            }
            let options = ScheduleOptions::default()
                .with_min_run(min_run)
                .with_max_runs(max_runs)
                .with_start_cost(start_cost)
                .with_max_run(max_run)
                .with_max_pause(max_pause)
                .with_positions(positions, count);
            let problem = Schedule::new(size, length, self.sense, &options)
                .map_err(|source| Error::Problem { place: group.place(table), source })?;
            Ok(known.entry(key).or_insert(Arc::new(problem)).clone().into())
        }))
    }
}
