//! Solving the instances that are due, each from the state that the user reports or an earlier plan leaves.

use std::collections::HashMap;
use std::sync::Arc;

use datasets::{Instance, ProblemSpec};
use pto_solvers::{Decision, Details, Problem, Result, State};

use super::Expectation;

/// An instance, what is expected of it, and its decisions. Those cover the items that are not over.
pub(crate) struct Planned<'a> {
    pub(crate) instance: &'a Instance,
    pub(crate) expectation: Expectation,
    /// One for each of its problems.
    pub(crate) decisions: Vec<Decision>,
    pub(crate) unproven: usize,
    /// The variables that are no items, and are not 0.
    pub(crate) others: Vec<(String, f64)>,
    pub(crate) settings: Details,
    /// The state that it starts from.
    pub(crate) holdings: Details,
    /// What becomes of the items, and the objective, if the targets are as expected.
    pub(crate) outcome: Details,
    pub(crate) objective: Option<f64>,
}

impl<'a> Planned<'a> {
    pub(crate) fn new(instance: &'a Instance, expectation: Expectation) -> Self {
        let (decisions, others, settings, outcome) = Default::default();
        Self {
            instance,
            expectation,
            decisions,
            unproven: 0,
            others,
            settings,
            holdings: Vec::new(),
            outcome,
            objective: None,
        }
    }

    /// Adds the `decision` of its next problem. `state` becomes what that is expected to leave.
    pub(crate) fn push(&mut self, decision: Decision, state: &mut State) {
        let problem = &self.instance.problems()[self.decisions.len()];
        let Expectation { predicted, expected, .. } = &self.expectation;
        self.holdings = problem.holdings(state);
        (self.settings, self.outcome) = (
            problem.settings(&decision),
            problem.outcome(&decision, expected.as_ref().unwrap_or(predicted), state),
        );
        if let Some(expected) = expected {
            self.objective =
                Some(self.objective.unwrap_or(0.0) + problem.realize(&decision, expected, state));
        }
        self.decisions.push(decision);
    }

    pub(crate) fn items(&self) -> &'a [Arc<str>] {
        &self.instance.items()[self.instance.elapsed()..]
    }

    pub(crate) fn rows(&self) -> &'a [usize] {
        &self.instance.rows()[self.instance.elapsed()..]
    }

    /// Each item's decision in the user's terms, added up over any trips.
    pub(crate) fn amounts(&self, spec: &ProblemSpec) -> Vec<f64> {
        let mut amounts = vec![0.0; self.items().len()];
        for (decision, problem) in self.decisions.iter().zip(self.instance.problems()) {
            for &(item, entry) in decision.entries() {
                amounts[item] += spec.in_users_terms(problem.amount(item, entry));
            }
        }
        amounts
    }

    /// The column of this `name` among its settings and its outcome.
    pub(crate) fn column(&self, name: &str) -> Option<&[f64]> {
        self.settings
            .iter()
            .chain(&self.outcome)
            .find(|column| column.0 == name)
            .map(|column| &column.1[..])
    }
}

#[derive(Default)]
pub(crate) struct Planner<'a> {
    /// What each series' last plan is expected to leave.
    expected: HashMap<Option<&'a str>, State>,
}

impl<'a> Planner<'a> {
    /// Plans `instance`, the next in its series.
    pub(crate) fn plan(
        &mut self,
        instance: &'a Instance,
        expectation: Expectation,
    ) -> Result<Planned<'a>> {
        let mut planned = Planned::new(instance, expectation);
        for problem in instance.problems() {
            let mut state = problem.opening(self.expected.get(&instance.series()).cloned())?;
            let start = state.first().copied();
            let decision = decide(&**problem, &state, &mut planned)?;
            planned.push(decision, &mut state);
            // A battery that carries its level lists it as any other does.
            if let Some((start, levels)) =
                start.zip(planned.column("level")).filter(|_| !problem.is_linear())
            {
                let names = planned.items().iter().map(|item| format!("level_{item}"));
                planned.others = [("start".into(), start)]
                    .into_iter()
                    .chain(names.zip(levels.iter().copied()))
                    .collect();
            }
            self.expected.insert(instance.series(), state);
        }
        planned.others.retain(|other| other.1 != 0.0);
        Ok(planned)
    }
}

fn decide(problem: &dyn Problem, state: &State, planned: &mut Planned) -> Result<Decision> {
    let (predicted, mut decision) = (&planned.expectation.predicted, Decision::new());
    let proven = if problem.is_linear() {
        let solution = problem.solve(predicted)?;
        planned.others.extend(solution.others);
        decision = solution.decision;
        solution.proven
    } else {
        problem.decide(predicted, state, &mut decision)?
    };
    planned.unproven += usize::from(!proven);
    Ok(decision)
}
