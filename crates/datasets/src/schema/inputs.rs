//! Which columns a predictor reads, and each row's numbers.

use std::borrow::Cow;

use crate::arrange::{Arranged, wide};
use crate::describe::columns::is_named;
use crate::error::invalid;
use crate::features::feature::{Cells, Feature, MAX_CATEGORIES};
use crate::features::history::HistoryWidths;
use crate::features::outliers::{Fences, Sample};

use crate::features::holidays;
use crate::table::{Column, Kind, Table};
use crate::{Columns, Guess, Instance, Result, Schema, Warning, WarningCode};

/// Features are held as one dense block; this bounds it at 2 GB.
const MAX_FEATURE_VALUES: usize = 250_000_000;
/// The default features are judged on at most this many rows.
const SAMPLED: usize = 400_000;

/// The cells of one table's features, then those of its lags, and its history.
pub(crate) struct Inputs<'a> {
    pub(crate) cells: Vec<Cells<'a>>,
    /// Row after row, each as long as all the `history_widths` together.
    history: Vec<f64>,
    history_widths: HistoryWidths,
    width: usize,
    /// Each row's value in each of the user's columns of forecasts.
    forecasts: Vec<Vec<f64>>,
    decisions: Vec<Vec<f64>>,
}

impl Inputs<'_> {
    /// `instance` with its features and codes.
    pub(crate) fn complete(&self, instance: Instance) -> Instance {
        let mut features = Vec::with_capacity(self.width * instance.rows.len());
        let (mut codes, past) = (Vec::new(), self.history_widths.total());
        for &row in &instance.rows {
            for cells in &self.cells {
                match cells {
                    Cells::Levels { of_row, count: 0 } => {
                        codes.push(of_row[row].unwrap_or(u32::MAX))
                    }
                    _ => cells.append(row, &mut features),
                }
            }
            features.extend_from_slice(&self.history[row * past..][..past]);
        }
        let of_items = |column: &Vec<f64>| instance.rows.iter().map(|&row| column[row]).collect();
        let forecasts = self.forecasts.iter().map(of_items).collect();
        let decisions = self.decisions.iter().map(of_items).collect();
        Instance {
            features,
            codes,
            forecasts,
            decisions,
            history_widths: self.history_widths,
            ..instance
        }
    }
}

impl Schema {
    /// The columns to make features of.
    pub(crate) fn feature_sources<'a>(&self, table: &'a Table) -> Result<Vec<&'a Column>> {
        let target = table.column(&self.columns.target)?.name();
        self.columns.categories.iter().try_for_each(|name| table.column(name).map(drop))?;
        let outcomes =
            self.columns.outcomes().into_iter().map(|name| Ok(table.column(name)?.name()));
        let outcomes: Vec<&str> = outcomes.collect::<Result<_>>()?;
        for name in &self.columns.forecasts {
            if table.column(name)?.name() == target {
                invalid!(
                    "{}: `{name}` is the target itself; remove it from data.forecasts",
                    table.name()
                );
            }
        }
        let mut taken = [&[target, wide::ROW, wide::ITEM], &outcomes[..]].concat();
        for name in &self.columns.decisions {
            if table.column(name)?.name() == target {
                invalid!(
                    "{}: `{name}` is the target itself; remove it from data.decisions",
                    table.name()
                );
            }
        }
        taken.extend(
            table
                .columns()
                .iter()
                .filter(|column| self.columns.is_reported(table, column))
                .map(Column::name),
        );
        let Some(names) = &self.columns.features else {
            for name in self.columns.named(self.problem.columns()) {
                // A timestamp tells the time of day and the weekday.
                if self.columns.period.is_none() || name != self.columns.instance {
                    taken.push(table.column(name)?.name());
                }
            }
            let is_usable = |column: &&Column| {
                let too_many = || column.labels().names().len() > MAX_CATEGORIES;
                !(taken.contains(&column.name())
                    || column.kind() == Kind::Empty
                    || column.is_index()
                    || self.is_series(table, column) && too_many())
            };
            return Ok(table.columns().iter().filter(is_usable).collect());
        };
        let mut chosen = Vec::new();
        for name in names {
            let is_pattern = name.contains('*') || self.stacking.is_some();
            match table.column(name) {
                Ok(column) if column.name() == target => invalid!(
                    "{}: `{target}` is the target, so it is not known when the decision is made; \
                     remove it from data.features",
                    table.name()
                ),
                Ok(column) if outcomes.contains(&column.name()) => invalid!(
                    "{}: `{name}` is in data.target or data.outcomes, so it is not known when the \
                     decision is made; remove it from data.features",
                    table.name()
                ),
                Ok(column)
                    if self.columns.decisions.iter().any(|name| is_named(table, column, name)) =>
                {
                    invalid!(
                        "{}: `{name}` is in data.decisions, so it is not known when the decision is \
                     made; remove it from data.features",
                        table.name()
                    )
                }
                Ok(column) => chosen.push(column),
                Err(error) => {
                    let mut found = wide::matches(table, name);
                    found.retain(|(_, column)| {
                        is_pattern && !taken.contains(&column.name()) && !column.is_index()
                    });
                    if found.is_empty() {
                        return Err(error.into());
                    }
                    chosen.extend(found.into_iter().map(|found| found.1));
                }
            }
        }
        Ok(chosen)
    }

    /// Each feature that is one number: its position among an item's features, and its column.
    pub(crate) fn number_features(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut end = 0;
        self.features.iter().filter_map(move |feature| {
            end += feature.width();
            feature.is_number().then(|| (end - 1, feature.column()))
        })
    }

    fn is_series(&self, table: &Table, column: &Column) -> bool {
        self.columns.series.as_ref().is_some_and(|name| is_named(table, column, name))
    }

    /// The default features that `init` would leave out, going by these `rows`, each with the reason.
    pub(crate) fn unfit_features(
        &self,
        table: &Table,
        rows: &[usize],
    ) -> Result<Vec<(String, String)>> {
        // Rows without an instance column are arrays, whose `x` is a list of features already.
        if self.columns.features.is_some() || self.columns.instance == wide::ROW || rows.is_empty()
        {
            return Ok(Vec::new());
        }
        let sample = table.select(&rows[..rows.len().min(SAMPLED)])?;
        let stated = [&self.columns.instance].into_iter().chain(&self.columns.series);
        let stated: Vec<&str> =
            stated.map(String::as_str).chain(self.columns.filter.columns()).collect();
        let stated: Vec<&str> =
            stated.iter().filter_map(|name| Some(table.column(name).ok()?.name())).collect();
        let mut free = self.feature_sources(&sample)?;
        free.retain(|column| !stated.contains(&column.name()));
        Guess::left_out_of(&self.columns, &sample, &free)
    }

    /// Refuses a problem or a choice of rows that reads what is known only afterwards.
    pub(crate) fn check_known_beforehand(&self, table: &Table) -> Result<()> {
        let Columns { target, available, unavailable, filter, .. } = &self.columns;
        let problem = self.problem.columns().into_iter().map(|name| (name, "[problem]"));
        let marks = [(available, "data.available"), (unavailable, "data.unavailable")];
        let marks = marks.into_iter().filter_map(|(name, key)| Some((name.as_deref()?, key)));
        for (name, key) in
            problem.chain(marks).chain(filter.columns().map(|name| (name, "data.where")))
        {
            let column = table.column(name)?;
            let is_it = |name: &String| is_named(table, column, name);
            let part = match () {
                _ if is_it(target) || self.columns.more_targets.iter().any(is_it) => "the target",
                _ if self.columns.outcomes().into_iter().any(is_it) => "in data.outcomes",
                _ => continue,
            };
            invalid!(
                "{}: `{name}` is {part}, so it is not known when the decision is made; give {key} \
                 a column that is",
                table.name()
            );
        }
        Ok(())
    }

    /// Settles each feature's categories or cycles from these `rows` alone, but for the `unfit`.
    pub(crate) fn infer_features(
        &mut self,
        arranged: &Arranged,
        rows: &[usize],
        unfit: &[(String, String)],
    ) -> Result<()> {
        let table = &arranged.table;
        let infer = |column| {
            let is_code = self.columns.is_category(table, column) || self.is_series(table, column);
            Feature::infer(arranged, column, is_code, rows)
        };
        let mut sources = self.feature_sources(table)?;
        sources.retain(|column| unfit.iter().all(|unfit| unfit.0 != column.name()));
        self.features = sources.into_iter().map(infer).collect::<Result<_>>()?;
        let drivers = self.choose_drivers(arranged, rows)?;
        self.columns.history.iter_mut().for_each(|history| history.drivers.clone_from(&drivers));
        Ok(())
    }

    /// The inputs of a later table, with a warning for each column that has outliers in `rows`.
    /// An `earlier` table may hold its past.
    pub(crate) fn inputs<'a>(
        &self,
        arranged: &'a Arranged,
        earlier: Option<&Arranged>,
        rows: &[usize],
        warnings: &mut Vec<Warning>,
    ) -> Result<Inputs<'a>> {
        let mut inputs = self.raw_inputs(arranged, rows)?;
        for (feature, cells) in self.features.iter().zip(&mut inputs.cells) {
            if let (Feature::Number { column, fences }, Cells::Numbers(numbers)) = (feature, cells)
            {
                let outliers = fences.warning(&arranged.table, column, numbers, rows, true);
                warnings.extend(
                    outliers.map(|message| {
                        Warning::new(WarningCode::OutOfRange, message).about(column)
                    }),
                );
                fences.winsorise_all(numbers);
            }
        }
        self.with_past(inputs, arranged, earlier, rows)
    }

    /// The inputs of the training table. It fences off the cells that are outliers among those to
    /// `learn` from, and warns of any that are outliers among `all`.
    pub(crate) fn training_inputs<'a>(
        &mut self,
        arranged: &'a Arranged,
        (learn, all): (&Sample, &Sample),
        warnings: &mut Vec<String>,
    ) -> Result<Inputs<'a>> {
        let mut inputs = self.raw_inputs(arranged, &all.rows)?;
        for (feature, cells) in self.features.iter_mut().zip(&mut inputs.cells) {
            if let (Feature::Number { column, fences }, Cells::Numbers(numbers)) = (feature, cells)
            {
                let warning;
                (*fences, warning) = Fences::survey(&arranged.table, column, numbers, learn, all);
                warnings.extend(warning);
                fences.winsorise_all(numbers);
            }
        }
        self.with_past(inputs, arranged, None, &all.rows)
    }

    /// A forecast was averaged with the other numbers, and must add up as its target did.
    pub(crate) fn as_forecast(&self, arranged: &Arranged, column: &Column) -> Result<Vec<f64>> {
        let mut values = column.numbers()?.into_owned();
        if self.columns.is_summed() {
            values.iter_mut().zip(&arranged.merged).for_each(|(value, count)| *value *= count);
        }
        Ok(values)
    }

    /// `inputs` with the lags and the history of these `rows`. The features' fences must be settled.
    fn with_past<'a>(
        &self,
        mut inputs: Inputs<'a>,
        arranged: &Arranged,
        earlier: Option<&Arranged>,
        rows: &[usize],
    ) -> Result<Inputs<'a>> {
        if !self.columns.reads_past() {
            return Ok(inputs);
        }
        let past = self.past(arranged, earlier)?;
        if let Some(lags) = &self.columns.lags {
            let values = lags.values(&past, &self.columns.target, &self.target_fences)?;
            let at = self.features.len();
            inputs
                .cells
                .splice(at..at, values.into_iter().map(|lag| Cells::Numbers(Cow::Owned(lag))));
        }
        inputs.history = self.history(&past, rows)?;
        Ok(inputs)
    }

    /// Those that do not come from the past, with their outliers.
    fn raw_inputs<'a>(&self, arranged: &'a Arranged, rows: &[usize]) -> Result<Inputs<'a>> {
        let (table, lags) = (&arranged.table, self.columns.lags.as_ref());
        let history_widths =
            self.columns.history.as_ref().map_or_else(HistoryWidths::default, |history| {
                history.widths(self.columns.targets().len())
            });
        let is_counted = self.columns.counts_rows();
        let count = |row| arranged.merged.get(row).copied().unwrap_or(1.0);
        let width = history_widths.total()
            + self.columns.holidays.map_or(0, |_| holidays::WIDTH)
            + usize::from(is_counted)
            + self.features.iter().map(Feature::width).sum::<usize>()
            + lags.map_or(0, |lags| lags.list().len());
        if width.saturating_mul(rows.len()) > MAX_FEATURE_VALUES {
            invalid!(
                "{}: {} rows of {width} encoded features pass the limit of {MAX_FEATURE_VALUES} \
                 values; list fewer columns in data.features",
                table.name(),
                rows.len()
            );
        }
        let mut cells: Vec<Cells> =
            self.features.iter().map(|feature| feature.cells(arranged)).collect::<Result<_>>()?;
        if is_counted {
            cells.push(Cells::Numbers((0..table.rows()).map(count).collect()));
        }
        if let Some(country) = self.columns.holidays {
            cells.extend(
                country
                    .features(arranged, &self.columns)?
                    .map(|flags| Cells::Numbers(flags.into())),
            );
        }
        let optional =
            |names: &[String], read: &dyn Fn(&Column) -> Result<Vec<f64>>| -> Result<_> {
                names
                    .iter()
                    .map(|name| {
                        table.column(name).map_or_else(|_| Ok(vec![f64::NAN; table.rows()]), read)
                    })
                    .collect()
            };
        let forecasts =
            optional(&self.columns.forecasts, &|column| self.as_forecast(arranged, column))?;
        let decisions =
            optional(&self.columns.decisions, &|column| Ok(column.numbers()?.into_owned()))?;
        Ok(Inputs { cells, history: Vec::new(), history_widths, width, forecasts, decisions })
    }
}
