//! Proposes each column's part, from its name and its cells.

mod clock;
mod features;
mod identity;
pub(crate) mod names;
mod parts;
pub(crate) mod proposal;
mod shape;
mod wide_shape;

use crate::arrange::wide;
use crate::describe::fold::folds;
use crate::table::{Column, Kind, Table};
use crate::time::DAY;
use crate::{Columns, Period, Result};
use names::either;
use proposal::Guess;

/// With more items than this, which item it is makes a poor feature.
const FEW_ITEMS: usize = 100;

impl Guess {
    /// Completes what is `given`, of which empty names and `None` are open. `reserved` are the
    /// problem's columns, which are neither instance, item nor target.
    pub fn new(table: &Table, mut given: Columns, reserved: &[&str]) -> Result<Self> {
        given.find_date_in_parts(table);
        let table = &given.joined(table.clone())?;
        let filtered = (!given.filter.is_empty()).then(|| given.filter.apply(table)).transpose()?;
        let table = filtered.as_ref().map_or(table, |filtered| &filtered.0);
        let mut guess = Self { columns: given, left_out: Vec::new(), notes: Vec::new() };
        let mut free = guess.free(table, reserved);
        let columns = &mut guess.columns;
        let repeating = match columns.instance.as_str() {
            "" => parts::instances(&free),
            name => {
                Vec::from_iter(Some(table.column(name)?).filter(|c| parts::repeats(&c.labels())))
            }
        };
        let is_plain = table.column(&columns.target).is_ok();
        if columns.wide.is_some() || repeating.is_empty() && !is_plain && columns.period.is_none() {
            let family = match columns.target.as_str() {
                "" => wide_shape::target(&free),
                pattern => {
                    Some(pattern.into()).filter(|_| !wide::matches(table, pattern).is_empty())
                }
            };
            if let Some(pattern) = family {
                let is_guessed = std::mem::replace(&mut columns.target, pattern).is_empty();
                if is_guessed {
                    let note = "Each column that fits is an item. To choose among the rows of \
                                one column, name that instead";
                    guess.note("data.target", note);
                }
                guess.wide(table, free);
                return Ok(guess);
            }
        }
        if columns.available.is_none() && columns.unavailable.is_none() {
            columns.available = parts::take_marks(&mut free, "available");
            columns.unavailable = parts::take_marks(&mut free, "unavailable");
        }
        guess.instance(table, repeating, &free, reserved.is_empty())?;
        free.retain(|column| column.name() != guess.columns.instance);
        if guess.columns.target.is_empty() {
            let instances = table.column(&guess.columns.instance).ok().map(Column::labels);
            let mut targets = parts::targets(&free, instances.filter(parts::repeats).as_ref());
            if guess.columns.instance.is_empty() {
                parts::offer_answers(&mut targets, &free);
            }
            guess.columns.target = guess.first_of("data.target", &targets);
            if guess.columns.period == Some(Period::Week) && targets.len() > 2 {
                guess
                    .note("data.target", "If each column is an item, run `init` with --target '*'");
            }
            free.retain(|column| column.name() != guess.columns.target);
        }
        if guess.columns.instance.is_empty() {
            guess.note("data.instance", "Without it, the whole table is one list to choose from");
            if guess.columns.item.is_none() {
                guess.columns.item = parts::row_id(&free).map(|column| column.name().into());
            }
        } else {
            guess.shape(table, &free)?;
        }

        let find = |name: &Option<String>| name.as_ref().map(|name| table.column(name)).transpose();
        let (item, series) = (find(&guess.columns.item)?, find(&guess.columns.series)?);
        free.retain(|column| item.iter().chain(&series).all(|taken| taken.name() != column.name()));
        guess.columns.ordered |= item.map_or(guess.columns.period.is_some(), shape::is_slots);
        guess.clock(table);
        // The calendar, the item's identity and the series are always known.
        let dates = table.column(&guess.columns.instance).ok().filter(|c| c.kind() == Kind::Time);
        let item = item.filter(|item| item.labels().names().len() <= FEW_ITEMS);
        free.splice(0..0, dates.into_iter().chain(item).chain(series));
        guess.features(table, &free)?;
        Ok(guess)
    }

    /// The columns that have no part yet, once a column of folds has got its own.
    fn free<'a>(&mut self, table: &'a Table, reserved: &[&str]) -> Vec<&'a Column> {
        let columns = &mut self.columns;
        let is_folds = |c: &&Column| c.kind() == Kind::Text && folds(table, c).is_ok();
        if columns.ignored.is_empty() {
            columns.ignored.extend(table.columns().iter().find(is_folds).map(|c| c.name().into()));
        }
        let parts = [&columns.item, &columns.series, &columns.available, &columns.unavailable];
        let named =
            [&columns.instance, &columns.target].into_iter().chain(parts.into_iter().flatten());
        let named = named.chain(&columns.instance_parts).chain(&columns.item_parts);
        let named = named.chain(&columns.more_targets).chain(&columns.decisions);
        let named =
            named.chain(&columns.ignored).map(String::as_str).chain(reserved.iter().copied());
        let taken: Vec<&str> =
            named.filter_map(|name| table.column(name).ok()).map(Column::name).collect();
        table.columns().iter().filter(|column| !taken.contains(&column.name())).collect()
    }

    /// Takes the best of the `repeating` columns, or else cuts a column of times into periods.
    /// With `is_open`, the problem's columns do not already say what the items are.
    fn instance(
        &mut self,
        table: &Table,
        repeating: Vec<&Column>,
        free: &[&Column],
        is_open: bool,
    ) -> Result<()> {
        let (is_given, is_repeating) = (!self.columns.instance.is_empty(), !repeating.is_empty());
        let candidates = match table.column(&self.columns.instance) {
            _ if is_repeating => repeating,
            Ok(given) if is_given => vec![given],
            _ => free.iter().copied().filter(|column| column.kind() == Kind::Time).collect(),
        };
        self.columns.instance = self.first_of("data.instance", &candidates);
        let Some(&column) = candidates.first() else { return Ok(()) };
        let Some(times) = column.times()?.filter(|_| !is_repeating || column.kind() == Kind::Time)
        else {
            return Ok(());
        };
        let has_clock = times.iter().flatten().any(|time| time % DAY != 0);
        let columns = &self.columns;
        if is_repeating && columns.series.is_none() {
            // Times of day that repeat are more often several areas' slots than a choice of areas.
            let may_be_slots = columns.ordered || is_open && !is_given && columns.item.is_none();
            match (has_clock && may_be_slots)
                .then(|| shape::series_of_times(column, free))
                .flatten()
            {
                Some(series) => self.propose_series(table.column(&series).ok()),
                None => return Ok(()),
            }
        } else if is_repeating && (!has_clock || columns.item.is_some()) {
            return Ok(());
        }
        self.columns.period.get_or_insert(if has_clock { Period::Day } else { Period::Week });
        Ok(())
    }

    /// The name of the first of `candidates`, with a note on `key` that lists the others.
    fn first_of(&mut self, key: &str, candidates: &[&Column]) -> String {
        let names: Vec<&str> = candidates.iter().map(|column| column.name()).collect();
        if let [_, others @ ..] = &names[..]
            && !others.is_empty()
        {
            self.note(key, format!("It could also be {}", either(others)));
        }
        names.first().map_or(String::new(), |name| name.to_string())
    }
}
