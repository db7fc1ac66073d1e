//! The regret of a regularised linear relaxation, and its gradient.
//!
//! The relaxed decision minimises `ĉ · x + Σ R(x_i)` subject to `A x = b` and `0 ≤ x ≤ 1`. At prices
//! `y` on the constraints, each `x_i` depends only on its reduced cost `(ĉ + Aᵀy)_i`, so solving means
//! finding `y`. With `S` the diagonal of slopes `−dx_i/dr_i`, the optimality conditions then give
//! the gradient of `c · x` as `−S (c − Aᵀu)`, where `A S Aᵀ u = A S c`.

mod envelope;
mod flow;
mod free_arcs;
mod interior;
mod laplacian;
mod polytope;
mod root;
mod row;

use pto_solvers::{Problem, Relaxation};

use self::flow::Flow;
use self::polytope::General;
use self::row::Row;
use crate::{Error, Example, Loss, Result};

/// The dense system of this many nodes or constraints takes 128 MB.
const MAX_NODES: usize = 4000;

/// The best value of one variable at some price.
pub(crate) struct Response {
    pub(crate) amount: f64,
    /// How fast the amount falls as the price rises.
    pub(crate) slope: f64,
}

/// A strictly convex term `R` for each variable.
pub(crate) trait Regulariser: Copy + Send {
    /// The name of its loss.
    const NAME: &str;

    /// The `x` in `[0, 1]` that minimises `reduced × x + R(x)`.
    fn respond(self, reduced: f64) -> Response;

    /// The capacity left unused at this price.
    fn slack(self, price: f64) -> Response;

    /// The mean slope on the way from `amount`, the response to `reduced`, towards `aim`.
    fn secant(self, reduced: f64, amount: f64, aim: f64) -> f64;

    /// `(γ, μ)`, where `R(x) = γ x² − μ ln x − μ ln(1 − x)`.
    fn weights(self) -> (f64, f64);
}

/// The loss `c · z − c · z*` of the relaxed decision `z`. It is negative where a fractional decision
/// beats `z*`.
pub(crate) struct Relaxed<R> {
    regulariser: R,
    row: Row,
    flow: Flow,
    general: General,
}

impl<R: Regulariser> Relaxed<R> {
    pub(crate) fn new(regulariser: R) -> Self {
        Self {
            regulariser,
            row: Row::default(),
            flow: Flow::default(),
            general: General::default(),
        }
    }

    pub(crate) fn check(problem: &dyn Problem) -> Result<()> {
        let size = problem.size();
        let fits = match problem.relaxation() {
            Some(Relaxation::Cardinality { k }) => k <= size,
            Some(Relaxation::Budget { weights, quantities, .. }) => {
                weights.len() == size && quantities.len() == size
            }
            Some(Relaxation::Flow { nodes, .. }) if nodes > MAX_NODES => {
                return Err(Self::refusal(&format!(
                    "solves a dense system with a row per node, and {nodes} nodes are more than \
                     its limit of {MAX_NODES}"
                )));
            }
            Some(Relaxation::Flow { nodes, arcs, .. }) => {
                arcs.len() == size
                    && arcs.iter().fold(true, |fits, &(from, to)| fits & (from.max(to) < nodes))
            }
            Some(Relaxation::Linear { polytope, .. }) if polytope.rows.len() > MAX_NODES => {
                return Err(Self::refusal(&format!(
                    "solves a dense system with a row per constraint, and {} constraints are more \
                     than its limit of {MAX_NODES}",
                    polytope.rows.len()
                )));
            }
            Some(Relaxation::Linear { .. }) => true,
            _ => return Err(Self::unrelaxed()),
        };
        if !fits {
            return Err(Error::Invalid(format!(
                "the relaxation does not fit the problem's {size} items or its nodes; \
                 correct `Problem::relaxation`"
            )));
        }
        Ok(())
    }

    fn unrelaxed() -> Error {
        Self::refusal("differentiates a linear relaxation, and this problem has none")
    }

    fn refusal(cause: &str) -> Error {
        Error::NotApplicable(format!(
            "`{}` {cause}; use a loss that only calls the solver, such as `spo-plus`",
            R::NAME
        ))
    }
}

/// Where one task's result goes.
struct Objective<'a> {
    costs: &'a [f64],
    predicted: &'a [f64],
    /// The task's weight in `gradient`.
    share: f64,
    gradient: &'a mut [f64],
}

impl<R: Regulariser> Loss for Relaxed<R> {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let Self { regulariser, row, flow, general } = self;
        let (costs, tasks) = (example.truth.costs(), example.truth.tasks());
        let share = 1.0 / tasks.len() as f64;
        let objective = &mut Objective { costs, predicted, share, gradient };
        let mut sum = 0.0;
        for task in tasks {
            Self::check(task.problem())?;
            sum += match task.problem().relaxation() {
                Some(Relaxation::Cardinality { k }) if k == 0 || k == costs.len() => 0.0,
                Some(Relaxation::Cardinality { k }) => {
                    row.cardinality(*regulariser, k, objective) - task.cost()
                }
                Some(Relaxation::Budget { weights, capacity, quantities }) => {
                    row.budget(*regulariser, weights, capacity, quantities, objective) - task.cost()
                }
                Some(Relaxation::Flow { nodes, arcs, .. }) => {
                    flow.regret(*regulariser, nodes, arcs, task, example.id, objective)
                }
                Some(Relaxation::Linear { polytope, unit }) => {
                    general.cost(regulariser.weights(), polytope, unit, objective) - task.cost()
                }
                _ => return Err(Self::unrelaxed()),
            };
        }
        Ok(share * sum)
    }
}
