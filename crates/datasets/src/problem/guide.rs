//! What holds for a kind of problem before it has a config: its questions, and its plan's layout.

use serde_json::{Value, json};

use crate::guess::names::has;
use crate::table::{Column, Table};

/// Whether a config in the making has a key, such as `data.item`.
pub type IsSet<'a> = &'a dyn Fn(&str) -> bool;

/// Some keys, each with its value if one is suggested. Those of `[data]` have that section.
type Guesses = Vec<(&'static str, Option<Value>)>;

/// A kind of problem, for those who write its config or show its decisions.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Guide {
    /// The value of `problem.kind`.
    pub name: &'static str,
    /// The keys to ask for or to explain, in that order.
    pub keys: &'static [Key],
    /// How its decisions are shown.
    pub layout: Layout,
    /// Whether the columns of a table suggest this kind.
    pub suits: fn(&Table) -> bool,
    /// The values that they suggest for its keys. They never say how many, or which way is best.
    pub guess: fn(&Clues) -> Guesses,
}

impl Guide {
    pub(super) const fn new(name: &'static str, keys: &'static [Key]) -> Self {
        Self { name, keys, layout: Layout::Items, suits: |_| false, guess: |_| Vec::new() }
    }
}

/// How a decision is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// As the items that it takes.
    Items,
    /// As those, and then the variables that are no items.
    Variables,
    /// As the steps of a path.
    Route,
    /// As an amount of every item.
    Amounts,
    /// Along time, since the items are slots whose order matters.
    Timeline,
}

/// One key of `[problem]`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Key {
    /// Without the section.
    pub name: &'static str,
    /// What it takes.
    pub form: Form,
    /// A value in TOML. It is empty for a key that is not offered.
    pub example: &'static str,
    /// A sentence without its full stop.
    pub meaning: &'static str,
    /// Whether a config with these other keys cannot do without it.
    pub is_needed: fn(IsSet) -> bool,
}

impl Key {
    pub(super) const SENSE: Self = Self::needed(
        "sense",
        Form::OneOf(&["min", "max"]),
        "\"min\"",
        "Whether small or large targets are better: min or max",
    );

    pub(super) const fn needed(
        name: &'static str,
        form: Form,
        example: &'static str,
        meaning: &'static str,
    ) -> Self {
        Self { name, form, example, meaning, is_needed: |_| true }
    }

    pub(super) const fn optional(
        name: &'static str,
        form: Form,
        example: &'static str,
        meaning: &'static str,
    ) -> Self {
        Self { name, form, example, meaning, is_needed: |_| false }
    }

    /// The same, but needed only where `is_needed` says so.
    pub(super) const fn when(self, is_needed: fn(IsSet) -> bool) -> Self {
        Self { is_needed, ..self }
    }
}

/// The values that a key takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A number, or `{ column = "name" }`.
    Amount,
    /// The same, or a length of time.
    Slots,
    /// The name of a column.
    Column,
    /// One of these words.
    OneOf(&'static [&'static str]),
    /// A list of [`crate::LimitSpec`]s.
    Limits,
    /// A file, relative to the config.
    Path,
    /// Any text.
    Text,
}

/// What there is to guess a problem's keys from.
pub struct Clues<'a> {
    /// The table of history.
    pub table: &'a Table,
    /// Its target column, if the user named it.
    pub target: Option<&'a str>,
    /// The keys that the user gave.
    pub is_set: IsSet<'a>,
    /// The value of such a key, if it is a text.
    pub text: &'a dyn Fn(&str) -> Option<String>,
}

impl Clues<'_> {
    /// Those of `names` that the table has, as it spells them.
    pub(super) fn columns<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a str> {
        names.iter().filter_map(|name| Some(self.table.column(name).ok()?.name()))
    }

    /// The first column that `is_fit` and has one of `words` in its name, by the order of those.
    pub(super) fn named(
        &self,
        words: &[&str],
        is_fit: impl Fn(&Column) -> bool,
    ) -> Option<&Column> {
        let fitting = || self.table.columns().iter().filter(|column| is_fit(column));
        words.iter().find_map(|word| fitting().find(|column| has(column.name(), &[word])))
    }

    /// `{ column = "name" }` for the first of those.
    pub(super) fn per_instance(&self, names: &[&str]) -> Option<Value> {
        self.columns(names).next().map(|column| json!({ "column": column }))
    }
}
