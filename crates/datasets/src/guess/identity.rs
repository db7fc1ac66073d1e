//! What names the rows where the user names no item, so that their order does not matter.

use super::names::{ITEMS, SLOTS, has};
use super::parts::{as_ids, is_measurement};
use crate::arrange::arrange;
use crate::describe::columns::is_named;
use crate::describe::parts::dates;
use crate::table::{Column, Kind, Table};
use crate::{Columns, Layout, ProblemSpec};

impl Columns {
    /// Unless the items have names, gives them those that `table` shows: the two `ends` of an arc,
    /// a column that recurs once in each instance, or an hour and its interval.
    pub fn identify_items(&mut self, table: &Table, ends: &[&str]) {
        if self.instance.is_empty()
            || self.item.is_some()
            || self.period.is_some()
            || self.wide.is_some()
        {
            return;
        }
        let Ok(table) = self.joined(table.clone()) else { return };
        let Ok(instances) = table.column(&self.instance) else { return };
        let mut taken = self.named(vec![&self.target]);
        taken.extend(self.series.as_deref().into_iter().chain(self.filter.columns()));
        let is_slot =
            |column: &Column| has(column.name(), SLOTS) || column.times_of_day().is_some();
        // Any other column might be known only afterwards, as a rank is.
        let is_id = |column: &Column| {
            let is = |name: &String| is_named(&table, column, name);
            let is_feature = self.features.as_ref().is_none_or(|names| names.iter().any(is));
            !self.ordered
                && (has(column.name(), ITEMS) || column.kind() == Kind::Text && is_feature)
        };
        let is_free = |column: &&Column| !taken.iter().any(|name| is_named(&table, column, name));
        let count = |column: &Column| column.labels().names().len().max(1);
        let series = self.series.as_ref().and_then(|name| table.column(name).ok());
        let most = table.rows() / count(instances).min(2);
        let size = table.rows() / count(instances) / series.map_or(1, count);
        let instances = instances.labels();
        let recurs = |column: &&Column| {
            as_ids(column).is_some_and(|ids| (2..=most).contains(&ids.names().len()))
                && !is_measurement(column, instances.codes())
        };
        let free = table.columns().iter().filter(is_free);
        let mut free: Vec<&Column> =
            free.filter(|column| is_slot(column) || is_id(column)).filter(recurs).collect();
        let slots: Vec<&str> =
            free.iter().filter(|column| is_slot(column)).map(|column| column.name()).collect();
        free.sort_by_key(|column| !has(column.name(), ITEMS) && !has(column.name(), SLOTS));

        // Arranging is the test, and too slow for columns that plainly have too few values.
        free.retain(|column| !self.filter.is_empty() || 2 * count(column) >= size);
        let singles = free.iter().map(|column| vec![column.name()]);
        let candidates = (!ends.is_empty()).then(|| ends.to_vec()).into_iter().chain(singles);
        let named = |parts: Vec<&str>| {
            // Any column would do once its repeats are merged, so only a telling name may have them.
            let is_telling = parts == ends || parts.iter().all(|part| has(part, ITEMS));
            let duplicates = self.duplicates.filter(|_| is_telling);
            let mut columns = Columns { duplicates, missing_rows: None, ..self.clone() };
            columns.set_item(&parts.iter().map(|&part| part.into()).collect::<Vec<_>>());
            let arranged = arrange(table.clone(), &columns, None).ok()?;
            // Slots that run past midnight are in order only as the file has them.
            let rows = &arranged.groups[0].rows;
            let wraps =
                rows.len() > 2 && rows.windows(2).filter(|pair| pair[0] > pair[1]).count() == 1;
            (!(self.ordered && wraps)).then_some(columns)
        };
        let found = candidates.chain(slots.windows(2).map(<[_]>::to_vec)).find_map(named);
        if let Some(Columns { item, item_parts, .. }) = found {
            (self.item, self.item_parts, self.is_item_inferred) = (item, item_parts, true);
        }
    }

    /// Unless there is an instance column or one of dates, takes a year, a month and a day that
    /// stand side by side in `table`.
    pub(super) fn find_date_in_parts(&mut self, table: &Table) {
        let all: Vec<&Column> = table.columns().iter().collect();
        let is_part = |column: &&Column| {
            has(column.name(), &["year", "yr", "month", "mon", "mo", "day", "dy", "column"])
        };
        let is_date = |three: &&[&Column; 3]| three.iter().all(is_part) && dates(three).is_some();
        if self.instance.is_empty()
            && all.iter().all(|column| column.kind() != Kind::Time)
            && let Some(three) = all.windows(3).filter_map(<[_]>::first_chunk).find(is_date)
        {
            self.set_instance(&three.map(|column| column.name().to_owned()));
        }
    }
}

impl ProblemSpec {
    /// The columns of an arc's two ends, if its items are arcs.
    pub(crate) fn ends(&self) -> Vec<&str> {
        let count = if self.guide().layout == Layout::Route { 2 } else { 0 };
        self.columns().into_iter().take(count).collect()
    }
}
