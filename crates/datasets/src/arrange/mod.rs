//! Stage 2: rows become instances of items, in an order that does not depend on the file's.
//!
//! [`arrange`] reads from top to bottom: filter the rows, choose the clock, gather instances and
//! series, merge repeated rows and add missing ones, order and name the items, and set aside those
//! that are unavailable. Where rows tell the time, in whatever layout, they become one [`Timeline`].

mod clock;
mod coverage;
pub(crate) mod group;
mod holes;
mod items;
mod merge;
pub(crate) mod miscut;
mod missing;
mod numbered;
pub(crate) mod order;
mod resample;
mod sequence;
mod timeline;
mod track;
pub(crate) mod wide;

use std::borrow::Cow;

use crate::describe::columns::is_named;
use crate::error::invalid;
use crate::table::{Column, Table};
use crate::time::calendar::Calendar;
use crate::time::moment::Reading;
use crate::time::slots::SlotTimes;
use crate::time::timing::Timing;
use crate::time::when::When;
use crate::{Columns, MissingRows, Result};
use group::{Group, Slots};
use miscut::Miscut;
use order::Ids;
use timeline::{Source, Timeline};

/// What to do about two rows for one item.
fn twice_remedy(columns: &Columns) -> String {
    let item = match columns.item.is_some() && !columns.is_item_inferred {
        true => "by listing one more column in data.item",
        false => "with data.item",
    };
    let series = if columns.series.is_some() { "" } else { " decide them apart with data.series," };
    let kept = if columns.filter.is_empty() { "some with" } else { "fewer in" };
    format!(
        "remove one of the rows, or merge them with data.duplicates; or tell them apart \
         {item},{series} or keep {kept} data.where"
    )
}

/// A table with one row per item, and its instances.
pub(crate) struct Arranged {
    pub(crate) table: Table,
    /// Oldest first, and within one time by series.
    pub(crate) groups: Vec<Group>,
    /// The clock that its times are read on.
    pub(crate) reading: Reading,
    /// What a model that is trained on it remembers.
    pub(crate) timing: Timing,
    /// The column that tells each slot's time, and each row's local time as its slot has it.
    times: Option<(String, Vec<Option<i64>>)>,
    pub(crate) slot_times: SlotTimes,
    /// How many rows each was merged from, where rows were merged; otherwise empty.
    pub(crate) merged: Vec<f64>,
    /// Whether the instances were cut out of a run of time.
    is_cut: bool,
    /// Whether the user said that an item without a row is unavailable.
    pub(crate) are_holes_meant: bool,
    pub(crate) miscut: Option<Miscut>,
    /// A row that `slot` made of rows which cover only a part of it.
    thin: Option<usize>,
    pub(crate) warnings: Vec<String>,
}

impl Arranged {
    /// `table` as it stands, for what needs only its columns.
    pub(crate) fn without_instances(table: Table) -> Self {
        let (reading, timing) = (Reading::Written, Timing::default());
        let (groups, warnings) = (Vec::new(), Vec::new());
        Self {
            table,
            groups,
            reading,
            timing,
            slot_times: SlotTimes::default(),
            times: None,
            merged: Vec::new(),
            is_cut: false,
            are_holes_meant: false,
            thin: None,
            miscut: None,
            warnings,
        }
    }

    /// Sets aside every row that it should not `keep`, and gives their count.
    pub(crate) fn keep_rows(&mut self, keep: impl Fn(usize) -> bool) -> usize {
        let kept: Vec<bool> = (0..self.table.rows()).map(keep).collect();
        let count =
            self.groups.iter().flat_map(|group| &group.rows).filter(|&&row| !kept[row]).count();
        group::set_aside(&mut self.groups, &kept);
        count
    }

    pub(crate) fn calendar(&self, delay: usize) -> Calendar {
        Calendar::new(self.groups.iter().map(|group| &group.when), delay)
    }

    /// The local time of each row of `column`, if it holds dates.
    pub(crate) fn times(&self, column: &Column) -> Result<Option<Cow<'_, [Option<i64>]>>> {
        Ok(match &self.times {
            Some((name, times)) if is_named(&self.table, column, name) => Some(times.into()),
            _ if self.reading == Reading::Stored => column.times()?.map(Cow::Owned),
            _ => column.stamps()?.map(|stamps| {
                let mut read = self.reading.reader(column, 0);
                stamps.into_iter().map(|stamp| Some(read(stamp?).local)).collect()
            }),
        })
    }
}

/// An [`Arranged`] in the making.
struct Arranger<'a> {
    columns: &'a Columns,
    model: Option<&'a Timing>,
    table: Table,
    reading: Reading,
    timing: Timing,
    slot_times: SlotTimes,
    times: Option<(String, Vec<Option<i64>>)>,
    merged: Vec<f64>,
    miscut: Option<Miscut>,
    thin: Option<usize>,
    warnings: Vec<String>,
}

/// Gathers the rows of `table`, which has one per item, into instances. Unless it is a training
/// table, the `model` tells how its times are read.
pub(crate) fn arrange(table: Table, columns: &Columns, model: Option<&Timing>) -> Result<Arranged> {
    columns.clock.check()?;
    if table.rows() == 0 {
        invalid!("{}: there are no rows under the header; add at least one instance", table.name());
    }
    let mut arranger = Arranger {
        columns,
        model,
        table: columns.joined(table)?,
        reading: Reading::Stored,
        timing: Timing::default(),
        slot_times: SlotTimes::default(),
        times: None,
        merged: Vec::new(),
        miscut: None,
        thin: None,
        warnings: Vec::new(),
    };
    if !columns.filter.is_empty() {
        let (table, absent) = columns.filter.apply(&arranger.table)?;
        let warning = |cause| format!("{}: {cause}; check data.where", table.name());
        arranger.warnings.extend(absent.iter().filter(|_| arranger.model.is_none()).map(warning));
        arranger.table = table;
    }
    let (mut groups, is_cut) = arranger.instances()?;
    for group in groups.iter_mut().filter(|_| columns.ordered) {
        let size = group.rows.len();
        group.slots.get_or_insert_with(|| Slots::in_a_row(size));
    }
    for (name, means_available) in [(&columns.available, true), (&columns.unavailable, false)] {
        if let Some(name) = name {
            let column = arranger.table.column(name)?;
            group::set_aside(
                &mut groups,
                &group::availability(&arranger.table, column, means_available)?,
            );
        }
    }
    let Arranger {
        table, reading, timing, times, slot_times, merged, miscut, thin, warnings, ..
    } = arranger;
    let are_holes_meant = columns.missing_rows == Some(MissingRows::Unavailable);
    let mut arranged = Arranged {
        table,
        groups,
        reading,
        timing,
        times,
        slot_times,
        merged,
        is_cut,
        are_holes_meant,
        miscut,
        thin,
        warnings,
    };
    arranged.survey(columns);
    if model.is_none() {
        arranged
            .warnings
            .extend(arranged.overlap(columns).into_iter().chain(arranged.holes(columns)));
    }
    Ok(arranged)
}

impl Arranger<'_> {
    /// The instances with their items, and whether they were cut out of a run of time.
    fn instances(&mut self) -> Result<(Vec<Group>, bool)> {
        let (table, columns) = (self.table.clone(), self.columns);
        let column = |name: Option<&String>| name.map(|name| table.column(name)).transpose();
        let is_whole = columns.instance.is_empty() && columns.period.is_none();
        let instance = column((!is_whole).then_some(&columns.instance))?;
        let is_another = |item: &&Column| {
            columns.period.is_none() || Some(item.name()) != instance.map(Column::name)
        };
        let item = column(columns.item.as_ref())?.filter(is_another);
        let stamped = instance.filter(|_| columns.period.is_some());
        let mut stamps = stamped.map(Column::stamps).transpose()?.flatten();
        if let Some((column, stamps)) = stamped.zip(stamps.as_mut()) {
            self.imply_offset(column, stamps);
        }
        self.choose_clock(&table, stamped.zip(stamps.as_deref()), [instance, item]);

        let by_value = instance.filter(|_| stamped.is_none());
        let ids = by_value.map(|column| self.ids(column, true)).transpose()?;
        let series = column(columns.series.as_ref())?;
        let divided = |groups| match series {
            Some(series) => group::by_series(&table, series, groups),
            None => Ok(groups),
        };
        let dated = ids.as_ref().map(|ids| divided(group::by_value(&table, ids))).transpose()?;
        let timeline = match (stamped, item) {
            (Some(column), _) => {
                let moments = self.stamped(column, stamps)?;
                Some(Timeline::new(moments, Source::Instance, None, columns.period))
            }
            (None, Some(item)) if self.reading != Reading::Stored => {
                self.timeline(ids.as_ref().zip(dated.as_deref()), item)?
            }
            (None, _) => None,
        };
        let period = timeline.as_ref().and_then(|timeline| timeline.period);
        self.check_clock(period.is_some(), item.is_some())?;
        let mut groups = match dated.filter(|_| period.is_none()) {
            Some(groups) => groups,
            None => divided(vec![Group::new(When::default(), (0..table.rows()).collect())])?,
        };
        match (&timeline, item) {
            (Some(timeline), Some(item)) if timeline.source == Source::Instance => {
                groups = self.cut(timeline, &groups);
                self.name_items(item, &mut groups)?;
                self.forget_times_of_sales(&groups);
            }
            (Some(timeline), _) => groups = self.sequence(timeline, groups)?,
            (None, Some(item)) => self.name_items(item, &mut groups)?,
            (None, None) => items::by_position(&mut groups),
        }
        if groups.is_empty() {
            invalid!("{}: the clock of data.zone skips all its times; add rows", table.name());
        }
        if period.is_some() {
            groups.sort_by_key(|group| group.when.date);
        }
        Ok((groups, period.is_some()))
    }

    /// The periods of each of `series`, whose items are not times.
    fn cut(&self, timeline: &Timeline, series: &[Group]) -> Vec<Group> {
        let mut groups = Vec::new();
        for (series, period) in series.iter().zip(timeline.period.into_iter().cycle()) {
            let local = |&row: &usize| timeline.moments[row].local - self.columns.clock.day_start();
            let cut = group::by_period(period, &series.when.series, series.rows.iter().map(local));
            groups.extend(cut.into_iter().map(|(when, positions)| {
                Group::new(when, positions.into_iter().map(|at| series.rows[at]).collect())
            }));
        }
        groups
    }

    /// Where rows are events that add up, the time of an item's first tells how many there were. Each
    /// row then has the time at which its instance starts.
    fn forget_times_of_sales(&mut self, groups: &[Group]) {
        if (self.columns.is_summed() || self.columns.missing_rows == Some(MissingRows::Zero))
            && !self.is_version_2()
        {
            let mut times = vec![None; self.table.rows()];
            for group in groups {
                group.rows.iter().for_each(|&row| times[row] = group.when.date);
            }
            self.times = Some((self.columns.instance.clone(), times));
        }
    }

    fn is_version_2(&self) -> bool {
        self.model.is_some_and(|model| model.is_version_2)
    }

    fn ids(&self, column: &Column, counting: bool) -> Result<Ids> {
        Ids::read(&self.table, column, counting, (&self.reading, self.columns.clock.zone.is_some()))
    }

    /// Whether an hour that repeats at `row`, on a night when clocks go back, stays two slots.
    fn keeps_repeated_hour(&mut self, row: usize) -> bool {
        let is_kept = self.columns.duplicates.is_none() || self.reading.zone().is_some();
        if !is_kept {
            self.warn_once(format!(
                "{}: data.duplicates merges an hour that repeats on a night when clocks go back; if \
                 that is why it repeats, set data.zone",
                self.table.place(row)
            ));
        }
        is_kept
    }

    /// Adds `warning`, unless one with the same remedy is there.
    fn warn_once(&mut self, warning: String) {
        let remedy = warning.rsplit(';').next().unwrap_or_default();
        if !self.warnings.iter().any(|earlier| earlier.ends_with(remedy)) {
            self.warnings.push(warning);
        }
    }
}
