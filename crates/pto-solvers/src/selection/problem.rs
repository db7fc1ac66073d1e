use std::cell::RefCell;
use std::sync::OnceLock;
use std::time::Instant;

use super::conflict::explain;
use super::constraints::Constraints;
use super::dominance::Dominance;
use super::rows::Rows;
use super::search::{Goal, Halt, Request, Search};
use crate::error::check_values;
use crate::probe::{mean_work, probe};
use crate::{Decision, Error, LinearProgram, LinearSolver, Problem, Relaxation, Result, Sense};

/// Without a time limit, the search stops after about this many nanoseconds of work.
const MOST_WORK: f64 = 2e9;
/// The same for a probe, and for each try at naming a conflict.
const BRIEF_WORK: f64 = 1e8;

/// Take the best amounts of items under any number of [limits](crate::Limit): a line-up, several
/// budgets, an assignment or a transport plan.
///
/// ```
/// use pto_solvers::{Limit, Problem, Selection, Sense};
///
/// // Two players for at most 9, of whom exactly one is a goalkeeper.
/// let salaries = [5.0, 3.0, 6.0, 4.0];
/// let line_up = Selection::builder(4, Sense::Max)
///     .limit(Limit::count("the team", 0..4).exactly(2.0))
///     .limit(Limit::count("the goalkeepers", [0, 1]).exactly(1.0))
///     .limit(Limit::sum("the budget", salaries.into_iter().enumerate()).at_most(9.0))
///     .build()?;
/// let best = line_up.solve(&[7.0, 5.0, 9.0, 6.0])?;
/// assert_eq!(best.decision.entries(), [(1, 1.0), (2, 1.0)]);
/// # Ok::<(), pto_solvers::Error>(())
/// ```
#[derive(Debug)]
pub struct Selection {
    constraints: Constraints,
    rows: Rows,
    dominance: Dominance,
    /// For when a search stops before it has any.
    feasible: Decision,
    // These follow from the constraints alone, so it does not matter which call fills them.
    program: OnceLock<Result<LinearProgram>>,
    effort: OnceLock<f64>,
    ignores_offset: OnceLock<bool>,
}

thread_local! {
    static SCRATCH: RefCell<(Search, Vec<f64>)> = RefCell::default();
}

impl Selection {
    pub(super) fn new(constraints: Constraints) -> Result<Self> {
        match Self::feasible(&constraints, MOST_WORK) {
            Err(Error::Infeasible(_)) => Err(explain(constraints, |fewer| {
                matches!(Self::feasible(fewer, BRIEF_WORK), Err(Error::Infeasible(_)))
            })),
            result => result,
        }
    }

    /// The selection, once it has found a decision that meets `constraints`.
    fn feasible(constraints: &Constraints, most_work: f64) -> Result<Self> {
        let infeasible = || Error::Infeasible(String::new());
        let rows = Rows::new(constraints).ok_or_else(infeasible)?;
        let (program, effort, ignores_offset) = Default::default();
        // Loose bounds would cost the general solvers their precision.
        let constraints = Constraints { most: rows.most.clone(), ..constraints.clone() };
        let (dominance, feasible) = (Dominance::new(&rows), Decision::new());
        let mut selection =
            Self { constraints, rows, dominance, feasible, program, effort, ignores_offset };
        // Equal costs would make every pivot degenerate.
        let (costs, mut decision) =
            (Vec::from_iter(probe(0).take(selection.size())), Decision::new());
        let searched = selection.search(&costs, Goal::AnyDecision, most_work, &mut decision);
        match (searched.end, selection.constraints.solver) {
            _ if searched.found => {}
            (Ok(()), _) if selection.constraints.whole => return Err(infeasible()),
            (Err(Halt::Stopped), LinearSolver::BuiltIn) => {
                return Err(selection
                    .constraints
                    .time_limit
                    .map_or_else(no_decision, Error::TimedOut));
            }
            _ => drop(selection.program()?.minimize(&vec![0.0; costs.len()], &mut decision)?),
        }
        selection.feasible = decision;
        Ok(selection)
    }

    fn program(&self) -> Result<&LinearProgram> {
        self.program.get_or_init(|| self.constraints.program()).as_ref().map_err(Error::clone)
    }

    fn is_searched(&self) -> bool {
        self.constraints.solver == LinearSolver::BuiltIn
            && self.rows.has_room_for(self.rows.eager.len())
    }

    /// Runs the search, and overwrites `decision` if it finds one. A time limit replaces
    /// [`MOST_WORK`].
    fn search(
        &self,
        costs: &[f64],
        goal: Goal,
        most_work: f64,
        decision: &mut Decision,
    ) -> Searched {
        if !self.rows.has_room_for(self.rows.eager.len()) {
            return Searched { end: Err(Halt::Failed), found: false, work: 0.0 };
        }
        let limit = self.constraints.time_limit.filter(|_| most_work == MOST_WORK);
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        let most_work = if limit.is_some() { f64::INFINITY } else { most_work };
        SCRATCH.with_borrow_mut(|(search, scaled)| {
            let quantities = &self.constraints.quantities;
            // Whatever their units, no product overflows.
            let (cost_unit, quantity_unit) = (largest(costs), largest(quantities));
            let scale = |(cost, quantity)| cost / cost_unit * (quantity / quantity_unit);
            scaled.clear();
            scaled.extend(costs.iter().zip(quantities).map(scale));
            let (rows, dominance) = (&self.rows, &self.dominance);
            let most = &rows.best_of_groups(scaled);
            let end = search.run(Request {
                rows,
                most,
                dominance,
                costs: scaled,
                goal,
                most_work,
                deadline,
            });
            if let Some(amounts) = search.best() {
                decision
                    .select(amounts.len(), |at| (amounts[at] != 0.0, amounts[at] * quantities[at]));
            }
            Searched { end, found: search.best().is_some(), work: search.work() }
        })
    }

    /// Values that rise with what an item uses, as real ones do. That is what makes a choice hard.
    fn probe_costs(&self, number: u64) -> Vec<f64> {
        let mut uses = vec![0.0; self.size()];
        let budgets = || self.rows.eager.iter().filter(|row| !row.is_count());
        for &(item, weight) in budgets().flat_map(|row| &row.terms) {
            uses[item] += weight.abs();
        }
        let unit = largest(&uses);
        let values = uses.iter().zip(probe(number)).zip(&self.constraints.quantities);
        let values =
            values.map(|((uses, noise), quantity)| (uses / unit + 0.15 * noise) / quantity);
        self.sense().costs(&values.map(|value| value.min(f64::MAX)).collect::<Vec<_>>())
    }

    /// The least (`sign` 1) or greatest (−1) sum of `z` over the relaxation.
    fn extreme_total(&self, sign: f64) -> Option<f64> {
        let mut decision = Decision::new();
        let searched =
            self.search(&vec![sign; self.size()], Goal::Relaxation, BRIEF_WORK, &mut decision);
        searched.is_proven().then(|| decision.entries().iter().map(|entry| entry.1).sum())
    }
}

struct Searched {
    end: std::result::Result<(), Halt>,
    found: bool,
    work: f64,
}

impl Searched {
    fn is_proven(&self) -> bool {
        self.found && self.end.is_ok()
    }
}

fn largest(numbers: &[f64]) -> f64 {
    f64::from_bits(numbers.iter().map(|number| number.abs().to_bits()).max().unwrap_or(0).max(1))
}

fn no_decision() -> Error {
    Error::Solver(
        "the search found no decision that meets the limits, and could not rule one out; give it \
         a time limit of more than two seconds, or use HiGHS as the solver"
            .into(),
    )
}

impl Problem for Selection {
    fn size(&self) -> usize {
        self.constraints.most.len()
    }

    fn sense(&self) -> Sense {
        self.constraints.sense
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        check_values(costs, self.size())?;
        decision.clone_from(&self.feasible);
        if self.is_searched() {
            let searched = self.search(costs, Goal::Optimum, MOST_WORK, decision);
            if searched.is_proven() || searched.end == Err(Halt::Stopped) {
                return Ok(searched.is_proven());
            }
        }
        // A solver that fails leaves the decision as it is, which is feasible.
        Ok(self.program().and_then(|program| program.minimize(costs, decision)).unwrap_or(false))
    }

    fn adopt(&self, amounts: &[f64], _: &crate::State) -> Result<Decision> {
        let quantities = &self.constraints.quantities;
        let entries = amounts.iter().zip(quantities).map(|(amount, quantity)| amount * quantity);
        Ok(Decision::of_amounts(&entries.collect::<Vec<_>>()))
    }

    fn amount(&self, item: usize, entry: f64) -> f64 {
        self.constraints
            .quantities
            .get(item)
            .map_or(entry, |quantity| crate::linear::tidy(entry / quantity))
    }

    fn ignores_offset(&self) -> bool {
        *self.ignores_offset.get_or_init(|| {
            match self.extreme_total(1.0).zip(self.extreme_total(-1.0)) {
                Some((least, most)) => most - least <= 1e-9 * most,
                None => self.program().is_ok_and(Problem::ignores_offset),
            }
        })
    }

    fn effort(&self) -> f64 {
        *self.effort.get_or_init(|| {
            let general = || self.program().map_or(MOST_WORK, Problem::effort);
            if !self.is_searched() {
                return general();
            }
            let most =
                self.constraints.time_limit.map_or(MOST_WORK, |limit| limit.as_nanos() as f64);
            mean_work(|number| {
                let costs = self.probe_costs(number);
                let searched = self.search(&costs, Goal::Optimum, BRIEF_WORK, &mut Decision::new());
                match searched.end {
                    Ok(()) => searched.work.min(most),
                    Err(Halt::Stopped) => most.min(MOST_WORK),
                    Err(Halt::Failed) => (searched.work + general()).min(most),
                }
            })
        })
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        self.program().ok()?.relaxation()
    }
}
