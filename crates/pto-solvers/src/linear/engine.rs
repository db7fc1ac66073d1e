//! Which solver gets a program, and how much work that is.

use std::time::Duration;

use super::answer::{Answer, Stop};
use super::built_in;
use super::choices::Choices;
use super::options::{LinearOptions, LinearSolver};
use super::program::Program;
use crate::probe::mean_work;
use crate::{Error, Result};

/// The direct search's two turns, in passes over the coefficients, and microlp's between them.
const SHORT_SEARCH: usize = 5_000;
const FEW_NODES: u64 = 200;
const LONG_SEARCH: usize = 500_000;
/// A probe is cut short after about this many nanoseconds, and then counts several times over.
const PROBE_WORK: f64 = 5e8;
const UNFINISHED: f64 = 8.0;

#[derive(Debug)]
pub(super) struct Engine {
    solver: LinearSolver,
    time_limit: Option<Duration>,
    choices: Option<Choices>,
    has_integers: bool,
}

impl Engine {
    pub(super) fn new(program: &Program, options: &LinearOptions) -> Self {
        let (solver, time_limit) = (options.solver, options.time_limit);
        let built_in = solver == LinearSolver::BuiltIn;
        let choices = built_in.then(|| Choices::recognise(program)).flatten();
        Self { solver, time_limit, choices, has_integers: program.has_integers() }
    }

    /// Whether a vertex to start at is of use.
    pub(super) fn starts_warm(&self) -> bool {
        self.solver == LinearSolver::Highs && !self.has_integers
    }

    /// Solves the `program` that it was made for, within so many `nodes` of branch and bound.
    pub(super) fn optimum(
        &self,
        program: &Program,
        costs: &[f64],
        nodes: Option<u64>,
        start: Option<&[f64]>,
    ) -> Result<Answer> {
        if let Some(choices) = &self.choices {
            // Either method can take ages where the other takes a moment, so they take turns.
            if let Some(answer) = choices.solve(costs, SHORT_SEARCH, self.time_limit) {
                return Ok(answer);
            }
            let brief = self.call(program, costs, Some(FEW_NODES), None);
            if matches!(brief, Ok(Answer { proven: true, .. }) | Err(Error::Infeasible(_))) {
                return brief;
            }
            if let Some(answer) = choices.solve(costs, LONG_SEARCH, self.time_limit) {
                return Ok(answer);
            }
        }
        self.call(program, costs, nodes, start)
    }

    /// Solves any program.
    pub(super) fn solve(&self, program: &Program, costs: &[f64]) -> Result<Answer> {
        self.call(program, costs, None, None)
    }

    #[cfg_attr(not(feature = "highs"), expect(unused_variables))]
    fn call(
        &self,
        program: &Program,
        costs: &[f64],
        nodes: Option<u64>,
        start: Option<&[f64]>,
    ) -> Result<Answer> {
        if program.variables.is_empty() {
            return Ok(Answer { point: Vec::new(), proven: true, work: 1000.0 });
        }
        let stop = Stop { time: self.time_limit, nodes };
        #[cfg(feature = "highs")]
        if self.solver == LinearSolver::Highs {
            return super::highs::solve(program, costs, stop, start);
        }
        built_in::solve(program, costs, stop)
    }

    /// Roughly the nanoseconds of one solve. Size says little about how long branching takes, so
    /// it counts the work done under the numbered `probe_costs`.
    pub(super) fn effort(
        &self,
        program: &Program,
        start: Option<&[f64]>,
        probe_costs: impl Fn(u64) -> Option<Vec<f64>>,
    ) -> f64 {
        let relaxation = built_in::relaxation_work(program);
        if self.solver == LinearSolver::BuiltIn && !self.has_integers {
            return relaxation;
        }
        let nodes = match self.solver {
            LinearSolver::BuiltIn => (PROBE_WORK / built_in::node_work(program)) as u64 + 1,
            LinearSolver::Highs => FEW_NODES,
        };
        let work = mean_work(|number| {
            let Some(costs) = probe_costs(number) else { return relaxation };
            match self.optimum(program, &costs, Some(nodes), start) {
                Ok(Answer { proven: true, work, .. }) => work,
                Ok(Answer { work, .. }) => UNFINISHED * work.max(PROBE_WORK),
                Err(Error::TimedOut(_)) => UNFINISHED * PROBE_WORK,
                Err(_) => relaxation,
            }
        });
        self.time_limit.map_or(work, |limit| work.min(limit.as_nanos() as f64))
    }
}
