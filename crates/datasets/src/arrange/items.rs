//! Items that a column names, or that only their position does.

use std::sync::Arc;

use super::group::{Group, Slots};
use super::merge::Merge;
use super::order::Ids;
use super::{Arranger, TWICE_REMEDY};
use crate::error::invalid;
use crate::table::Column;
use crate::time::{DAY, REPEAT};
use crate::{Duplicates, Result};

/// Names each group's items by their position, from 0.
pub(super) fn by_position(groups: &mut [Group]) {
    let most = groups.iter().map(|group| group.rows.len()).max().unwrap_or(0);
    let names: Vec<Arc<str>> = (0..most).map(|item| item.to_string().into()).collect();
    groups.iter_mut().for_each(|group| group.items = names[..group.rows.len()].to_vec());
}

impl Arranger<'_> {
    /// Orders and names each group's rows by `column`. Dates, numbers and ordered texts that count
    /// sort by value. Other ordered items keep the file's order, and the rest sort by name.
    pub(super) fn name_items(&mut self, column: &Column, groups: &mut [Group]) -> Result<()> {
        let ids = self.ids(column, self.columns.ordered)?;
        let numbers = ids.keys.as_deref().filter(|keys| {
            ids.moments.is_none() && keys.iter().all(|key| key.fract() == 0.0 && key.abs() < 1e15)
        });
        let numbering = numbers.map(|numbers| self.numbering(numbers));
        let (mut merge, mut is_merged) = (Merge::default(), false);
        let mut slot_of = vec![usize::MAX; ids.names.len()];
        for group in groups.iter_mut() {
            let (mut items, extra) = gather(&group.rows, &ids, &mut slot_of);
            let name = |row: usize| &ids.names[ids.code(row)];
            match &ids.keys {
                Some(keys) => items.sort_by(|&a, &b| {
                    keys[ids.code(a)].total_cmp(&keys[ids.code(b)]).then(name(a).cmp(name(b)))
                }),
                None if self.columns.ordered => {}
                None => items.sort_by_key(|&row| name(row)),
            }
            group.items = items.iter().map(|&row| name(row).clone()).collect();
            group.rows = items;
            let repeated = numbers.and_then(|_| self.repeated_hour(group, &extra, &ids));
            if let Some(after) = repeated {
                let again = extra.iter().map(|&row| format!("{}{REPEAT}", name(row)).into());
                group.items.splice(after..after, again);
                group.rows.splice(after..after, extra.iter().copied());
            } else if let Some(&row) = extra.first() {
                if self.columns.duplicates.is_none() {
                    let first = match self.columns.instance.as_str() {
                        "" => "set data.instance to the column that tells decisions apart, or ",
                        _ => "",
                    };
                    invalid!(
                        "{}: item `{}` appears twice in instance `{}`; {first}{TWICE_REMEDY}",
                        self.table.place(row),
                        name(row),
                        group.id
                    );
                }
                is_merged = true;
                if self.columns.duplicates == Some(Duplicates::Sum)
                    && extra.len() == group.rows.len()
                {
                    self.warn_once(format!(
                        "{}: it has twice as many rows as items, and data.duplicates adds them up; if \
                         it was pasted twice, remove one copy",
                        group.place(&self.table)
                    ));
                }
            }
            if let Some((numbers, numbering)) = numbers.zip(numbering.as_ref()) {
                let positions =
                    group.rows.iter().map(|&row| numbering.position(numbers[ids.code(row)]));
                group.slots = Some(self.numbered_slots(group, positions));
            } else if self.columns.clock.slot.is_some() {
                group.slots = Some(self.numbered_slots(group, 0..group.rows.len()));
            }
            if self.columns.duplicates.is_some() {
                let mut extra = if repeated.is_some() { Vec::new() } else { extra };
                extra.sort_by_key(|&row| ids.code(row));
                for row in &mut group.rows {
                    let code = ids.code(*row);
                    let others =
                        extra[extra.partition_point(|&other| ids.code(other) < code)..].iter();
                    let others = others.copied().take_while(|&other| ids.code(other) == code);
                    *row = merge.push([*row].into_iter().chain(others).map(|other| (other, 1.0)));
                }
            }
        }
        if let Some(rule) = self.columns.duplicates {
            // Without a repeat every rule gives the same, and this one reads no number.
            let rule = if is_merged { rule } else { Duplicates::First };
            let counts: Vec<f64> =
                groups.iter().flat_map(|group| &group.rows).map(|&row| merge.count(row)).collect();
            let rows = groups.iter_mut().flat_map(|group| &mut group.rows);
            self.table = merge.apply(&self.table, self.columns, rule, rows)?;
            self.merged = vec![1.0; self.table.rows()];
            for (&row, count) in groups.iter().flat_map(|group| &group.rows).zip(counts) {
                self.merged[row] = count;
            }
        }
        Ok(())
    }

    /// Where the `extra` rows go, if they are the numbered slots that the clock passes twice on the
    /// group's day: each comes once more, and they lie side by side, early, for at most an hour.
    fn repeated_hour(&mut self, group: &Group, extra: &[usize], ids: &Ids) -> Option<usize> {
        let date = group.when.date.filter(|date| date % DAY == 0)?;
        let at =
            |row: &usize| group.rows.iter().position(|&other| ids.code(other) == ids.code(*row));
        let places =
            extra.iter().take(group.rows.len() / 20).map(at).collect::<Option<Vec<_>>>()?;
        let last = *places.iter().max()?;
        let fits = places.len() == extra.len()
            && places.windows(2).all(|pair| pair[0] + 1 == pair[1])
            && 4 * last < group.rows.len()
            && group.rows.len().is_multiple_of(24)
            && (self.columns.ordered || self.columns.duplicates.is_none())
            && self.reading.changes_in_day(date).any(|change| change < 0);
        (fits && self.keeps_repeated_hour(extra[0])).then_some(last + 1)
    }

    /// The slots of a group whose items have these `positions` by their numbers.
    fn numbered_slots(&self, group: &Group, positions: impl Iterator<Item = usize>) -> Slots {
        let (size, step) = (group.rows.len(), self.columns.clock.slot.map(|slot| slot.0));
        let goes_forward =
            |date| self.reading.zone().is_some_and(|zone| zone.change_in_day(date) > 0);
        let mut skips = group.when.date.is_some_and(goes_forward);
        let (mut placed, mut previous) = (Vec::<usize>::with_capacity(size), None);
        for position in positions {
            let mut advance =
                previous.map_or(position, |previous| position.saturating_sub(previous));
            // The hour that the clock skips is no gap, and the one that it repeats is two slots.
            if skips && previous.is_some() && advance == 1 + size / 23 && 4 * placed.len() < size {
                (advance, skips) = (1, false);
            }
            placed.push(placed.last().map_or(advance, |last| last + advance.max(1)));
            previous = Some(position);
        }
        let (count, extent) = (placed.last().map_or(0, |last| last + 1), size as i64);
        Slots {
            positions: placed,
            unavailable: Vec::new(),
            count,
            step,
            even: true,
            extent: extent * step.unwrap_or(1),
        }
    }

    /// How these item numbers count slots. A model's own way holds for later tables.
    fn numbering(&mut self, numbers: &[f64]) -> Numbering {
        let mut sorted: Vec<i64> = numbers.iter().map(|&number| number as i64).collect();
        sorted.sort_unstable();
        let gaps = || sorted.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0);
        let spacing = gaps().min().unwrap_or(1);
        // 0, 30, 100, 130 are times of day, whose gaps mean nothing.
        let is_even = gaps().all(|gap| gap % spacing == 0)
            && 4 * gaps().filter(|&gap| gap == spacing).count() >= 3 * gaps().count();
        self.timing.origin = sorted.first().copied().unwrap_or(0);
        self.timing.spacing = is_even.then_some(spacing);
        let known = self.model.unwrap_or(&self.timing);
        match known.spacing.filter(|&spacing| spacing > 0) {
            Some(spacing) => {
                Numbering::Even { origin: known.origin.min(self.timing.origin), spacing }
            }
            None => Numbering::Ranks(sorted),
        }
    }
}

enum Numbering {
    Even { origin: i64, spacing: i64 },
    Ranks(Vec<i64>),
}

impl Numbering {
    fn position(&self, number: f64) -> usize {
        match self {
            Self::Even { origin, spacing } => {
                ((number as i64).saturating_sub(*origin) / spacing) as usize
            }
            Self::Ranks(sorted) => sorted.partition_point(|&other| other < number as i64),
        }
    }
}

/// The first row of each item among `rows`, and the later ones. `seen` is scratch space.
fn gather(rows: &[usize], ids: &Ids, seen: &mut [usize]) -> (Vec<usize>, Vec<usize>) {
    let mark = rows.first().copied().unwrap_or(0);
    rows.iter().partition(|&&row| std::mem::replace(&mut seen[ids.code(row)], mark) != mark)
}
