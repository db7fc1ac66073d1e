use std::fmt;

use pto_losses::{Kind, Loss, Result, Setup};
use serde::{Deserialize, Serialize};

use super::{Term, require};
use crate::filter::unit;
use crate::rows::{Decisions, Dense, Filters, Pairs, Rows};
use crate::{Atgp, Filter};

/// More draws than this per example would exhaust memory before they helped.
const MAX_DRAWS: usize = 1024;

/// What a [`Term`] measures.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "family", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Component {
    /// A loss of `pto-losses`.
    #[non_exhaustive]
    Baseline {
        /// Its [`Kind`]'s name.
        kind: String,
        /// Its own parameter, where not the default.
        parameter: Option<f64>,
    },
    /// ATGP over [`Filters`].
    #[non_exhaustive]
    Filters {
        /// The bank.
        filters: Vec<Filter>,
        /// The reception field, in items.
        field: usize,
    },
    /// ATGP over a [`Dense`] matrix, each row scaled to length 1 as the filters are.
    #[non_exhaustive]
    Dense {
        /// The rows.
        matrix: Vec<Vec<f64>>,
    },
    /// ATGP over [`Pairs`].
    #[non_exhaustive]
    Pairs {
        /// Rows per item.
        partners: usize,
    },
    /// ATGP over [`Decisions`].
    #[non_exhaustive]
    Decisions {
        /// Perturbations per example.
        draws: usize,
        /// Their standard deviation.
        sigma: f64,
        /// The share of the draws that call the solver. The rest reuse its earlier answers.
        solve_share: f64,
    },
}

impl Component {
    /// [`Self::Baseline`]
    pub fn baseline(kind: &str, parameter: Option<f64>) -> Self {
        Self::Baseline { kind: kind.into(), parameter }
    }

    /// [`Self::Filters`]
    pub fn filters(filters: Vec<Filter>, field: usize) -> Self {
        Self::Filters { filters, field }
    }

    /// [`Self::Dense`]
    pub fn dense(matrix: Vec<Vec<f64>>) -> Self {
        Self::Dense { matrix }
    }

    /// [`Self::Pairs`]
    pub fn pairs(partners: usize) -> Self {
        Self::Pairs { partners }
    }

    /// [`Self::Decisions`]
    pub fn decisions(draws: usize, sigma: f64, solve_share: f64) -> Self {
        Self::Decisions { draws, sigma, solve_share }
    }
}

pub(super) fn build(term: &Term, setup: &Setup) -> Result<Box<dyn Loss>> {
    match &term.component {
        Component::Baseline { kind, parameter } => Kind::named(kind)?.build(*parameter, setup),
        Component::Filters { filters, field } => {
            require(*field > 0, "the reception field", *field as f64, "of 1 or more")?;
            require(!filters.is_empty(), "the number of filters", 0.0, "of 1 or more")?;
            for filter in filters {
                require(filter.order >= 0.0, "a filter's order", filter.order, "of 0 or more")?;
                require(filter.width >= 0.0, "a filter's width", filter.width, "of 0 or more")?;
            }
            atgp(term, Filters::new(filters.clone(), *field).centred_on(setup.mean_cost))
        }
        Component::Dense { matrix } => {
            let rows = matrix.iter().cloned().map(unit).collect();
            atgp(term, Dense::new(rows).centred_on(setup.mean_cost))
        }
        Component::Pairs { partners } => {
            require(*partners > 0, "the number of partners", 0.0, "of 1 or more")?;
            atgp(term, Pairs::new(*partners, setup.seed))
        }
        &Component::Decisions { draws, sigma, solve_share } => {
            let range = format!("from 1 to {MAX_DRAWS}");
            require((1..=MAX_DRAWS).contains(&draws), "the number of draws", draws as f64, &range)?;
            require(sigma > 0.0, "sigma", sigma, "above 0")?;
            require(solve_share > 0.0, "the share of draws solved", solve_share, "above 0")?;
            let rows = Decisions::new(draws, sigma, setup.seed).with_solve_share(solve_share);
            atgp(term, rows)
        }
    }
}

fn atgp(term: &Term, rows: impl Rows + 'static) -> Result<Box<dyn Loss>> {
    require(term.gamma > 0.0, "gamma", term.gamma, "above 0")?;
    require((0.0..=1.0).contains(&term.gap), "the gap weighting", term.gap, "from 0 to 1")?;
    let loss = Atgp::new(rows, term.gamma).with_gap_weighting(term.gap);
    Ok(Box::new(if term.mean { loss.averaged() } else { loss }))
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Baseline { kind, parameter } => {
                let Some(declared) = Kind::named(kind).ok().and_then(Kind::parameter) else {
                    return f.write_str(kind);
                };
                write!(f, "{kind}, {} = {}", declared.name, parameter.unwrap_or(declared.default))
            }
            Self::Filters { filters, field } => {
                write!(f, "filters over {field} neighbouring items, (order, width) =")?;
                filters
                    .iter()
                    .try_for_each(|one| write!(f, " ({:.2}, {:.2})", one.order, one.width))
            }
            Self::Dense { matrix } => write!(f, "a dense matrix of {} comparisons", matrix.len()),
            Self::Pairs { .. } => write!(f, "which of two items is better"),
            Self::Decisions { sigma, .. } => {
                write!(f, "the best decision against near misses (noise {sigma:.2})")
            }
        }
    }
}
