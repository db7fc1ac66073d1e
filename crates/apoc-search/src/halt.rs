//! Ends a training between two solves, since one step may ask a slow solver a hundred times.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use pto_solvers::{Decision, Error, Problem, Quantity, Relaxation, Result, Sense, State, Truth};

/// The reasons to give up on work: a stop flag and a deadline.
#[derive(Debug, Clone, Default)]
pub(crate) struct Halt {
    pub(crate) stop: Arc<AtomicBool>,
    pub(crate) deadline: Option<Instant>,
}

impl Halt {
    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    pub(crate) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    pub(crate) fn is_due(&self) -> bool {
        self.is_stopped() || self.is_late()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_due() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// `truth`, whose solvers answer [`Error::Interrupted`] once the halt is due.
    pub(crate) fn guard(&self, truth: &Truth) -> Truth {
        truth.with_solvers(|problem| Arc::new(Guarded { problem, halt: self.clone() }))
    }
}

#[derive(Debug)]
struct Guarded {
    problem: Arc<dyn Problem>,
    halt: Halt,
}

impl Problem for Guarded {
    fn size(&self) -> usize {
        self.problem.size()
    }

    fn sense(&self) -> Sense {
        self.problem.sense()
    }

    fn targets(&self) -> usize {
        self.problem.targets()
    }

    fn cost_ahead(&self, foreseen: &[f64], state: &State) -> f64 {
        self.problem.cost_ahead(foreseen, state)
    }

    fn quantities(&self) -> &[Quantity] {
        self.problem.quantities()
    }

    fn start(&self) -> State {
        self.problem.start()
    }

    fn decide(&self, predicted: &[f64], state: &State, decision: &mut Decision) -> Result<bool> {
        self.halt.check()?;
        self.problem.decide(predicted, state, decision)
    }

    fn realize(&self, decision: &Decision, actual: &[f64], state: &mut State) -> f64 {
        self.problem.realize(decision, actual, state)
    }

    fn is_linear(&self) -> bool {
        self.problem.is_linear()
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        self.halt.check()?;
        self.problem.minimize(costs, decision)
    }

    /// Finding out may take solves, and "no" is always safe.
    fn ignores_offset(&self) -> bool {
        !self.halt.is_due() && self.problem.ignores_offset()
    }

    fn ignores_scale(&self) -> bool {
        self.problem.ignores_scale()
    }

    fn effort(&self) -> f64 {
        self.problem.effort()
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        self.problem.relaxation()
    }
}
