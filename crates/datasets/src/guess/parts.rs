//! The columns that could be the instance, the target or a mark of availability, best first.

use std::cmp::Reverse;

use super::names::{ESTIMATES, INSTANCES, ROUNDS, SCORES, TARGETS, WEAK_TARGETS, has, is, words};
use crate::table::{Column, Kind, Labels};

pub(super) fn repeats(labels: &Labels) -> bool {
    labels.names().len() > 1 && 2 * labels.names().len() <= labels.codes().len()
}

/// The labels of a column that could hold ids: one without gaps or fractions.
pub(super) fn as_ids(column: &Column) -> Option<Labels> {
    let is_whole = || column.numbers().is_ok_and(|all| all.iter().all(|n| n.fract() == 0.0));
    let fits = matches!(column.kind(), Kind::Time | Kind::Text)
        || column.kind() == Kind::Number && is_whole();
    fits.then(|| column.labels()).filter(|labels| !labels.names().iter().any(String::is_empty))
}

/// The columns whose values repeat as instances' do: dates, then a telling name, then a leading
/// column whose equal values stand together.
pub(super) fn instances<'a>(free: &[&'a Column]) -> Vec<&'a Column> {
    let is_stamped = free.iter().any(|column| column.kind() == Kind::Time);
    let ranked = free.iter().enumerate().filter_map(|(position, &column)| {
        let labels = as_ids(column).filter(repeats)?;
        let together = labels.codes().is_sorted();
        let rank = match column.name() {
            name if is(name, ROUNDS) => 5,
            _ if column.kind() == Kind::Time => 4,
            // Beside timestamps, `day` and `month` are calendar features.
            name if is(name, INSTANCES) && (together || !is_stamped) => 3,
            _ if is_stamped => return None,
            name if has(name, INSTANCES) && together => 2,
            _ if position == 0 && together => 1,
            _ => return None,
        };
        Some((Reverse((rank, labels.names().len())), column))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|pair| pair.0);
    ranked.into_iter().map(|pair| pair.1).collect()
}

/// The columns of numbers with a telling name, or else all of them. Among equals the last is first.
pub(super) fn targets<'a>(free: &[&'a Column]) -> Vec<&'a Column> {
    let rank = |column: &&Column| {
        let name = column.name();
        let signs = [
            is(name, &TARGETS[..1]),
            has(name, SCORES),
            is(name, TARGETS),
            is(name, WEAK_TARGETS),
            has(name, TARGETS),
            has(name, WEAK_TARGETS),
        ];
        (!has(name, ESTIMATES), signs)
    };
    let mut numbers: Vec<_> =
        free.iter().rev().copied().filter(|column| column.kind() == Kind::Number).collect();
    numbers.sort_by_cached_key(|column| Reverse(rank(column)));
    let Some((is_plain, signs)) = numbers.first().map(rank) else { return numbers };
    numbers.retain(|column| {
        let ranked = rank(column);
        ranked.0 == is_plain
            && ranked.1[0] == signs[0]
            && ranked.1.contains(&true) == signs.contains(&true)
    });
    numbers
}

/// Takes out the column called `word` or `is_word`, if it holds only yes and no.
pub(super) fn take_marks(free: &mut Vec<&Column>, word: &str) -> Option<String> {
    let is_mark = |mark: &f64| *mark == 0.0 || *mark == 1.0 || mark.is_nan();
    let position = free.iter().position(|column| {
        words(column.name()).iter().filter(|other| *other != "is").eq([word])
            && column.numbers().is_ok_and(|marks| marks.iter().all(is_mark) && marks.contains(&1.0))
    })?;
    Some(free.remove(position).name().into())
}
