use std::str::FromStr;

use atgp_loss::Recipe;
use pto_losses::Kind;

use crate::ensemble::train;
use crate::search::search_from;
use crate::space::{Mixed, Paper, Space, filter_recipes};
use crate::{
    Candidate, Error, Observer, Result, SearchOptions, SpaceKind, Study, Trained, policy, tune,
};

/// A way to get a model, by its name in `compare.methods`.
#[derive(Debug, Clone)]
pub struct Method {
    name: String,
    way: Way,
}

#[derive(Debug, Clone)]
enum Way {
    Baseline(&'static Kind),
    /// ATGP over the starting filters, unsearched.
    Filters,
    /// The mixed space's first guess, unsearched.
    Mixed,
    /// The search as `[search]` has it, or the paper's in this space with this policy.
    Search(Option<(SpaceKind, &'static str)>),
}

impl Method {
    /// Every method: the losses, the paper's searches, and `apoc`, the search that `[search]` describes.
    pub fn all() -> Vec<Self> {
        let new = |name: &str, way| Self { name: name.into(), way };
        let baselines = Kind::all().iter().map(|kind| new(kind.name(), Way::Baseline(kind)));
        let paper =
            |policy| new(&format!("apoc-{policy}"), Way::Search(Some((SpaceKind::Dog, policy))));
        let dense = new("apoc-dense", Way::Search(Some((SpaceKind::Dense, "reinforce"))));
        let searches = policy::names().map(paper).chain([dense, new("apoc", Way::Search(None))]);
        baselines
            .chain([new("atgp", Way::Filters), new("atgp-mixed", Way::Mixed)])
            .chain(searches)
            .collect()
    }

    /// Its name in configs.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its loss at each value of its own parameter that tuning tries, the default first.
    /// A search has none.
    fn recipes(&self, study: &Study, options: &SearchOptions) -> Vec<Recipe> {
        match self.way {
            Way::Baseline(kind) => {
                let Some(own) = kind.parameter() else {
                    return vec![Recipe::baseline(kind.name(), None)];
                };
                let others = own.grid.iter().copied().filter(|&value| value != own.default);
                [own.default]
                    .into_iter()
                    .chain(others)
                    .map(|value| Recipe::baseline(kind.name(), Some(value)))
                    .collect()
            }
            Way::Filters => filter_recipes(study, options),
            Way::Mixed => {
                let space = Mixed::new(study, options);
                vec![space.candidate(&space.starts()[0]).recipe]
            }
            Way::Search(_) => Vec::new(),
        }
    }

    /// The result of its grid search, unless its own search covers that.
    pub(super) fn tune(
        &self,
        study: &Study,
        options: &SearchOptions,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Option<Candidate>> {
        let recipes = match self.search_options(options) {
            None => self.recipes(study, options),
            Some(options) if options.space == SpaceKind::Mixed => return Ok(None),
            Some(options) => Paper::new(study, &options, seed).grid(&options),
        };
        tune(study, &recipes, seed, observer).map(Some)
    }

    /// One seed's model, and the loss that it was trained with.
    pub(super) fn train(
        &self,
        study: &Study,
        options: &SearchOptions,
        tuned: Option<&Candidate>,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<(Trained, Candidate)> {
        match (self.search_options(options), tuned) {
            (None, Some(tuned)) => {
                Ok((train(study, std::slice::from_ref(tuned), seed, observer)?, tuned.clone()))
            }
            (own, _) => {
                let mut found =
                    search_from(study, own.as_ref().unwrap_or(options), tuned, seed, observer)?;
                Ok((found.trained, found.losses.remove(0)))
            }
        }
    }

    fn search_options(&self, options: &SearchOptions) -> Option<SearchOptions> {
        match self.way {
            Way::Baseline(_) | Way::Filters | Way::Mixed => None,
            Way::Search(None) => Some(options.clone()),
            Way::Search(Some((space, policy))) => {
                Some(SearchOptions { space, policy: Some(policy.into()), ..options.clone() })
            }
        }
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::all().into_iter().find(|method| method.name == name).ok_or_else(|| {
            let names: Vec<String> = Self::all().into_iter().map(|method| method.name).collect();
            Error::Invalid(format!("there is no method `{name}`; use one of {}", names.join(", ")))
        })
    }
}
