//! The `[problem]` of a config. Each kind has a module with its `GUIDE` and its [`ProblemKind`].

mod battery;
mod command;
mod guide;
mod kind;
mod knapsack;
mod linear_program;
mod order;
mod schedule;
mod selection;
mod setting;
mod share;
mod shortest_path;
mod site;
mod storage;
pub(crate) mod stored;
mod top_k;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::invalid;
use crate::{Error, Result};

pub use guide::{Clues, Form, Guide, IsSet, Key, Layout};
pub(crate) use kind::Allowed;
use kind::{Factory, Posed, ProblemKind};
pub use setting::{NodeName, Setting};
pub use share::Share;

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident($module:ident::$spec:ident),)*) => {
        $(pub use $module::*;)*

        /// The decision to make in each instance.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind", rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum ProblemSpec {
            $($(#[$doc])* $variant($spec),)*
        }

        impl ProblemSpec {
            /// Those of all kinds.
            pub const GUIDES: &[Guide] = &[$($module::GUIDE),*];

            /// What holds for every problem of its kind.
            pub fn guide(&self) -> Guide {
                match self { $(Self::$variant(_) => $module::GUIDE,)* }
            }

            pub(crate) fn kind(&self) -> &dyn ProblemKind {
                match self { $(Self::$variant(spec) => spec,)* }
            }

            pub(crate) fn kind_mut(&mut self) -> &mut dyn ProblemKind {
                match self { $(Self::$variant(spec) => spec,)* }
            }
        }
    };
}

// Of the kinds that fit the user's keys equally well, `init` takes the first.
kinds! {
    /// Choose `k` items.
    TopK(top_k::TopKSpec),
    /// Choose the most valuable items that fit.
    Knapsack(knapsack::KnapsackSpec),
    /// Choose amounts of items under any number of limits.
    Selection(selection::SelectionSpec),
    /// Choose the cheapest route; the items are arcs.
    ShortestPath(shortest_path::ShortestPathSpec),
    /// Run something in the best slots of time.
    Schedule(schedule::ScheduleSpec),
    /// Buy low and sell high with a store of energy; the items are slots of time.
    Storage(storage::StorageSpec),
    /// Keep the bill of a site with a battery, a load and generation low; the items are slots of time.
    Site(site::SiteSpec),
    /// Order an amount of each item; the target is its demand.
    Order(order::OrderSpec),
    /// Solve the user's own LP or MPS file; the items are some of its variables.
    LinearProgram(linear_program::LinearProgramSpec),
    /// Ask the user's own solver.
    Command(command::CommandSpec),
}

impl ProblemSpec {
    /// The names of the kinds whose guides have keys to ask for.
    pub fn names() -> Vec<&'static str> {
        Self::GUIDES.iter().filter(|guide| !guide.keys.is_empty()).map(|guide| guide.name).collect()
    }

    /// The columns that hold constraints.
    pub fn columns(&self) -> Vec<&str> {
        self.kind().columns()
    }

    /// The same problem with this `value` for `key`, or without that key.
    pub(crate) fn with(&self, key: &str, value: Option<Value>) -> Result<Self> {
        // A model's predictions mean something only under these, and its file holds what they name.
        const LEARNED: &[&str] = &[
            "kind",
            "sense",
            "carry",
            "lead_time",
            "load",
            "generation",
            "file",
            "variables",
            "trips",
            "from",
            "to",
            "command",
            "directory",
        ];
        if LEARNED.contains(&key) {
            invalid!("the model was trained for its problem.{key}; train again to change that");
        }
        let change = || {
            let mut keys = serde_json::to_value(self)?;
            if let Some(keys) = keys.as_object_mut() {
                match value {
                    Some(value) => keys.insert(key.into(), value),
                    None => keys.remove(key),
                };
            }
            let mut changed: Self = serde_json::from_value(keys)?;
            self.kind().fitted().map_or(Ok(()), |fitted| changed.kind_mut().restore(fitted))?;
            Ok(changed)
        };
        change().map_err(|cause: serde_json::Error| {
            Error::Invalid(cause.to_string().replace("unknown field", "unknown key"))
        })
    }

    /// Whether its decisions rest on forecasts of whole distributions.
    pub fn needs_distributions(&self) -> bool {
        self.kind().needs_distributions()
    }

    /// The files that it reads, each with its key.
    pub fn files(&self) -> Vec<(&'static str, &Path)> {
        self.kind().files()
    }

    /// The files and folders that it names, to be made relative to the config file.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.kind_mut().paths_mut().into_iter()
    }

    /// An entry of a decision vector in the user's terms: 1 for a chosen item.
    pub fn in_users_terms(&self, amount: f64) -> f64 {
        self.kind().in_users_terms(amount)
    }

    /// One of a decision's [settings](pto_solvers::Problem::settings) in the user's terms. NaN is none.
    pub fn show_setting(&self, value: f64) -> Value {
        match &self.kind().setting_names()[..] {
            names if names.is_empty() || value.is_nan() => value.into(),
            names => names.get(value as usize).copied().into(),
        }
    }

    /// The setting that is shown as `text`, or else NaN.
    pub fn read_setting(&self, text: &str) -> f64 {
        let named = self.kind().setting_names().iter().position(|name| *name == text);
        named.map_or_else(|| text.parse().unwrap_or(f64::NAN), |at| at as f64)
    }

    /// Whether its items are slots of time, whose order matters to the decision.
    pub fn is_in_time(&self) -> bool {
        self.guide().layout == Layout::Timeline
    }
}
