//! The default space: a weighted sum of every row family and two anchors, and its learning rate.
//!
//! Costs are scaled to a standard deviation of 1, so nothing here depends on the target's units.

use atgp_loss::{Component, Filter, Recipe, Term};
use pto_train::PredictorSpec;

use super::{Open, Space, bank, bank_axes};
use crate::policy::Axis;
use crate::{Candidate, SearchOptions, Study};

const PARTNERS: usize = 6;
const DRAWS: usize = 4;
/// A family with less than this share of the weight is dropped, which saves its work.
const LEAST_SHARE: f64 = 0.04;

// A point's coordinates. The first five are the families' weights; the filters' parameters follow.
const PAIRS: usize = 0;
const DECISIONS: usize = 1;
const FILTERS: usize = 2;
const L2: usize = 3;
const SPO_PLUS: usize = 4;
const GAP: usize = 5;
const LOG_RATE: usize = 6;
const LOG_PAIR_GAMMA: usize = 7;
const LOG_DECISION_GAMMA: usize = 8;
const LOG_NOISE: usize = 9;
const BANK: usize = 10;

pub(crate) struct Mixed {
    axes: Vec<Axis>,
    filters: Option<usize>,
    learning_rate: f64,
    searches_rate: bool,
    solve_share: f64,
    /// Whether there is a solver or a pool for a loss to ask.
    can_solve: bool,
    predictor: Option<PredictorSpec>,
}

impl Mixed {
    pub(crate) fn new(study: &Study, options: &SearchOptions) -> Self {
        let sigma = options.sigma.unwrap_or(0.2);
        let linear = |theta| Axis::normal(theta, sigma);
        let log = |value: f64| Axis::normal(value.ln(), 2.5 * sigma);
        let mut axes = [0.6, 0.6, -0.1, -0.2, -0.2, 0.4].map(linear).to_vec();
        axes.extend([1.0, 1.5, 1.5, 0.35].map(log));
        let (filters, field): (Vec<Filter>, _) = options.bank();
        axes.extend(bank_axes(&filters, 2.5 * sigma).filter(|_| study.folds.ordered));
        Self {
            axes,
            filters: study.folds.ordered.then_some(field),
            learning_rate: study.learning_rate(),
            searches_rate: !study.options().fixed_rate,
            solve_share: study.budget().solve_share(DRAWS),
            can_solve: study.can_solve(),
            predictor: None,
        }
    }
}

fn family(component: &Component) -> usize {
    match component {
        Component::Decisions { .. } => DECISIONS,
        Component::Baseline { kind, .. } if kind == "spo-plus" => SPO_PLUS,
        Component::Baseline { .. } => L2,
        _ => PAIRS,
    }
}

impl Open for Mixed {
    fn follow(&mut self, leader: &Candidate) {
        (self.predictor, self.learning_rate) = (leader.predictor.clone(), leader.learning_rate);

        // A family that it lacks joins half of the samples, or one in six if it calls the solver.
        let mut weights = [0.0; GAP];
        (weights[DECISIONS], weights[SPO_PLUS]) = (-0.2, -0.2);
        for term in &leader.recipe.terms {
            weights[family(&term.component)] = term.weight;
        }
        self.centre_on(&weights);
    }

    fn starts(&self) -> Vec<Vec<f64>> {
        let centre: Vec<f64> = self.axes.iter().map(Axis::theta).collect();
        let only = |family: usize| {
            let mut point = centre.clone();
            point[..GAP].fill(-0.25);
            point[family] = 1.0;
            point
        };
        let mixes = match self.can_solve {
            true => vec![centre.clone(), only(PAIRS), only(DECISIONS), only(L2), only(SPO_PLUS)],
            false => vec![only(PAIRS), only(L2)],
        };
        let rates: &[f64] = if self.searches_rate { &[1.0, 4.0] } else { &[1.0] };
        let at_rate = |(rate, mut point): (f64, Vec<f64>)| {
            point[LOG_RATE] = rate.ln();
            point
        };
        let each = |&rate: &f64| mixes.iter().map(move |point| at_rate((rate, point.clone())));
        rates.iter().flat_map(each).collect()
    }

    fn centre_on(&mut self, point: &[f64]) {
        self.axes.iter_mut().zip(point).for_each(|(axis, &theta)| *axis = axis.at(theta));
    }
}

impl Space for Mixed {
    fn axes(&self) -> Vec<Axis> {
        self.axes.clone()
    }

    fn candidate(&self, point: &[f64]) -> Candidate {
        let exp = |axis: usize| point[axis].clamp(-7.0, 7.0).exp();
        let rows = |rows, gamma| {
            Term::new(rows).with_gamma(exp(gamma)).with_gap(point[GAP].clamp(0.0, 1.0))
        };
        let noise = exp(LOG_NOISE);
        let mut terms = vec![
            (PAIRS, rows(Component::pairs(PARTNERS), LOG_PAIR_GAMMA)),
            (
                DECISIONS,
                rows(Component::decisions(DRAWS, noise, self.solve_share), LOG_DECISION_GAMMA),
            ),
            (L2, Term::new(Component::baseline("l2", None))),
            (SPO_PLUS, Term::new(Component::baseline("spo-plus", None))),
        ];
        if let Some(field) = self.filters {
            terms.push((
                FILTERS,
                rows(Component::filters(bank(&point[BANK..]), field), LOG_PAIR_GAMMA),
            ));
        }
        terms.retain(|term| self.can_solve || ![DECISIONS, SPO_PLUS].contains(&term.0));
        terms.sort_by(|a, b| point[b.0].total_cmp(&point[a.0]));
        // The heaviest family stays even where no weight is positive.
        let weight =
            |rank: usize, family: usize| point[family].max(if rank == 0 { 1e-3 } else { 0.0 });
        let total: f64 = terms.iter().enumerate().map(|(rank, term)| weight(rank, term.0)).sum();
        let shares = terms
            .into_iter()
            .enumerate()
            .map(|(rank, (family, term))| term.weighted(weight(rank, family) / total));
        let rate = if self.searches_rate { exp(LOG_RATE) } else { 1.0 };
        let recipe = Recipe::new(shares.filter(|term| term.weight >= LEAST_SHARE));
        Candidate {
            predictor: self.predictor.clone(),
            ..Candidate::new(recipe, rate * self.learning_rate)
        }
    }
}
