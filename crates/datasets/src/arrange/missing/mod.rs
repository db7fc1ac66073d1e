//! `missing_rows`: the rows that an export leaves out, put back.

mod slots;

use std::collections::{BTreeMap, HashMap};

use super::Arranger;
use super::group::Group;
use super::order::required_labels;
use crate::describe::columns::is_named;
use crate::error::invalid;
use crate::features::feature::Spellings;
use crate::table::{Column, Kind, limits};
use crate::time::timing::Roster;
use crate::time::when::each_series;
use crate::{MissingRows, Result};

/// A row to add.
struct Hole<'a> {
    /// A row of its instance, which gives what all of those share.
    beside: usize,
    /// What gives its other cells.
    like: Donor<'a>,
    /// Its cell in the item column, if that is not the donor's.
    name: Option<String>,
    /// Whether its instance has no target, and so is still to be decided.
    is_open: bool,
}

#[derive(Clone, Copy)]
enum Donor<'a> {
    Row(usize),
    /// An item's cells in the model's [`Roster`].
    Saved(&'a [String]),
}

impl Arranger<'_> {
    /// Spells the items of `column` as the model does, since each would else be added beside itself.
    pub(super) fn respell_items(&mut self, column: &Column) -> Result<()> {
        let Some(model) = self.model.filter(|model| !model.roster.series.is_empty()) else {
            return Ok(());
        };
        let known = Spellings::of(model.roster.series.values().flat_map(BTreeMap::keys));
        let labels = column.labels();
        let names: Vec<&String> = labels.names().iter().map(|name| known.known_as(name)).collect();
        if !labels.names().iter().eq(names.iter().copied()) {
            let cells = labels.codes().iter().map(|&code| names[code as usize].clone()).collect();
            self.table = self.table.clone().with_last_cells(&[(column.name(), cells)])?;
        }
        Ok(())
    }

    /// Gives each of `groups` a row for every item of its series that `column` or the model knows.
    pub(super) fn fill_items(&mut self, column: &Column, groups: &mut [Group]) -> Result<()> {
        let Some(rule) = self.columns.filling() else { return Ok(()) };
        let (labels, is_open) = (required_labels(&self.table, column)?, self.openness()?);
        let name = |row: usize| &*labels.names()[labels.codes()[row] as usize];
        let varying = self.varying(groups.iter().map(|group| group.rows.clone()), Some(column));
        let (mut holes, mut newest, model) = (Vec::new(), Vec::new(), self.model);
        for series in each_series(groups.iter().map(|group| &group.when)) {
            let label = groups[series[0]].when.series.as_deref().unwrap_or_default().to_owned();
            let saved =
                model.and_then(|model| model.roster.series.get(&label)).into_iter().flatten();
            // Each item's donor, and its latest instance so far.
            let mut items: BTreeMap<&str, (Donor, Option<usize>)> =
                saved.map(|(item, cells)| (&**item, (Donor::Saved(cells), None))).collect();
            for &row in series.iter().rev().flat_map(|&at| &groups[at].rows) {
                items.insert(name(row), (Donor::Row(row), None));
            }
            for at in series {
                let rows = &mut groups[at].rows;
                items.extend(rows.iter().map(|&row| (name(row), (Donor::Row(row), Some(at)))));
                let (beside, is_open) = (rows[0], is_open(rows));
                for &(like, latest) in items.values().filter(|item| item.1 != Some(at)) {
                    if rule == MissingRows::Zero || latest.is_some() || is_open {
                        rows.push(self.table.rows() + holes.len());
                        holes.push(Hole { beside, like, name: None, is_open });
                    }
                }
                self.check_room(holes.len())?;
            }
            newest.push((label, items));
        }
        if model.is_none() {
            let kept: Vec<&Column> = varying.iter().filter(|other| self.is_read(other)).collect();
            let texts: Vec<_> = kept.iter().map(|other| self.texts(other)).collect();
            let cells = |(item, (donor, _)): (&str, (Donor, _))| match donor {
                Donor::Row(row) => (item.to_owned(), texts.iter().map(|text| text(row)).collect()),
                Donor::Saved(cells) => (item.to_owned(), cells.to_vec()),
            };
            let series = newest.into_iter();
            let series =
                series.map(|(label, items)| (label, items.into_iter().map(cells).collect()));
            let columns = kept.iter().map(|other| other.name().into()).collect();
            self.timing.roster = Roster { columns, series: series.collect() };
        }
        self.add_rows(&holes, &varying)
    }

    fn check_room(&self, added: usize) -> Result<()> {
        if self.table.rows().saturating_add(added) > limits::ROWS {
            invalid!(
                "{}: with the rows that data.missing_rows adds, it would pass the limit of {} rows; \
                 keep fewer with data.where, or give a longer data.slot",
                self.table.name(),
                limits::ROWS
            );
        }
        Ok(())
    }

    /// What tells whether none of some rows has a target.
    fn openness(&self) -> Result<impl Fn(&[usize]) -> bool + use<>> {
        let column = self.table.column(&self.columns.target).ok();
        let targets = column.map(Column::numbers).transpose()?.unwrap_or_default().into_owned();
        Ok(move |rows: &[usize]| {
            rows.iter().all(|&row| targets.get(row).is_none_or(|t| t.is_nan()))
        })
    }

    /// The columns that belong to an item, and not to all the rows of one of these `instances`.
    fn varying(
        &self,
        instances: impl Iterator<Item = Vec<usize>>,
        item: Option<&Column>,
    ) -> Vec<Column> {
        let instances: Vec<_> = instances.collect();
        let saved = self.model.map_or(&[][..], |model| &model.roster.columns);
        let varies = |column: &&Column| {
            let labels = column.labels();
            let differ = |pair: &[usize]| labels.codes()[pair[0]] != labels.codes()[pair[1]];
            item.is_some_and(|item| item.name() == column.name())
                || self.columns.is_afterwards(&self.table, column)
                || self.columns.is_reported(&self.table, column)
                || saved.iter().any(|name| is_named(&self.table, column, name))
                || instances.iter().any(|rows| rows.windows(2).any(differ))
        };
        self.table.columns().iter().filter(varies).cloned().collect()
    }

    /// Whether a decision may read `column`, so that a model has to remember it.
    fn is_read(&self, column: &Column) -> bool {
        let (columns, is) = (self.columns, |name: &String| is_named(&self.table, column, name));
        let named = [&columns.item, &columns.available, &columns.unavailable].into_iter().flatten();
        let is_feature =
            |names: &Vec<String>| names.iter().any(|name| name.contains('*') || is(name));
        !columns.is_afterwards(&self.table, column)
            && !columns.is_reported(&self.table, column)
            && (named.chain(&columns.item_parts).chain(&columns.constraints).any(is)
                || columns.features.as_ref().is_none_or(is_feature))
    }

    /// What gives a row's cell in `column`, spelled so that any table reads it alike.
    fn texts(&self, column: &Column) -> impl Fn(usize) -> String + use<> {
        let is_item = self.columns.item.iter().any(|name| is_named(&self.table, column, name));
        let is_amount = column.kind() == Kind::Number && !column.is_codes() && !is_item;
        let numbers = column.numbers().ok().filter(|_| is_amount).unwrap_or_default().into_owned();
        let labels = column.labels();
        move |row| {
            let text = &labels.names()[labels.codes()[row] as usize];
            match numbers.get(row) {
                Some(number) if !number.is_nan() && text.parse() != Ok(*number) => {
                    number.to_string()
                }
                _ => text.clone(),
            }
        }
    }

    /// Puts a row for each of `holes` below the others. Its `varying` cells are its donor's, since
    /// empty ones would tell a model that the row was missing.
    fn add_rows(&mut self, holes: &[Hole], varying: &[Column]) -> Result<()> {
        if holes.is_empty() {
            return Ok(());
        }
        let (table, columns) = (&self.table, self.columns);
        let saved = self.model.iter().flat_map(|model| model.roster.columns.iter().enumerate());
        let saved: HashMap<&str, usize> =
            saved.filter_map(|(at, name)| Some((table.column(name).ok()?.name(), at))).collect();
        let mut changed = Vec::new();
        for column in varying {
            let (text, at) = (self.texts(column), saved.get(column.name()));
            let is_item = columns.item.iter().any(|name| is_named(table, column, name));
            let is_afterwards = columns.is_afterwards(table, column);
            let is_reported = columns.is_reported(table, column);
            let cell = |hole: &Hole| match (hole.like, &hole.name) {
                (_, Some(name)) if is_item => name.clone(),
                _ if is_reported || is_afterwards && hole.is_open => String::new(),
                _ if is_afterwards && columns.missing_rows == Some(MissingRows::Zero) => "0".into(),
                (Donor::Row(row), _) => text(row),
                (Donor::Saved(cells), _) => {
                    at.and_then(|&at| cells.get(at)).cloned().unwrap_or_default()
                }
            };
            changed.push((column.name(), holes.iter().map(cell).collect()));
        }
        let rows: Vec<usize> =
            (0..table.rows()).chain(holes.iter().map(|hole| hole.beside)).collect();
        self.table = table.select(&rows)?.with_last_cells(&changed)?;
        Ok(())
    }
}
