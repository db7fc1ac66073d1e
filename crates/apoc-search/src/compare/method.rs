use std::str::FromStr;

use atgp_loss::Recipe;
use pto_losses::Kind;

use super::grid::{Axis, Grid};
use crate::ensemble::train;
use crate::propose::space::{GAMMAS, Mixed, Open, Paper, Space};
use crate::search::search_from;
use crate::{Candidate, Error, Observer, Result, SearchOptions, SpaceKind, Study, Trained, policy};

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

    /// What there is to tune, unless its own search covers that.
    pub(super) fn grid(&self, study: &Study, options: &SearchOptions, seed: u64) -> Option<Grid> {
        let temperatures = |space, seed| {
            let paper = Paper::new(study, &SearchOptions { space, ..options.clone() }, seed);
            let axis = options.gamma.map_or(Axis::new("gamma", GAMMAS[0], &GAMMAS), Axis::fixed);
            Grid::new(study, axis, |gamma| paper.start(gamma))
        };
        Some(match self.way {
            Way::Baseline(kind) => match kind.parameter() {
                Some(parameter) => Grid::new(
                    study,
                    Axis::new(parameter.name, parameter.default, parameter.grid),
                    |value| Recipe::baseline(kind.name(), Some(value)),
                ),
                None => Grid::of_rates(study, Recipe::baseline(kind.name(), None)),
            },
            Way::Filters => temperatures(SpaceKind::Dog, 0),
            Way::Mixed => {
                let space = Mixed::new(study, options);
                Grid::of_rates(study, space.candidate(&space.starts()[0]).recipe)
            }
            Way::Search(_) => match self.search_options(options)?.space {
                SpaceKind::Mixed => return None,
                space => temperatures(space, seed),
            },
        })
    }

    /// Whether each seed searches on from what tuning chose.
    pub(super) fn searches(&self) -> bool {
        matches!(self.way, Way::Search(_))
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
            (search, _) => {
                let mut found =
                    search_from(study, search.as_ref().unwrap_or(options), tuned, seed, observer)?;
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
