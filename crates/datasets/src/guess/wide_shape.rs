//! Proposals for the wide shape.

use std::collections::BTreeMap;

use super::names::{INSTANCES, SLOT_STEMS, SLOTS, TARGETS, has, is, is_ticker};
use super::proposal::Guess;
use crate::Wide;
use crate::arrange::wide;
use crate::table::{Column, Kind, Table};
use crate::time::DAY;

/// Fewer columns than this are no matrix.
const FEWEST_ITEMS: usize = 3;

impl Guess {
    /// Proposes the rest of a table with one row per instance, whose target is settled.
    pub(super) fn wide(&mut self, table: &Table, mut free: Vec<&Column>) {
        let name = |column: &&Column| column.name().to_owned();
        let columns = &mut self.columns;
        if columns.instance.is_empty() {
            let names_rows = |c: &&&Column| c.kind() == Kind::Time || is(c.name(), INSTANCES);
            columns.instance = free.iter().find(names_rows).map(name).unwrap_or_default();
        }
        free.retain(|column| column.name() != columns.instance);
        let mut targets = wide::matches(table, &columns.target);
        free.retain(|column| targets.iter().all(|target| target.1.name() != column.name()));
        targets.retain(|target| {
            !table.column(&columns.instance).is_ok_and(|c| c.name() == target.1.name())
        });
        // A pattern passes over a column of texts only if that is listed.
        let is_label =
            |target: &mut (&str, &Column)| matches!(target.1.kind(), Kind::Text | Kind::Time);
        let mut features: Vec<String> =
            targets.extract_if(.., is_label).map(|label| name(&label.1)).collect();
        columns.ordered |= targets.iter().all(|target| is_slot(target.1.name()));
        let shape = columns.wide.get_or_insert_with(Wide::default);
        for (pattern, members) in families(&free) {
            let matched = wide::matches(table, &pattern);
            if matched.len() != members.len() {
                continue;
            }
            // By convention `x` describes the whole instance, even if it has as many columns as `c`.
            let per_item =
                matched.iter().map(|found| found.0).eq(targets.iter().map(|target| target.0));
            if per_item
                && !matches!(&*pattern, "x_*" | "x*")
                && !shape.item_columns.contains(&pattern)
            {
                shape.item_columns.push(pattern.clone());
            }
            free.retain(|column| !members.contains(&column.name()));
            features.push(pattern);
        }
        let is_usable = |column: &&&Column| matches!(self.objection(table, column, None), Ok(None));
        features.extend(free.iter().filter(is_usable).map(name));
        if features.is_empty() {
            self.note(
                "data.history",
                "There is little else to predict from. Set this and data.delay",
            );
        }
        self.columns.features.get_or_insert(features);
    }
}

/// The pattern of the targets, if the `free` columns hold one for each item: a family with a telling
/// name or of slots, or else all the numbers, if each is named as a slot or a ticker.
pub(super) fn target(free: &[&Column]) -> Option<String> {
    let has_clock = |column: &&Column| {
        column.kind() == Kind::Time
            && column.times().ok().flatten().iter().flatten().flatten().any(|time| time % DAY != 0)
    };
    // Under times of day, the choice is more often among the rows than among the columns.
    let is_daily = !free.iter().any(has_clock);
    let are_slots = |names: &[&str]| names.iter().all(|name| is_slot(name));
    let mut families = families(free);
    families.retain(|pattern, members| {
        // Two such columns may be one price in two currencies.
        let are_tickers = is_daily && (members.len() >= FEWEST_ITEMS || has(pattern, &["close"]));
        are_tickers || members[0].ends_with(|letter: char| letter.is_ascii_digit())
    });
    let find = |fits: &dyn Fn(&str, &[&str]) -> bool| {
        families.iter().rfind(|family| fits(family.0, family.1)).map(|family| family.0.clone())
    };
    let is_amount =
        |column: &&&Column| column.kind() == Kind::Number && !is(column.name(), INSTANCES);
    let numbers: Vec<&str> = free.iter().filter(is_amount).map(|column| column.name()).collect();
    let is_matrix = numbers.len() >= FEWEST_ITEMS
        && (are_slots(&numbers) || numbers.iter().all(|name| is_ticker(name)));
    let has_plain_target = numbers.iter().any(|name| has(name, TARGETS) && !is_ticker(name));
    find(&|pattern, _| has(pattern, TARGETS)).or_else(|| {
        let slots = |pattern: &str, members: &[&str]| {
            // A stem with digits, such as `07:`, holds only some of the slots.
            let is_stem =
                pattern != "*" && !pattern.contains(|letter: char| letter.is_ascii_digit());
            is_stem && members.len() >= FEWEST_ITEMS && are_slots(members)
        };
        let found = find(&|pattern, _| has(pattern, &["close"])).or_else(|| find(&slots));
        found.or(is_matrix.then(|| "*".into())).filter(|_| is_daily && !has_plain_target)
    })
}

/// Whether a column is named as a slot is: `7`, `HE07`, `Hour 7` or `07:00 - 07:30`.
fn is_slot(name: &str) -> bool {
    let rest = name.trim_start_matches(|letter: char| !letter.is_ascii_digit());
    let stem = &name[..name.len() - rest.len()];
    let is_time = |letter: char| letter.is_ascii_digit() || ":- ".contains(letter);
    let is_short = rest.split([':', '-', ' ']).all(|part| part.len() <= 3);
    (stem.is_empty() || is(stem, SLOTS) || is(stem, SLOT_STEMS))
        && !rest.is_empty()
        && rest.chars().all(is_time)
        && is_short
}

/// The columns of numbers whose names differ only in a closing number or ticker, by their pattern.
fn families<'a>(free: &[&'a Column]) -> BTreeMap<String, Vec<&'a str>> {
    let mut families = BTreeMap::<String, Vec<&str>>::new();
    for column in free.iter().filter(|column| column.kind() == Kind::Number) {
        let name = column.name();
        let stem = match name.rsplit_once([' ', '_']) {
            Some((_, end)) if is_ticker(end) && !end.ends_with(|c: char| c.is_ascii_digit()) => {
                &name[..name.len() - end.len()]
            }
            _ => name.trim_end_matches(|letter: char| letter.is_ascii_digit()),
        };
        if stem.len() < name.len() {
            families.entry(format!("{stem}*")).or_default().push(name);
        }
    }
    families.retain(|_, members| members.len() > 1);
    families
}
