//! Depth-first branch and bound on a growing core of the items.

use std::time::Instant;

use super::dominance::{Classes, Dominance};
use super::rows::Rows;
use super::simplex::{Simplex, Status};
use super::states::States;
use super::tableau::{SUM, Tableau};
use crate::linear::tidy;

/// A branch must promise to gain this share of the size of the best objective's terms.
const GAIN: f64 = 1e-10;
/// The first core has this many nonbasic columns.
const FIRST_CORE: usize = 16;
/// After about this many nanoseconds of branching, dynamic programming gets a turn.
const BRANCHING_WORK: f64 = 5e5;
/// The tableaus along one branch may have this many entries together.
const MOST_CELLS: usize = 1 << 24;

/// One solve.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) rows: &'a Rows,
    /// The most of each item, at these costs.
    pub(super) most: &'a [f64],
    pub(super) dominance: &'a Dominance,
    /// None is above 1 in size.
    pub(super) costs: &'a [f64],
    pub(super) goal: Goal,
    pub(super) most_work: f64,
    pub(super) deadline: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Optimum,
    /// The optimum if amounts need not be whole.
    Relaxation,
    AnyDecision,
}

/// Why a search ended before it was through.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Halt {
    /// It is out of work or time, or has what was asked for.
    Stopped,
    /// Rounding or memory kept it from going on.
    Failed,
}

/// A search, and memory for the next.
#[derive(Default)]
pub(super) struct Search {
    /// The best feasible amounts so far.
    best: Vec<f64>,
    /// A better decision is below this. It is infinite until there is a first.
    cutoff: f64,
    /// What the objective may be off by.
    noise: f64,
    simplex: Simplex,
    states: States,
    /// The work at which dynamic programming takes over; infinite once it has declined.
    handover: f64,
    root: Tableau,
    /// The current node, after what is left of each of its ancestors.
    branch: Vec<Tableau>,
    /// Whether each lazy row has been added.
    added: Vec<bool>,
    classes: Classes,
    amounts: Vec<f64>,
    numbers: Vec<f64>,
    columns: Vec<usize>,
}

impl Search {
    /// The best amounts that the last run found.
    pub(super) fn best(&self) -> Option<&[f64]> {
        self.cutoff.is_finite().then_some(&self.best)
    }

    pub(super) fn work(&self) -> f64 {
        self.simplex.work
    }

    /// Unless it halts, [`Self::best`] is optimal, or there is no feasible decision.
    pub(super) fn run(&mut self, request: Request) -> Result<(), Halt> {
        let Request { rows, costs, .. } = request;
        self.root.start(rows, request.most, costs);
        self.simplex.work = 200.0 + 15.0 * costs.len() as f64 + 0.5 * self.root.cells.len() as f64;
        (self.cutoff, self.noise) = (f64::INFINITY, 1e-14 * self.root.objective.abs());
        self.amounts.resize(costs.len(), 0.0);
        self.added.clear();
        self.added.resize(rows.lazy.len(), false);
        self.classes.copy_from(&request.dominance.classes);
        self.handover = self.work() + BRANCHING_WORK;
        let mut core = FIRST_CORE;
        loop {
            match self.simplex.optimise(&mut self.root, self.cutoff, rows.tolerance) {
                Status::Optimal => self.root.write(&mut self.amounts),
                Status::CutOff => return Ok(()),
                Status::Stalled => return Err(Halt::Failed),
            }
            if self.add_broken_rows(rows)? {
                continue;
            }
            let relaxed = !rows.whole || request.goal == Goal::Relaxation;
            if relaxed || fractional(&self.root, rows.tolerance).is_none() {
                return self.accept(request, relaxed);
            }
            // Whatever moves a column outside the core costs at least `reach` more than the root.
            loop {
                let reach = self.reach(core);
                if !self.explore(request, reach)? {
                    break;
                }
                if self.cutoff <= self.root.objective + reach {
                    return Ok(());
                }
                core *= 2;
            }
        }
    }

    /// The least cost of moving a column other than the `core` cheapest.
    fn reach(&mut self, core: usize) -> f64 {
        let columns = self.root.nonbasic.iter().zip(&self.root.reduced_costs);
        let open = columns.zip(&self.root.directions).filter(|&(_, &direction)| direction != 0.0);
        self.numbers.clear();
        self.numbers.extend(open.map(|((variable, cost), _)| cost.abs() * variable.step));
        self.simplex.work += 6.0 * self.numbers.len() as f64;
        if 2 * core >= self.numbers.len() {
            return f64::INFINITY;
        }
        *self.numbers.select_nth_unstable_by_key(core, |cost| cost.to_bits()).1
    }

    /// Searches the decisions within `reach` of the root. False if it had to add rows to the root.
    fn explore(&mut self, request: Request, reach: f64) -> Result<bool, Halt> {
        let (tolerance, ceiling) = (request.rows.tolerance, self.root.objective + reach);
        self.branch.resize_with(self.branch.len().max(1), Tableau::default);
        let gap = reach.min(self.cutoff - self.root.objective);
        self.branch[0].restrict(&self.root, gap, &mut self.amounts, &mut self.columns);
        let mut open = 1;
        for node in 0_u64.. {
            if open == 0 {
                break;
            }
            let late = || request.deadline.is_some_and(|deadline| Instant::now() > deadline);
            if self.work() > request.most_work || (node % 64 == 0 && late()) {
                return Err(Halt::Stopped);
            }
            if self.work() > self.handover {
                return self.merge(request, reach);
            }
            self.branch.resize_with(self.branch.len().max(open + 1), Tableau::default);
            let cutoff = self.cutoff.min(ceiling);
            let [.., parent, child] = &mut self.branch[..=open] else { return Err(Halt::Failed) };
            match self.simplex.optimise(parent, cutoff, tolerance) {
                Status::Optimal => {}
                Status::CutOff => {
                    open -= 1;
                    continue;
                }
                Status::Stalled => return Err(Halt::Failed),
            }
            let Some(row) = fractional(parent, tolerance) else {
                parent.write(&mut self.amounts);
                if self.add_broken_rows(request.rows)? {
                    return Ok(false);
                }
                self.accept(request, false)?;
                open -= 1;
                continue;
            };
            if open * parent.cells.len() > MOST_CELLS {
                return Err(Halt::Failed);
            }
            // The child takes the nearer side, and the parent becomes the other.
            child.restrict(parent, cutoff - parent.objective, &mut self.amounts, &mut self.columns);
            let up = parent.values[row] - parent.values[row].floor() > 0.5;
            divide(child, row, up, request, &self.classes);
            divide(parent, row, !up, request, &self.classes);
            self.simplex.work += (80 + 8 * parent.nonbasic.len() + child.cells.len()) as f64;
            open += 1;
        }
        Ok(true)
    }

    /// [`Self::explore`] by dynamic programming.
    fn merge(&mut self, request: Request, reach: f64) -> Result<bool, Halt> {
        let Request { rows, costs, .. } = request;
        let added =
            rows.lazy.iter().zip(&self.added).filter_map(|(row, added)| added.then_some(row));
        let (active, gap) =
            (rows.eager.iter().chain(added), reach.min(self.cutoff - self.root.objective));
        let found = self.states.solve((rows, active), costs, (&self.root, gap), &mut self.amounts);
        self.simplex.work += self.states.work;
        let Some(found) = found else {
            self.handover = f64::INFINITY;
            return self.explore(request, reach);
        };
        let objective: f64 =
            costs.iter().zip(&self.amounts).map(|(cost, amount)| cost * amount).sum();
        if found && objective < self.cutoff {
            if rows.lazy.iter().all(|row| row.holds(&self.amounts, rows.tolerance)) {
                self.accept(request, false)?;
            } else if objective < self.root.objective + reach {
                return Ok(!self.add_broken_rows(rows)?);
            }
        }
        Ok(true)
    }

    /// Adds to the root the lazy rows that the amounts break, and says whether there were any.
    fn add_broken_rows(&mut self, rows: &Rows) -> Result<bool, Halt> {
        let before = self.root.basic.len();
        for (row, added) in rows.lazy.iter().zip(&mut self.added) {
            if !*added && !row.holds(&self.amounts, rows.tolerance) {
                if !rows.has_room_for(self.root.basic.len() + 1) {
                    return Err(Halt::Failed);
                }
                *added = true;
                self.root.add_row(row, &mut self.numbers);
                self.classes.refine(row);
            }
            self.simplex.work += row.terms.len() as f64;
        }
        Ok(self.root.basic.len() > before)
    }

    /// Cleans the amounts of rounding, checks them, and keeps them as the best.
    fn accept(&mut self, request: Request, relaxed: bool) -> Result<(), Halt> {
        let Request { rows, costs, .. } = request;
        let (mut objective, mut size) = (0.0, 0.0);
        for ((amount, &most), cost) in self.amounts.iter_mut().zip(request.most).zip(costs) {
            if *amount == 0.0 {
                continue;
            }
            let clean = if relaxed { tidy(*amount) } else { amount.round() };
            *amount = if clean < 1e-3 * rows.tolerance { 0.0 } else { clean.min(most) };
            (objective, size) = (objective + cost * *amount, size + (cost * *amount).abs());
        }
        let holds = rows.eager.iter().all(|row| row.holds(&self.amounts, rows.tolerance));
        if !holds || !objective.is_finite() {
            return Err(Halt::Failed);
        }
        self.simplex.work += 6.0 * costs.len() as f64;
        let cutoff = objective - GAIN * size - self.noise;
        if cutoff < self.cutoff {
            self.cutoff = cutoff;
            self.best.clone_from(&self.amounts);
        }
        if request.goal == Goal::AnyDecision { Err(Halt::Stopped) } else { Ok(()) }
    }
}

/// The row of the item whose amount is furthest from whole.
fn fractional(tableau: &Tableau, tolerance: f64) -> Option<usize> {
    let (mut found, mut furthest) = (None, tolerance);
    for (row, (variable, value)) in tableau.basic.iter().zip(&tableau.values).enumerate() {
        // Amounts are not negative, and a cast is quicker than `round`.
        let distance = (value - (value + 0.5) as i64 as f64).abs();
        if variable.item != SUM && distance > furthest && *value < 1e15 {
            (found, furthest) = (Some(row), distance);
        }
    }
    found
}

/// Keeps the amounts of the item in `row` that are above its value, or else those below.
fn divide(tableau: &mut Tableau, row: usize, up: bool, request: Request, classes: &Classes) {
    let (variable, below) = (&mut tableau.basic[row], tableau.values[row].floor());
    let (item, Request { most, dominance, costs, .. }) = (variable.item, request);
    let possible = if up {
        variable.lower = below + 1.0;
        tableau.fix(|other| dominance.holds(classes, costs, other, item).then(|| most[other]))
    } else {
        variable.upper = below;
        tableau.fix(|other| dominance.holds(classes, costs, item, other).then_some(0.0))
    };
    if !possible {
        tableau.objective = f64::INFINITY;
    }
}
