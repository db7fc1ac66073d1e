//! From a table to the three parts of a split, with nothing learned from the test rows.

use super::cases::Cases;
use super::deal::deal;
use super::gaps::{Segment, check_time_order, leave_gaps};
use super::labelled::Labelled;
use crate::arrange::Arranged;
use crate::error::invalid;
use crate::features::fill::Fill;
use crate::features::outliers::{Fences, Sample};
use crate::schema::guard::Profile;
use crate::table::Table;
use crate::{Columns, Due, OwnSolver, ProblemSpec, Result, Schema, Split, Splits};

/// Distributions are learned and tested on at most this many of the newest rows, which bounds the
/// memory, but on no fewer times than the second number.
const MOST_ROWS: usize = 1_000_000;
const FEWEST_TIMES: usize = 100;

/// The first instance of those.
fn first_within_limit(arranged: &Arranged) -> usize {
    let (mut first, mut rows) = (arranged.groups.len(), 0);
    for (count, time) in
        arranged.groups.chunk_by(|a, b| a.when.name == b.when.name).rev().enumerate()
    {
        rows += time.iter().map(|group| group.rows.len()).sum::<usize>();
        if rows > MOST_ROWS && count >= FEWEST_TIMES {
            break;
        }
        first -= time.len();
    }
    first
}

/// Reads a training table in one pass through the stages.
///
/// Categories, calendar cycles and stand-ins for missing targets come from the training rows alone.
/// The caller vouches for the problem: if it is a command, it may be run.
#[derive(Debug, Clone)]
pub struct Loader {
    columns: Columns,
    problem: ProblemSpec,
    fills: bool,
    learns_from_all: bool,
    solver: Option<OwnSolver>,
}

/// A training table, solved and split.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    /// What reads later tables as this one was read.
    pub schema: Schema,
    /// Its scenarios.
    pub splits: Splits,
    /// How many of the oldest instances serve only as the history of lags.
    pub history: usize,
    /// A sentence for each thing that was left out, or that could fool the user.
    pub warnings: Vec<String>,
}

impl Loaded {
    /// With `checks`, the warnings name any feature that would fool the user.
    pub(super) fn new(
        schema: Schema,
        labelled: Labelled,
        segments: &[Segment],
        table: &Table,
        checks: bool,
    ) -> Result<Self> {
        let Labelled { scenarios, history, mut warnings, .. } = labelled;
        let splits = Splits::gather(scenarios, segments, &schema, table)?;
        let leaks = if checks { schema.leaks(&splits.train) } else { Vec::new() };
        warnings.extend(leaks.into_iter().map(|leak| format!("{}: {leak}", table.name())));
        Ok(Self { schema, splits, history, warnings })
    }
}

impl Loader {
    /// Leaves out the instances that lack a target.
    pub fn new(columns: Columns, problem: ProblemSpec) -> Self {
        Self { columns, problem, fills: false, learns_from_all: false, solver: None }
    }

    /// Whether to fill a missing target with the item's mean over the training part, or for an item
    /// that has none there, with the mean of all. An instance without any target is still left out.
    pub fn with_filled_targets(self, fills: bool) -> Self {
        Self { fills, ..self }
    }

    /// Whether to learn from every row, for a model that is not to be tested. There is then no test
    /// part and no gap, and the newest instances are the validation data.
    pub fn with_all_rows(self, learns_from_all: bool) -> Self {
        Self { learns_from_all, ..self }
    }

    /// Has `solver` solve a `command` problem, in place of its program.
    pub fn with_solver(self, solver: Option<OwnSolver>) -> Self {
        Self { solver, ..self }
    }

    /// Gives a wide table's `items` from memory, in place of any file.
    pub fn with_items(mut self, items: Option<Table>) -> Self {
        if let Some(wide) = &mut self.columns.wide {
            wide.items_table = items.or(wide.items_table.take());
        }
        self
    }

    /// The scenarios of `table`, divided by `split`, with the gaps that the delay demands.
    pub fn load(&self, table: &Table, split: &Split) -> Result<Loaded> {
        let (mut schema, mut arranged) = self.settle(table)?;
        if schema.is_list() {
            // One row without a target would cost its whole list.
            let targets = arranged.table.column(&schema.columns.target)?.numbers()?.into_owned();
            let warning = (!self.fills)
                .then(|| arranged.keep_rows(|row| !targets[row].is_nan()))
                .filter(|&count| count > 0);
            arranged.warnings.extend(warning.map(|count| {
                format!(
                    "{}: left out {count} rows with a missing `{}`",
                    table.name(),
                    schema.columns.target
                )
            }));
            let folds = deal(&mut arranged, split, !self.learns_from_all)?;
            let mut cases = self.solved(&schema, &arranged, 0)?;
            cases.list.iter_mut().for_each(|case| case.segment = folds[case.group].into());
            let (labelled, segments) = self.fit(&mut schema, &arranged, cases, true)?;
            return Loaded::new(schema, labelled, &segments, table, true);
        }
        // Only the instances that have a decision count towards the split.
        let is_capped =
            schema.problem.kind().needs_distributions() && matches!(split, Split::Shares(_));
        let first = if is_capped { first_within_limit(&arranged) } else { 0 };
        let mut cases = self.solved(&schema, &arranged, first)?;
        cases.report.warnings.extend((first > 0).then(|| {
            format!(
                "{}: it has over {MOST_ROWS} rows, so those before `{}` serve only as history; to \
                 learn from them too, give data.split as dates",
                table.name(),
                arranged.groups[first].when.name
            )
        }));
        let instances: Vec<_> = cases.list.iter().map(|case| &case.instance).collect();
        let folds = split.folds(&instances, &schema, &arranged.table)?;
        cases.list.iter_mut().zip(folds).for_each(|(case, fold)| case.segment = fold.into());
        if !schema.is_split_by_trip() {
            let calendar = arranged.calendar(schema.columns.delay());
            if let Split::Column(name) = split
                && (schema.columns.reads_past() || calendar.delay > 1)
            {
                check_time_order(&calendar, &cases.list, &arranged.table, name)?;
            }
            if !self.learns_from_all {
                leave_gaps(&calendar, &mut cases.list, matches!(split, Split::Shares(_)));
            }
        }
        let (labelled, segments) = self.fit(&mut schema, &arranged, cases, true)?;
        let mut loaded = Loaded::new(schema, labelled, &segments, table, true)?;
        if self.learns_from_all {
            loaded.splits.absorb_test();
        }
        Ok(loaded)
    }

    /// The scenarios of `table` undivided, each with its targets as they stand, and their schema.
    pub fn solve(&self, table: &Table) -> Result<(Schema, Labelled)> {
        let (mut schema, arranged) = self.settle(table)?;
        let cases = self.solved(&schema, &arranged, 0)?;
        let (labelled, _) = self.fit(&mut schema, &arranged, cases, false)?;
        Ok((schema, labelled))
    }

    /// The instances of `table` with their problems, unsolved and without features.
    pub fn pose(&self, table: &Table) -> Result<Due> {
        self.settle(table)?.0.due(table, None)
    }

    pub(super) fn solved<'a>(
        &self,
        schema: &Schema,
        arranged: &'a Arranged,
        first: usize,
    ) -> Result<Cases<'a>> {
        let mut cases = Cases::new(schema, arranged, self.fills, first)?;
        cases.solve(schema)?;
        Ok(cases)
    }

    /// `table` arranged, and a schema that has learned nothing from its targets or its features.
    pub(super) fn settle(&self, table: &Table) -> Result<(Schema, Arranged)> {
        if !self.columns.more_targets.is_empty() && (self.fills || self.columns.wide.is_some()) {
            invalid!("data.wide and data.missing_targets take only one data.target; remove them");
        }
        let mut schema = Schema::new(table, self.columns.clone(), self.problem.clone())?;
        self.solver.clone().map_or(Ok(()), |solver| schema.allow_solver(solver))?;
        let arranged = schema.settle(table)?;
        Ok((schema, arranged))
    }

    /// Fits `schema` to the training part of `cases`, and gives their scenarios and segments. Unless
    /// they are `for_training`, each keeps its targets as they stand.
    pub(super) fn fit(
        &self,
        schema: &mut Schema,
        arranged: &Arranged,
        mut cases: Cases,
        for_training: bool,
    ) -> Result<(Labelled, Vec<Segment>)> {
        let trains = |segment| self.learns_from_all || segment == Segment::Train;
        let learns =
            |segment| for_training && (self.learns_from_all || segment <= Segment::Validation);
        let (learn, all): (Sample, _) = (cases.sample(learns), cases.sample(|_| true));

        let target = &schema.columns.target;
        let (fences, warning) =
            Fences::survey(&arranged.table, target, &cases.targets, &learn, &all);
        cases.report.warnings.extend(warning);
        schema.target_fences = fences;
        // With folds on its trips, one instance may be in the test part too.
        let is_winsorised = !fences.is_empty() && !schema.is_split_by_trip();
        for case in cases.list.iter_mut().filter(|case| is_winsorised && learns(case.segment)) {
            for target in case
                .targets
                .iter_mut()
                .step_by(1 + self.columns.more_targets.len())
                .filter(|target| !target.is_nan())
            {
                if fences.winsorise(*target) != *target {
                    (*target, case.truth) = (fences.winsorise(*target), None);
                }
            }
        }
        if self.fills {
            let training = cases.list.iter().filter(|case| trains(case.segment));
            let fill = Fill::new(
                training.map(|case| (&case.instance, &case.targets[..])),
                &arranged.table,
                &schema.columns.target,
            )?;
            cases.fill(schema.fill.insert(fill));
        }
        cases.solve(schema)?;

        let (table, rows) = (&arranged.table, cases.sample(trains).rows);
        let unfit = if for_training { schema.unfit_features(table, &rows)? } else { Vec::new() };
        cases.report.warnings.extend(unfit.iter().map(|(name, reason)| {
            format!(
                "{}: `{name}` is left out of the features, as {reason}; list the columns in \
                 data.features to choose for yourself",
                table.name()
            )
        }));
        schema.infer_features(arranged, &rows, &unfit)?;
        let inputs =
            schema.training_inputs(arranged, (&learn, &all), &mut cases.report.warnings)?;
        let learned = cases.list.iter().filter(|case| learns(case.segment));
        let learned: Vec<_> = learned.map(|case| &arranged.groups[case.group]).collect();
        let (labelled, segments) = cases.finish(&inputs);
        if !learned.is_empty() {
            let mut profile = Profile::new(schema, arranged, &inputs, &learned)?;
            let scenarios = labelled.scenarios.iter().zip(&segments);
            profile.learn(
                &schema.columns,
                scenarios.filter(|pair| learns(*pair.1)).map(|pair| pair.0),
            );
            schema.profile = Some(profile);
        }
        Ok((labelled, segments))
    }
}
