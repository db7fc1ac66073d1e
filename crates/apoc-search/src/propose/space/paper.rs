//! The paper's two spaces. The temperature and the learning rate come from a grid search first.

use atgp_loss::{Component, Recipe, Term};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Space, bank, bank_axes};
use crate::policy::Axis;
use crate::trial::Stream;
use crate::{Candidate, SearchOptions, SpaceKind, Study};

/// The exploration ratio of the paper's Figure 4.
const SIGMA: f64 = 0.2;
/// The temperatures to try, the default first.
pub(crate) const GAMMAS: [f64; 3] = [1.0, 3.0, 5.0];
/// The dense matrix has a row per item, up to this many.
const DENSE_ROWS: usize = 64;

#[derive(Clone)]
pub(crate) struct Paper {
    axes: Vec<Axis>,
    shape: Shape,
    gamma: f64,
    learning_rate: f64,
}

#[derive(Clone, Copy)]
enum Shape {
    Filters { field: usize },
    Dense { items: usize },
}

impl Paper {
    pub(crate) fn new(study: &Study, options: &SearchOptions, seed: u64) -> Self {
        let sigma = options.sigma.unwrap_or(SIGMA);
        let (axes, shape) = if options.space == SpaceKind::Dense {
            let items =
                study.samples().iter().map(|sample| sample.input.items()).max().unwrap_or(0);
            let mut random = Xoshiro256PlusPlus::seed_from_u64(Stream::Space.seed(seed, 0));
            // The entries are signed, so their policy is not truncated.
            let axis = |_| Axis::normal(random.sample(StandardNormal), sigma);
            ((0..items * items.min(DENSE_ROWS)).map(axis).collect(), Shape::Dense { items })
        } else {
            let (filters, field) = options.bank();
            (bank_axes(&filters, sigma).collect(), Shape::Filters { field })
        };
        Self { axes, shape, gamma: GAMMAS[0], learning_rate: study.learning_rate() }
    }

    /// The starting point at each temperature to try.
    pub(crate) fn grid(&self, options: &SearchOptions) -> Vec<Recipe> {
        let gammas = options.gamma.as_ref().map_or(&GAMMAS[..], std::slice::from_ref);
        gammas.iter().map(|&gamma| self.start(gamma)).collect()
    }

    /// The starting point at temperature `gamma`.
    pub(crate) fn start(&self, gamma: f64) -> Recipe {
        self.recipe(&self.axes.iter().map(Axis::theta).collect::<Vec<_>>(), gamma)
    }

    /// The same space at the temperature and learning rate of `tuned`, a [`Self::start`].
    pub(crate) fn tuned_to(self, tuned: &Candidate) -> Self {
        Self { gamma: tuned.recipe.terms[0].gamma, learning_rate: tuned.learning_rate, ..self }
    }

    fn recipe(&self, point: &[f64], gamma: f64) -> Recipe {
        let rows = match self.shape {
            Shape::Filters { field } => Component::filters(bank(point), field),
            Shape::Dense { items } => {
                Component::dense(point.chunks(items).map(Vec::from).collect())
            }
        };
        Recipe::new([Term::new(rows).with_gamma(gamma)])
    }
}

impl Space for Paper {
    fn axes(&self) -> Vec<Axis> {
        self.axes.clone()
    }

    fn candidate(&self, point: &[f64]) -> Candidate {
        Candidate::new(self.recipe(point, self.gamma), self.learning_rate)
    }
}
