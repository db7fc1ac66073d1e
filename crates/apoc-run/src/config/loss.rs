use std::collections::BTreeMap;
use std::path::PathBuf;

use apoc_search::{Candidate, SearchOptions};
use atgp_loss::{Component, Filter, Recipe, Term};
use pto_losses::Kind;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, load_losses};

const DEFAULT_KIND: &str = "spo-plus";
const ATGP: &str = "atgp";

/// `[loss]`
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LossConfig {
    /// The loss's name; by default `spo-plus`, or `pinball` where distributions are learned.
    pub kind: Option<String>,
    /// In place of a kind: the run folder, or its `loss.json`, of a loss that a search found.
    pub from: Option<PathBuf>,
    /// The `[order, width]` of each of `atgp`'s filters.
    pub filters: Option<Vec<Filter>>,
    /// Their reception field.
    pub field: Option<usize>,
    /// The loss's own parameter, under its own name, such as `lambda`.
    #[serde(flatten)]
    parameters: BTreeMap<String, toml::Value>,
}

impl LossConfig {
    fn kind(&self) -> &str {
        self.kind.as_deref().unwrap_or(DEFAULT_KIND)
    }

    pub(super) fn check(&self) -> Result<()> {
        let keys = match (&self.from, self.kind()) {
            (Some(_), _) => vec!["from"],
            (None, ATGP) => vec!["kind", "gamma", "filters", "field"],
            (None, name) => {
                let kind = Kind::named(name)
                    .map_err(|error| Error::Input(format!("loss.kind: {error}, {ATGP}")))?;
                ["kind"]
                    .into_iter()
                    .chain(kind.parameter().map(|parameter| parameter.name))
                    .collect()
            }
        };
        let named = [
            ("kind", self.kind.is_some()),
            ("filters", self.filters.is_some()),
            ("field", self.field.is_some()),
        ];
        let given = named.into_iter().filter(|key| key.1).map(|key| key.0);
        if let Some(key) =
            given.chain(self.parameters.keys().map(String::as_str)).find(|key| !keys.contains(key))
        {
            let keys = keys.join("`, `");
            return Err(Error::Input(format!(
                "unknown key `{key}` in [loss]; this loss takes only `{keys}`"
            )));
        }
        self.parameter().map(drop)
    }

    fn parameter(&self) -> Result<Option<f64>> {
        let number = |(key, value): (&String, &toml::Value)| {
            let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
            number.ok_or_else(|| Error::Input(format!("loss.{key} is {value}; give a number")))
        };
        self.parameters.iter().next().map(number).transpose()
    }

    /// The same, with the loss that suits `problem` if it gives no key.
    pub(crate) fn for_problem(&self, problem: &datasets::ProblemSpec) -> Self {
        let is_open = *self == Self::default() && problem.needs_distributions();
        if is_open {
            Self { kind: Some("pinball".into()), ..Self::default() }
        } else {
            self.clone()
        }
    }

    /// The losses that it describes, best first, at the learning `rate` if one is set. Otherwise a
    /// searched loss brings its own, and any other gets the `default`.
    pub fn candidates(&self, rate: Option<f64>, default: f64) -> Result<Vec<Candidate>> {
        self.check()?;
        let recipe = match (&self.from, self.kind()) {
            (Some(run), _) => {
                let mut losses = load_losses(run)?;
                for loss in &mut losses {
                    loss.learning_rate = rate.unwrap_or(loss.learning_rate);
                }
                return Ok(losses);
            }
            (None, ATGP) => {
                let mut options = SearchOptions::default();
                (options.filters, options.field) = (self.filters.clone(), self.field);
                let (filters, field) = options.bank();
                let term = Term::new(Component::filters(filters, field));
                Recipe::new([term.with_gamma(self.parameter()?.unwrap_or(1.0))])
            }
            (None, kind) => Recipe::baseline(kind, self.parameter()?),
        };
        Ok(vec![Candidate::new(recipe, rate.unwrap_or(default))])
    }
}
