//! Proposes each column's part, from its name and its cells.

use std::collections::{BTreeMap, HashSet};

use crate::arrange::{Memory, arrange, wide};
use crate::features::feature::MAX_CATEGORIES;
use crate::features::likeness::Likeness;
use crate::load::split::folds;
use crate::table::{Column, Kind, Labels, Table};
use crate::time::DAY;
use crate::{Columns, Period, Result, Wide};

const TARGETS: &[&str] = &[
    "target", "price", "cost", "costs", "profit", "value", "revenue", "return", "margin", "reward",
    "gain", "sales", "minutes", "duration", "c", "y",
];
const ESTIMATES: &[&str] = &[
    "forecast",
    "predicted",
    "prediction",
    "expected",
    "estimate",
    "estimated",
    "planned",
    "lag",
    "last",
    "previous",
    "prev",
];
const OUTCOMES: &[&str] = &["actual", "realised", "realized", "observed", "measured", "outcome"];
const INSTANCES: &[&str] =
    &["instance", "date", "day", "night", "week", "month", "quarter", "round", "scenario", "batch"];
const SLOTS: &[&str] = &["hour", "slot", "period", "time", "timestamp", "step", "interval"];
const ITEMS: &[&str] = &["item", "id", "name", "variable", "arc", "product", "sku", "ticker"];
/// With more items than this, which item it is makes a poor feature.
const FEW_ITEMS: usize = 100;

/// A proposal for how to read a table.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Guess {
    /// The parts. `instance` and `target` are empty where no column fits, and `ignored` holds a
    /// column of folds if there is one.
    pub columns: Columns,
    /// The columns that are not proposed as features, each with the reason.
    pub left_out: Vec<(String, String)>,
}

impl Guess {
    /// Completes what is `given`, of which empty names and `None` are open. `reserved` are the
    /// problem's columns, which are neither instance, item nor target.
    pub fn new(table: &Table, given: Columns, reserved: &[&str]) -> Result<Self> {
        let mut guess = Self { columns: given, left_out: Vec::new() };
        let columns = &mut guess.columns;
        let is_folds = |c: &&Column| c.kind() == Kind::Text && folds(table, c).is_ok();
        if columns.ignored.is_empty() {
            columns.ignored.extend(table.columns().iter().find(is_folds).as_ref().map(name));
        }
        let parts = [&columns.item, &columns.available, &columns.unavailable].into_iter().flatten();
        let named = [&columns.instance, &columns.target].into_iter().chain(parts);
        let named =
            named.chain(&columns.ignored).map(String::as_str).chain(reserved.iter().copied());
        let taken: Vec<&str> =
            named.filter_map(|n| table.column(n).ok()).map(Column::name).collect();
        let mut free: Vec<&Column> =
            table.columns().iter().filter(|column| !taken.contains(&column.name())).collect();

        let repeating = match columns.instance.as_str() {
            "" => instance(&free),
            name => Some(table.column(name)?).filter(|column| repeats(&column.labels())),
        };
        let is_plain = table.column(&columns.target).is_ok();
        if columns.wide.is_some() || repeating.is_none() && !is_plain && columns.period.is_none() {
            let family = match columns.target.as_str() {
                "" => families(&free).into_keys().rfind(|pattern| has(pattern, TARGETS)),
                pattern => {
                    Some(pattern.into()).filter(|_| !wide::matches(table, pattern).is_empty())
                }
            };
            if let Some(pattern) = family {
                columns.target = pattern;
                guess.wide(table, free);
                return Ok(guess);
            }
        }
        if columns.available.is_none() && columns.unavailable.is_none() {
            columns.available = take_marks(&mut free, "available");
            columns.unavailable = take_marks(&mut free, "unavailable");
        }
        if let Some(column) = repeating {
            columns.instance = name(&column);
        } else if let Some(column) = (table.column(&columns.instance).ok())
            .or_else(|| free.iter().copied().find(|column| column.kind() == Kind::Time))
        {
            columns.instance = name(&column);
            if let Some(times) = column.times()? {
                let has_clock = times.iter().flatten().any(|time| time % DAY != 0);
                columns.period.get_or_insert(if has_clock { Period::Day } else { Period::Week });
            }
        }
        free.retain(|column| column.name() != columns.instance);
        if columns.target.is_empty() {
            columns.target = target(&free).as_ref().map(name).unwrap_or_default();
            free.retain(|column| column.name() != columns.target);
        }
        if columns.item.is_none() && !columns.instance.is_empty() {
            columns.item = item(table, columns, &free)?.as_ref().map(name);
        }
        let item = columns.item.as_ref().map(|name| table.column(name)).transpose()?;
        free.retain(|column| Some(column.name()) != item.map(Column::name));
        columns.ordered |= match item {
            Some(item) => has(item.name(), SLOTS) || item.kind() == Kind::Time,
            None => columns.period.is_some(),
        };
        // The calendar and the item's identity are always known.
        let dates = table.column(&columns.instance).ok().filter(|c| c.kind() == Kind::Time);
        let item = item.filter(|item| item.labels().names().len() <= FEW_ITEMS);
        free.splice(0..0, dates.into_iter().chain(item));
        guess.features(table, &free)?;
        Ok(guess)
    }

    fn features(&mut self, table: &Table, free: &[&Column]) -> Result<()> {
        let targets = match self.columns.target.as_str() {
            "" => None,
            name => Some(table.column(name)?.numbers()?),
        };
        let mut features = Vec::new();
        for column in free {
            match objection(column, table.rows(), targets.as_deref())? {
                Some(reason) => self.left_out.push((name(column), reason.into())),
                None => features.push(name(column)),
            }
        }
        self.columns.features.get_or_insert(features);
        Ok(())
    }

    fn wide(&mut self, table: &Table, mut free: Vec<&Column>) {
        let columns = &mut self.columns;
        let targets = wide::matches(table, &columns.target);
        free.retain(|column| targets.iter().all(|target| target.1.name() != column.name()));
        if columns.instance.is_empty() {
            let names_rows = |c: &&&Column| c.kind() == Kind::Time || is(c.name(), INSTANCES);
            columns.instance = free.iter().find(names_rows).map(name).unwrap_or_default();
        }
        free.retain(|column| column.name() != columns.instance);
        let (shape, mut features) = (columns.wide.get_or_insert_with(Wide::default), Vec::new());
        for (pattern, members) in families(&free) {
            let own = wide::matches(table, &pattern);
            if own.len() != members.len() {
                continue;
            }
            // By convention `x` describes the whole instance, even if it has as many columns as `c`.
            let per_item = own.iter().map(|own| own.0).eq(targets.iter().map(|target| target.0));
            if per_item
                && !matches!(&*pattern, "x_*" | "x*")
                && !shape.item_columns.contains(&pattern)
            {
                shape.item_columns.push(pattern.clone());
            }
            free.retain(|column| !members.contains(&column.name()));
            features.push(pattern);
        }
        let is_usable =
            |column: &&&Column| matches!(objection(column, table.rows(), None), Ok(None));
        features.extend(free.iter().filter(is_usable).map(name));
        columns.features.get_or_insert(features);
    }
}

fn name(column: &&Column) -> String {
    column.name().into()
}

/// The lower-case words of `unit_price`, `UnitPrice` or `Unit price (EUR)`.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        if letter.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        after_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn has(name: &str, list: &[&str]) -> bool {
    words(name).iter().any(|word| list.contains(&word.as_str()))
}

fn is(name: &str, list: &[&str]) -> bool {
    let without_unit = name.split(['(', '[']).next().unwrap_or(name);
    words(without_unit).len() == 1 && has(without_unit, list)
}

/// Takes out the column called `word` or `is_word`, if it holds only yes and no.
fn take_marks(free: &mut Vec<&Column>, word: &str) -> Option<String> {
    let is_mark = |mark: &f64| *mark == 0.0 || *mark == 1.0 || mark.is_nan();
    let position = free.iter().position(|column| {
        words(column.name()).iter().filter(|own| *own != "is").eq([word])
            && column.numbers().is_ok_and(|marks| marks.iter().all(is_mark) && marks.contains(&1.0))
    })?;
    Some(name(&free.remove(position)))
}

fn repeats(labels: &Labels) -> bool {
    labels.names().len() > 1 && 2 * labels.names().len() <= labels.codes().len()
}

/// The labels of a column that could hold ids: one without gaps or fractions.
fn as_ids(column: &Column) -> Option<Labels> {
    let is_whole = || column.numbers().is_ok_and(|all| all.iter().all(|n| n.fract() == 0.0));
    let fits = matches!(column.kind(), Kind::Time | Kind::Text)
        || column.kind() == Kind::Number && is_whole();
    fits.then(|| column.labels()).filter(|labels| !labels.names().iter().any(String::is_empty))
}

/// The column whose values repeat as instances' do: dates, then a telling name, then a leading
/// column whose equal values stand together.
fn instance<'a>(free: &[&'a Column]) -> Option<&'a Column> {
    let is_stamped = free.iter().any(|column| column.kind() == Kind::Time);
    let ranked = free.iter().enumerate().filter_map(|(position, &column)| {
        let labels = as_ids(column).filter(repeats)?;
        let together = labels.codes().is_sorted();
        let rank = match column.name() {
            name if is(name, &["instance"]) => 5,
            _ if column.kind() == Kind::Time => 4,
            // Beside timestamps, `day` and `month` are calendar features.
            name if is(name, INSTANCES) && (together || !is_stamped) => 3,
            _ if is_stamped => return None,
            name if has(name, INSTANCES) && together => 2,
            _ if position == 0 && together => 1,
            _ => return None,
        };
        Some(((rank, labels.names().len()), column))
    });
    ranked.rev().max_by_key(|pair| pair.0).map(|pair| pair.1)
}

/// The column of numbers with the most telling name, and among equals the last.
fn target<'a>(free: &[&'a Column]) -> Option<&'a Column> {
    let numbers = free.iter().copied().filter(|column| column.kind() == Kind::Number);
    numbers.max_by_key(|column| {
        let name = column.name();
        (!has(name, ESTIMATES), is(name, &TARGETS[..1]), is(name, TARGETS), has(name, TARGETS))
    })
}

/// A column of ids that never repeats within an instance.
fn item<'a>(table: &Table, columns: &Columns, free: &[&'a Column]) -> Result<Option<&'a Column>> {
    let mut plain = columns.clone();
    (plain.available, plain.unavailable) = (None, None);
    let groups = match arrange(table.clone(), &plain, Memory::Training) {
        // Timestamps name their own items.
        Ok(_) if columns.period.is_some() => return Ok(None),
        Ok(arranged) => arranged.groups,
        Err(_) if columns.period.is_some() => {
            (plain.period, plain.clock) = (None, Default::default());
            arrange(table.clone(), &plain, Memory::Training)?.groups
        }
        Err(error) => return Err(error),
    };
    let most = groups.iter().map(|group| group.rows.len()).max().unwrap_or(0);
    let ranked = free.iter().filter_map(|&column| {
        let labels = as_ids(column)?;
        let is_unique = groups.iter().all(|group| {
            let mut seen = HashSet::new();
            group.rows.iter().all(|&row| seen.insert(labels.codes()[row]))
        });
        let is_named = has(column.name(), ITEMS) || has(column.name(), SLOTS);
        let (count, is_number) = (labels.names().len(), column.kind() == Kind::Number);
        (is_unique && (is_named || !is_number || count == most))
            .then_some(((!is_named, is_number, count), column))
    });
    Ok(ranked.min_by_key(|pair| pair.0).map(|pair| pair.1))
}

/// Why `column` should not be a feature.
fn objection(
    column: &Column,
    rows: usize,
    targets: Option<&[f64]>,
) -> Result<Option<&'static str>> {
    if has(column.name(), OUTCOMES) && !has(column.name(), ESTIMATES) {
        return Ok(Some("its name suggests that it is known only afterwards"));
    }
    Ok(match column.kind() {
        Kind::Empty => Some("it is empty"),
        Kind::Text => (column.labels().names().len() > MAX_CATEGORIES.min(rows / 2))
            .then_some("it has too many different texts to be a category"),
        Kind::Number => {
            let (numbers, mut likeness) = (column.numbers()?, Likeness::default());
            numbers.iter().zip(targets.unwrap_or(&[])).for_each(|(&x, &y)| likeness.add(x, y));
            let is_index = numbers.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
            (likeness.is_close().then_some("it all but equals the target"))
                .or(is_index.then_some("it only numbers the rows"))
        }
        _ => None,
    })
}

/// The columns of numbers whose names differ only in a closing number, by their pattern.
fn families<'a>(free: &[&'a Column]) -> BTreeMap<String, Vec<&'a str>> {
    let mut families = BTreeMap::<String, Vec<&str>>::new();
    for column in free.iter().filter(|column| column.kind() == Kind::Number) {
        let stem = column.name().trim_end_matches(|letter: char| letter.is_ascii_digit());
        if stem.len() < column.name().len() {
            families.entry(format!("{stem}*")).or_default().push(column.name());
        }
    }
    families.retain(|_, members| members.len() > 1);
    families
}
