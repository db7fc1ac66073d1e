//! A table without instances is a list. Its rows are dealt into small lists to learn from, and one to test on.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::split::cuts;
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::describe::fold::folds;
use crate::error::invalid;
use crate::time::when::When;
use crate::{Fold, Result, Schema, Split};

const FEWEST_ROWS: usize = 30;
/// A small list has twice the square root of all the rows, within these.
const SIZES: (usize, usize) = (10, 2000);

impl Schema {
    /// Whether its table is one list of unrelated items, such as customers.
    pub fn is_list(&self) -> bool {
        let columns = &self.columns;
        let is_plain = columns.series.is_none()
            && columns.wide.is_none()
            && !columns.ordered
            && !columns.reads_past();
        columns.instance.is_empty() && is_plain && self.problem.kind().takes_lists()
    }
}

/// Replaces the one instance of `arranged`, and gives the part of each new one. Without `tests`, the
/// test rows are for training.
pub(super) fn deal(arranged: &mut Arranged, split: &Split, tests: bool) -> Result<Vec<Fold>> {
    let (list, table) = (arranged.groups.swap_remove(0), &arranged.table);
    let count = list.rows.len();
    if count < FEWEST_ROWS {
        invalid!(
            "{}: without data.instance the table is one list, and its {count} rows are too few to learn from; give at least {FEWEST_ROWS}, or set data.instance to the column that tells past decisions apart",
            table.name()
        );
    }
    // A list is often sorted, even by its target.
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
    let parts: Vec<Fold> = match split {
        Split::Column(name) => {
            let folds = folds(table, table.column(name)?)?;
            order.iter().map(|&item| folds[list.rows[item]]).collect()
        }
        Split::Shares(shares) => {
            let ends = cuts(*shares, count)?;
            (0..count)
                .map(|at| {
                    [Fold::Train, Fold::Validation, Fold::Test]
                        [ends.partition_point(|&end| end <= at)]
                })
                .collect()
        }
        Split::From(_) => {
            invalid!("a list has no order of time; give data.split as three shares, or as a column")
        }
    };
    let (size, mut dealt) = ((2 * count.isqrt()).clamp(SIZES.0, SIZES.1), Vec::new());
    for (fold, name) in
        [(Fold::Train, "train"), (Fold::Validation, "validation"), (Fold::Test, "test")]
    {
        let part =
            |&at: &usize| if parts[at] == Fold::Test && !tests { Fold::Train } else { parts[at] };
        let members: Vec<usize> =
            (0..count).filter(|at| part(at) == fold).map(|at| order[at]).collect();
        let lists =
            if fold == Fold::Test { 1 } else { (members.len() / size).max(1) }.min(members.len());
        for number in 0..lists {
            let mut items = members
                [number * members.len() / lists..(number + 1) * members.len() / lists]
                .to_vec();
            items.sort_unstable();
            let name = if lists == 1 { name.into() } else { format!("{name} {}", number + 1) };
            let when = When { name: name.into(), key: Some(dealt.len() as f64), ..When::default() };
            arranged.groups.push(Group {
                items: items.iter().map(|&item| list.items[item].clone()).collect(),
                share: Some(items.len() as f64 / count as f64),
                ..Group::new(when, items.iter().map(|&item| list.rows[item]).collect())
            });
            dealt.push(fold);
        }
    }
    Ok(dealt)
}
