//! The columns that could be the instance, the target or a mark of availability, best first.

use std::cmp::Reverse;

use super::names::{
    ESTIMATES, INSTANCES, ITEMS, NUMBERINGS, ROUNDS, SCORES, TARGETS, WEAK_TARGETS, has, is,
    is_tariff, words,
};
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

/// Whether `column` holds amounts, such as a travel time, that tell rows apart only by chance. Ids
/// are named as such, or recur in the rows' `instances`, or count in even steps within each.
pub(super) fn is_measurement(column: &Column, instances: &[u32]) -> bool {
    let words = words(column.name());
    let is_id =
        |word: &String| ITEMS.contains(&word.as_str()) || NUMBERINGS.contains(&word.as_str());
    let is_named = words.last().is_some_and(is_id) || words.iter().any(|word| word == "id");
    if is_named || column.kind() != Kind::Number || column.is_codes() {
        return false;
    }
    let Ok(numbers) = column.numbers() else { return false };
    let mut cells: Vec<(u32, f64)> =
        instances.iter().copied().zip(numbers.iter().copied()).collect();
    cells.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
    cells.dedup();
    let (mut largest, mut steps, mut even) = (0, 0, 0);
    for instance in cells.chunk_by(|one, other| one.0 == other.0) {
        let gaps = || instance.windows(2).map(|pair| pair[1].1 - pair[0].1);
        let least = gaps().fold(f64::INFINITY, f64::min);
        largest = largest.max(instance.len());
        // The least gap itself proves nothing.
        steps += instance.len().saturating_sub(2);
        even += gaps().filter(|&gap| gap == least).count().saturating_sub(1);
    }
    column.labels().names().len() > 2 * largest && 4 * even <= 3 * steps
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

/// Whether some instance has two values of `column`, so that there is something to choose. Without
/// `instances`, all the rows are one.
fn varies(column: &Column, instances: Option<&Labels>) -> bool {
    // Reading it will name the fault.
    let Ok(numbers) = column.numbers() else { return true };
    let mut firsts = vec![None; instances.map_or(1, |labels| labels.names().len())];
    numbers.iter().enumerate().filter(|cell| !cell.1.is_nan()).any(|(row, number)| {
        let instance = instances.map_or(0, |labels| labels.codes()[row] as usize);
        firsts[instance].get_or_insert(number) != &number
    })
}

/// Of the columns of numbers that vary, within `instances` if any does, those with a telling name,
/// or else all of them. Among equals the last is first.
pub(super) fn targets<'a>(free: &[&'a Column], instances: Option<&Labels>) -> Vec<&'a Column> {
    let rank = |column: &&Column| {
        let name = column.name();
        let signs = [
            is(name, &TARGETS[..1]),
            has(name, SCORES),
            is(name, TARGETS),
            is(name, WEAK_TARGETS),
            has(name, TARGETS),
            is_tariff(name) && !has(name, TARGETS),
            has(name, WEAK_TARGETS),
        ];
        (!has(name, ESTIMATES), signs)
    };
    let varying = |instances: Option<&Labels>| -> Vec<&'a Column> {
        let fits = |column: &&Column| column.kind() == Kind::Number && varies(column, instances);
        free.iter().rev().copied().filter(fits).collect()
    };
    let within = Some(varying(instances)).filter(|columns| !columns.is_empty());
    let mut numbers = within.unwrap_or_else(|| varying(None));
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

/// Adds the columns of yes and no to a list's `targets`. One that is the last column comes first.
pub(super) fn offer_answers<'a>(targets: &mut Vec<&'a Column>, free: &[&'a Column]) {
    // In a list, a cost is mostly that of choosing the row.
    let is_value =
        |name| (has(name, TARGETS) || has(name, SCORES)) && !has(name, &["cost", "costs", "price"]);
    let is_told = targets.first().is_some_and(|first| is_value(first.name()));
    for (at, &column) in
        free.iter().rev().enumerate().filter(|column| column.1.kind() == Kind::Boolean)
    {
        targets.insert(if at == 0 && !is_told { 0 } else { targets.len() }, column);
    }
}

/// The column that is named like an id, and differs in every row.
pub(super) fn row_id<'a>(free: &[&'a Column]) -> Option<&'a Column> {
    let is_unique =
        |column: &Column| as_ids(column).is_some_and(|ids| ids.names().len() == ids.codes().len());
    free.iter().copied().find(|column| has(column.name(), ITEMS) && is_unique(column))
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
