//! The instances of a table with targets, on their way to becoming scenarios.

use std::sync::Arc;

use pto_solvers::Truth;

use super::gaps::Segment;
use super::labelled::Labelled;
use super::pose::{Fault, Posing, listed};
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::features::fill::Fill;
use crate::features::outliers::Sample;
use crate::features::past::Past;
use crate::schema::inputs::Inputs;
use crate::{Error, Instance, Result, Scenario, Schema};

/// Sums of squares of larger targets would overflow. Such a value is usually a code for "missing".
const MAX_TARGET: f64 = 1e100;
/// Where more than one instance in this many cannot be solved, the config is at fault.
const TOLERATED: usize = 3;

/// An instance with its targets.
#[derive(Clone)]
pub(super) struct Case {
    /// Its position in [`Arranged::groups`].
    pub(super) group: usize,
    pub(super) instance: Instance,
    /// Item by item, with NaN where one is still to be filled.
    pub(super) targets: Vec<f64>,
    /// None until it is solved under those targets.
    pub(super) truth: Option<Truth>,
    pub(super) filled: usize,
    pub(super) segment: Segment,
}

/// All that one table has, and what was left out on the way.
pub(super) struct Cases<'a> {
    arranged: &'a Arranged,
    /// Every row's target.
    pub(super) targets: std::borrow::Cow<'a, [f64]>,
    pub(super) list: Vec<Case>,
    faults: Vec<Fault<'a>>,
    /// Whether an instance may lack some of its targets.
    gaps: bool,
    pub(super) report: Labelled,
}

impl<'a> Cases<'a> {
    /// Poses each instance that can be learned from. With `gaps`, some of its targets may be missing.
    /// The groups before the `first` serve only as history.
    pub(super) fn new(
        schema: &Schema,
        arranged: &'a Arranged,
        gaps: bool,
        first: usize,
    ) -> Result<Self> {
        let (Arranged { table, groups, .. }, columns) = (arranged, &schema.columns);
        let targets = table.column(&columns.target)?.numbers()?;
        let more = columns.more_targets.iter().map(|name| Ok(table.column(name)?.numbers()?));
        let more: Vec<_> = more.collect::<Result<_>>()?;
        let all = || [&targets].into_iter().chain(&more);
        for (name, numbers) in columns.targets().into_iter().zip(all()) {
            if let Some(row) = numbers.iter().position(|target| target.abs() > MAX_TARGET) {
                invalid!(
                    "{}: `{name}` passes the limit of {MAX_TARGET:e}; if that value means missing, \
                     list it in data.format.missing",
                    table.place(row)
                );
            }
        }
        let past = columns.lags.as_ref().map(|_| Past::new(arranged, None, columns)).transpose()?;
        let is_early = columns.lags.as_ref().zip(past).map(|(lags, past)| lags.warm_up(&past));
        let (mut report, mut kept, mut incomplete) = (Labelled::default(), Vec::new(), Vec::new());
        for ((at, group), is_partial) in groups.iter().enumerate().zip(arranged.partial_ends()) {
            let missing = group
                .rows
                .iter()
                .filter(|&&row| all().any(|numbers| numbers[row].is_nan()))
                .count();
            if at < first || is_early.as_ref().is_some_and(|is_early| is_early[at]) {
                report.history += 1;
            } else if is_partial {
                report.partial.push(group.id.clone());
            } else if missing > 0 && (!gaps || missing == group.rows.len()) {
                report.incomplete.push(group.id.clone());
                incomplete.push(group);
            } else {
                kept.push(group);
            }
        }
        let Posing { posed, mut faults, warnings } = schema.pose(arranged, &kept)?;
        if let Some(at) =
            faults.iter().position(|fault| !matches!(fault.error, Error::Problem { .. }))
        {
            return Err(faults.swap_remove(at).error);
        }
        let is_invalid = |fault: &Fault| {
            !matches!(fault.error, Error::Problem { source: pto_solvers::Error::Infeasible(_), .. })
        };
        let kind = schema.problem.kind();
        if let Some(at) = faults.iter().position(is_invalid).filter(|_| kind.stops_at_invalid()) {
            return Err(faults.swap_remove(at).error);
        }
        report.warnings = arranged.cautions(kind.counts_slots());
        report.warnings.extend(left_out(
            arranged,
            &columns.targets().join("` or `"),
            &incomplete,
            &report.partial,
        ));
        report.warnings.extend(warnings);
        let mut positions = 0..groups.len();
        let case = |(group, instance): (&'a Group, Instance)| {
            let targets =
                group.rows.iter().flat_map(|&row| all().map(move |numbers| numbers[row])).collect();
            let group = positions.find(|&at| std::ptr::eq(&groups[at], group)).unwrap_or(0);
            Case { group, instance, targets, truth: None, filled: 0, segment: Segment::Train }
        };
        let list =
            posed.into_iter().filter(|posed| !posed.1.problems.is_empty()).map(case).collect();
        Ok(Self { arranged, gaps, targets, list, faults, report })
    }

    /// A `list` that was posed on `arranged` earlier.
    pub(super) fn of(schema: &Schema, arranged: &'a Arranged, list: Vec<Case>) -> Result<Self> {
        let targets = arranged.table.column(&schema.columns.target)?.numbers()?;
        Ok(Self {
            gaps: true,
            arranged,
            targets,
            list,
            faults: Vec::new(),
            report: Labelled::default(),
        })
    }

    /// The cases, and a warning for each thing that was left out.
    pub(super) fn into_parts(mut self) -> (Vec<Case>, Vec<String>) {
        self.note_faults();
        (self.list, self.report.warnings)
    }

    /// The rows of the cases whose segment is `wanted`.
    pub(super) fn sample(&self, wanted: impl Fn(Segment) -> bool) -> Sample {
        let cases = self.list.iter().filter(|case| wanted(case.segment));
        cases.map(|case| case.instance.rows()).collect()
    }

    /// Puts stand-ins in place of the missing targets.
    pub(super) fn fill(&mut self, fill: &Fill) {
        for case in &mut self.list {
            case.filled += fill.apply(&case.instance, &mut case.targets);
        }
    }

    /// Solves the cases that have all their targets and are not solved, and drops the infeasible.
    pub(super) fn solve(&mut self, schema: &Schema) -> Result<()> {
        let most = (self.list.len() + self.faults.len()) / TOLERATED;
        for mut case in std::mem::take(&mut self.list) {
            let is_due = case.truth.is_none() && !case.targets.iter().any(|target| target.is_nan());
            if is_due && self.faults.len() <= most {
                match Truth::new(&case.targets, case.instance.problems.iter().cloned()) {
                    Ok(truth) => case.truth = Some(truth),
                    Err(source) => {
                        let is_infeasible = matches!(source, pto_solvers::Error::Infeasible(_));
                        let group = &self.arranged.groups[case.group];
                        let place = group.place(&self.arranged.table);
                        let error = Error::Problem { place, source };
                        if !is_infeasible {
                            return Err(error);
                        }
                        self.faults.push(schema.fault(self.arranged, group, error));
                        continue;
                    }
                }
            }
            self.list.push(case);
        }
        let count = self.faults.len();
        if count > most {
            let total = count + self.list.len();
            return Err(match self.faults.swap_remove(0).error {
                Error::Problem { place, source } if count > 1 => {
                    let others = format!("and at least {} more of the {total}", count - 1);
                    Error::Problem { place: format!("{place} ({others})"), source }
                }
                error => error,
            });
        }
        self.check_some_are_left(schema)
    }

    fn check_some_are_left(&self, schema: &Schema) -> Result<()> {
        let (name, target) = (self.arranged.table.name(), &schema.columns.target);
        match (self.report.incomplete.len(), self.report.history) {
            _ if !self.list.is_empty() => Ok(()),
            (0, 0) => invalid!("{name}: no instance has an item to choose; add one"),
            (0, history) => invalid!(
                "{name}: the longest of data.lags needs {history} instances as history, which \
                 leaves none; add instances"
            ),
            _ if self.gaps => {
                invalid!("{name}: no instance has any `{target}`; fill in the targets")
            }
            _ => invalid!(
                "{name}: no instance has `{target}` in all its rows; fill in the targets, or train \
                 with data.missing_targets = \"fill\""
            ),
        }
    }

    fn note_faults(&mut self) {
        let (report, name) = (&mut self.report, self.arranged.table.name());
        report.unsolvable = self.faults.iter().map(|fault| fault.group.id.clone()).collect();
        if let Some(Fault { error, .. }) = self.faults.first() {
            let ids = listed(report.unsolvable.iter().map(String::as_str));
            report
                .warnings
                .push(format!("{name}: left out {ids}, for which there is no decision. {error}"));
        }
    }

    /// The scenarios of the solved cases, and their segments.
    pub(super) fn finish(mut self, inputs: &Inputs) -> (Labelled, Vec<Segment>) {
        self.note_faults();
        let (mut labelled, mut segments, name) =
            (self.report, Vec::new(), self.arranged.table.name());
        for Case { instance, truth, filled, segment, .. } in self.list {
            let Some(truth) = truth else { continue };
            let instance = inputs.complete(instance);
            labelled.scenarios.push(Scenario { instance: Arc::new(instance), truth, filled });
            segments.push(segment);
        }
        let tasks = labelled.scenarios.iter().flat_map(|scenario| scenario.truth.tasks());
        let unproven = tasks.filter(|task| !task.proven()).count();
        if unproven > 0 {
            let warning =
                format!("{unproven} optima are unproven, so the true regret may be higher");
            labelled.warnings.push(format!("{name}: {warning}"));
        }
        (labelled, segments)
    }
}

/// The warnings for instances that lack a `target`, and for periods that the table cuts short.
fn left_out(
    arranged: &Arranged,
    target: &str,
    incomplete: &[&Group],
    partial: &[String],
) -> Vec<String> {
    let (name, mut warnings) = (arranged.table.name(), Vec::new());
    if let Some(first) = incomplete.first() {
        let hint = match incomplete.iter().all(|group| arranged.may_skip_an_hour(group)) {
            true => "; clocks went forward then, so if that is why, set data.zone",
            false => "",
        };
        warnings.push(format!(
            "{name}: left out {} instances with a missing `{target}`, the first being `{}`{hint}",
            incomplete.len(),
            first.id
        ));
    }
    match partial {
        [] => {}
        [id] => {
            warnings.push(format!("{name}: left out `{id}`, of which the table covers only a part"))
        }
        _ => {
            let ids = listed(partial.iter().map(String::as_str));
            warnings.push(format!("{name}: left out {ids}, of which the table covers only a part"));
        }
    }
    warnings
}
