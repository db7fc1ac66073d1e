//! Items that a column names, or that only their position does.

use std::sync::Arc;

use super::group::{Group, Slots};
use super::merge::Merge;
use super::order::required_labels;
use super::{Arranger, twice_remedy};
use crate::Result;
use crate::error::invalid;
use crate::table::Column;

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
        self.respell_items(column)?;
        self.merge_items(&self.table.column(column.name())?.clone(), groups)?;
        self.fill_items(&self.table.column(column.name())?.clone(), groups)?;
        let ids = self.ids(self.table.column(column.name())?, self.columns.ordered)?;
        let numbers = ids.keys.as_deref().filter(|keys| {
            ids.moments.is_none() && keys.iter().all(|key| key.fract() == 0.0 && key.abs() < 1e15)
        });
        let numbering = numbers.map(|numbers| self.numbering(numbers));
        for group in groups.iter_mut() {
            let name = |row: usize| &ids.names[ids.code(row)];
            match &ids.keys {
                Some(keys) => group.rows.sort_by(|&a, &b| {
                    keys[ids.code(a)].total_cmp(&keys[ids.code(b)]).then(name(a).cmp(name(b)))
                }),
                None if self.columns.ordered => {}
                None => group.rows.sort_by_key(|&row| name(row)),
            }
            group.items = group.rows.iter().map(|&row| name(row).clone()).collect();
            if let Some((numbers, numbering)) = numbers.zip(numbering.as_ref()) {
                let positions =
                    group.rows.iter().map(|&row| numbering.position(numbers[ids.code(row)]));
                group.slots = Some(self.numbered_slots(group, positions));
            } else if self.columns.clock.slot.is_some() {
                group.slots = Some(self.numbered_slots(group, 0..group.rows.len()));
            }
        }
        Ok(())
    }

    /// Makes one row of those that `column` names alike within a group, or refuses them.
    fn merge_items(&mut self, column: &Column, groups: &mut [Group]) -> Result<()> {
        let labels = required_labels(&self.table, column)?;
        let code = |row: usize| labels.codes()[row] as usize;
        let mut seen = vec![usize::MAX; labels.names().len()];
        let mut repeats = Vec::with_capacity(groups.len());
        for (at, group) in groups.iter_mut().enumerate() {
            let is_repeat = |row: &mut usize| std::mem::replace(&mut seen[code(*row)], at) == at;
            let mut later: Vec<usize> = group.rows.extract_if(.., is_repeat).collect();
            later.sort_by_key(|&row| code(row));
            repeats.push(later);
        }
        if repeats.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let mut merge = Merge::default();
        for (group, later) in groups.iter().zip(&repeats) {
            if later.chunk_by(|&a, &b| code(a) == code(b)).count() == group.rows.len() {
                self.warn_if_pasted(
                    group.rows[0],
                    group.rows.len() + later.len(),
                    group.rows.len(),
                );
            }
            for &row in &group.rows {
                let others =
                    later[later.partition_point(|&other| code(other) < code(row))..].iter();
                let others = others.copied().take_while(|&other| code(other) == code(row));
                merge.push([row].into_iter().chain(others).map(|part| (part, 1.0)));
            }
        }
        if let Some(row) = self.conflict(&merge) {
            let at = repeats.iter().position(|later| later.contains(&row)).unwrap_or(0);
            let first = match self.columns.instance.as_str() {
                "" => "set data.instance to the column that tells decisions apart, or ",
                _ => "",
            };
            invalid!(
                "{}: item `{}` appears twice in instance `{}`; {first}{}",
                self.table.place(row),
                labels.names()[code(row)],
                groups[at].id,
                twice_remedy(self.columns)
            );
        }
        self.merge_duplicates(&merge, groups.iter_mut().flat_map(|group| &mut group.rows))
    }

    /// The slots of a group whose items have these `positions` by their numbers.
    fn numbered_slots(&self, group: &Group, positions: impl Iterator<Item = usize>) -> Slots {
        let (size, step) = (group.rows.len(), self.columns.clock.slot.map(|slot| slot.0));
        let (mut placed, mut previous) = (Vec::<usize>::with_capacity(size), 0);
        for position in positions {
            let advance = position.saturating_sub(std::mem::replace(&mut previous, position));
            placed.push(placed.last().map_or(advance, |last| last + advance.max(1)));
        }
        let extent = size as i64 * step.unwrap_or(1);
        Slots {
            count: placed.last().map_or(0, |last| last + 1),
            positions: placed,
            step,
            extent,
            span: step.and(group.when.date).map(|date| [date, date + extent]),
            ..Slots::in_a_row(0)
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
