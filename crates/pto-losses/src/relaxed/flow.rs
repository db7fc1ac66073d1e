//! The flow relaxation, whose prices are node potentials found by Newton's method on the dual.

use pto_solvers::Task;

use super::free_arcs::FreeArcs;
use super::laplacian::{Laplacian, dot};
use super::root::root;
use super::{Objective, Regulariser, Response};
use crate::per_problem::PerProblem;

/// The largest imbalance left at a node, out of the one unit of flow.
const TOLERANCE: f64 = 1e-5;
/// A Newton step need only point the right way, since the next one corrects it.
const STEP_ACCURACY: f64 = 0.03;
/// Short paths take 5 to 15 steps, but QPTL can take hundreds on long ones, since its flow spreads
/// an arc at a time. Past this many, the flow is used as it is.
const MAX_STEPS: usize = 2000;
/// Warm starts are kept for this many arcs and nodes in all, about 64 MB.
const REMEMBERED: usize = 1 << 22;

/// The last solution of one task.
#[derive(Default)]
struct Start {
    free: Vec<usize>,
    potentials: Vec<f64>,
    /// The best guess at each free arc's flow.
    aims: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Flow {
    starts: PerProblem<Start>,
    free_arcs: FreeArcs,
    /// `z*` with its zeros.
    optimum: Vec<f64>,
    newton: Newton,
}

impl Flow {
    /// Returns the regret of the relaxed flow and adds its gradient.
    ///
    /// `z*` serves only as a known feasible flow: the relaxed one does not depend on it.
    pub(super) fn regret(
        &mut self,
        regulariser: impl Regulariser,
        nodes: usize,
        arcs: &[(usize, usize)],
        task: &Task,
        id: Option<usize>,
        objective: &mut Objective,
    ) -> f64 {
        let Self { starts, free_arcs, optimum, newton } = self;
        optimum.clear();
        optimum.resize(arcs.len(), 0.0);
        task.optimum().add_to(optimum, 1.0);
        let (start, warm) = starts.slot(id, task, REMEMBERED / (arcs.len() + nodes + 16));
        if !warm {
            refill(&mut start.free, free_arcs.find(nodes, arcs, optimum));
            // Arcs usually come grouped by node. Dealt apart, their sums need not wait for each other.
            start.free.sort_unstable_by_key(|&arc| (arc % 61, arc));
            refill(&mut start.potentials, std::iter::repeat_n(0.0, nodes));
            refill(&mut start.aims, std::iter::repeat_n(0.5, start.free.len()));
        }
        let free = || start.free.iter().copied();
        refill(&mut newton.ends, free().map(|arc| (arcs[arc].0 as u32, arcs[arc].1 as u32)));
        refill(&mut newton.feasible, free().map(|arc| optimum[arc]));
        let reduce = |(arc, &ends)| objective.predicted[arc] + across(&start.potentials, ends);
        refill(&mut newton.reduced, free().zip(&newton.ends).map(reduce));
        let balanced = newton.solve(regulariser, &mut start.potentials, &mut start.aims);

        let Newton { laplacian, ends, feasible, amounts, slopes, excess, step: adjoint, .. } =
            newton;
        let pulls = free().zip(&*slopes).map(|(arc, slope)| slope * objective.costs[arc]);
        outflows(ends, pulls, nodes, adjoint);
        laplacian.solve(ends, slopes, 0.0, TOLERANCE, adjoint);
        // Removing the last imbalance would change the cost by this much, to first order.
        let mut regret = if balanced { -dot(adjoint, excess) } else { 0.0 };
        for (place, arc) in free().enumerate() {
            let cost = objective.costs[arc];
            regret += cost * (amounts[place] - feasible[place]);
            objective.gradient[arc] -=
                objective.share * slopes[place] * (cost - across(adjoint, ends[place]));
        }
        regret
    }
}

/// The state of one solve. Vectors run over the free arcs, but `excess` and `step` over the nodes.
#[derive(Default)]
struct Newton {
    laplacian: Laplacian,
    ends: Vec<(u32, u32)>,
    feasible: Vec<f64>,
    reduced: Vec<f64>,
    amounts: Vec<f64>,
    slopes: Vec<f64>,
    /// What `step` adds to each reduced cost.
    changes: Vec<f64>,
    /// `A x − b`, the dual's gradient.
    excess: Vec<f64>,
    step: Vec<f64>,
}

impl Newton {
    /// Moves `potentials` until the flow balances, and returns whether it does.
    ///
    /// An arc's slope changes by orders of magnitude over a short range of reduced costs, so
    /// tangents give poor steps. As in a primal-dual method, each step uses secants towards the
    /// flow that the last one aimed at, and these become tangents as the two meet.
    fn solve(
        &mut self,
        regulariser: impl Regulariser,
        potentials: &mut [f64],
        aims: &mut [f64],
    ) -> bool {
        let Self { laplacian, ends, feasible, reduced, amounts, slopes, changes, excess, step } =
            self;
        amounts.resize(ends.len(), 0.0);
        slopes.resize(ends.len(), 0.0);
        respond(regulariser, reduced.iter().copied(), amounts, slopes);
        // Damping keeps every potential's step within this radius, even where no arc conducts.
        let mut radius = 1.0;
        for remaining in (0..=MAX_STEPS).rev() {
            let surplus = amounts.iter().zip(&*feasible).map(|(amount, known)| amount - known);
            outflows(ends, surplus, potentials.len(), excess);
            let imbalance = excess.iter().fold(0.0, |most: f64, entry| most.max(entry.abs()));
            if imbalance <= TOLERANCE || remaining == 0 {
                aims.copy_from_slice(amounts);
                return imbalance <= TOLERANCE;
            }

            for (((slope, &reduced), &amount), &aim) in
                slopes.iter_mut().zip(&*reduced).zip(&*amounts).zip(&*aims)
            {
                *slope = regulariser.secant(reduced, amount, aim);
            }
            step.clone_from(excess);
            laplacian.solve(ends, slopes, imbalance / radius, STEP_ACCURACY, step);
            refill(changes, ends.iter().map(|&ends| across(step, ends)));
            for (((aim, amount), slope), change) in
                aims.iter_mut().zip(&*amounts).zip(&*slopes).zip(&*changes)
            {
                *aim = amount - slope * change;
            }

            // Take any length at which the dual's rate of ascent has halved but not reversed.
            let initial = dot(excess, step);
            let ascent = |length: f64| {
                let moved =
                    reduced.iter().zip(&*changes).map(|(cost, change)| cost + length * change);
                respond(regulariser, moved, amounts, slopes);
                let (mut rate, mut fall) = (0.0, 0.0);
                for (((amount, known), slope), change) in
                    amounts.iter().zip(&*feasible).zip(&*slopes).zip(&*changes)
                {
                    rate += (amount - known) * change;
                    fall += slope * change * change;
                }
                (rate - 0.24 * initial, fall)
            };
            let length = root(ascent, 0.0, 1.0, 0.26 * initial);
            reduced.iter_mut().zip(&*changes).for_each(|(cost, change)| *cost += length * change);
            potentials
                .iter_mut()
                .zip(&*step)
                .for_each(|(potential, step)| *potential += length * step);
            radius *= (2.0 * length).clamp(0.25, 4.0);
        }
        false
    }
}

fn respond(
    regulariser: impl Regulariser,
    reduced: impl Iterator<Item = f64>,
    amounts: &mut [f64],
    slopes: &mut [f64],
) {
    for ((reduced, amount), slope) in reduced.zip(amounts).zip(slopes) {
        Response { amount: *amount, slope: *slope } = regulariser.respond(reduced);
    }
}

/// One entry of `Aᵀ y`.
fn across(potentials: &[f64], (from, to): (u32, u32)) -> f64 {
    potentials[from as usize] - potentials[to as usize]
}

/// `A x`: what leaves each node less what enters it.
fn outflows(
    ends: &[(u32, u32)],
    amounts: impl Iterator<Item = f64>,
    nodes: usize,
    net: &mut Vec<f64>,
) {
    refill(net, std::iter::repeat_n(0.0, nodes));
    for (&(from, to), amount) in ends.iter().zip(amounts) {
        net[from as usize] += amount;
        net[to as usize] -= amount;
    }
}

fn refill<T>(vector: &mut Vec<T>, entries: impl Iterator<Item = T>) {
    vector.clear();
    vector.extend(entries);
}
