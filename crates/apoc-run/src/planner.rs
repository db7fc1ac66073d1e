//! Solving the instances that are due, each from the state that the user reports or an earlier plan leaves.

use std::collections::HashMap;

use datasets::Instance;
use pto_solvers::{Prediction, Result, Solution, State};
use pto_train::Model;

/// An instance, its predictions, and the solution of each of its problems under them.
pub(crate) struct Planned<'a> {
    pub(crate) instance: &'a Instance,
    pub(crate) predicted: Vec<f64>,
    pub(crate) solutions: Vec<Solution>,
}

pub(crate) struct Planner<'a> {
    model: &'a Model,
    /// What each series' last plan is expected to leave.
    expected: HashMap<Option<&'a str>, State>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        Self { model, expected: HashMap::new() }
    }

    /// Plans `instance`, the next in its series.
    pub(crate) fn plan(
        &mut self,
        instance: &'a Instance,
        predicted: Vec<f64>,
    ) -> Result<Planned<'a>> {
        let mut solutions = Vec::new();
        for problem in instance.problems() {
            if problem.is_linear() {
                solutions.push(problem.solve(&predicted)?);
                continue;
            }
            let mut state = problem.opening(self.expected.get(&instance.series()).cloned())?;
            let means = Prediction::new(&**problem, &self.model.unhedged(&predicted))?.means();
            let start = state.clone();
            let mut solution = Solution::planned(&**problem, &predicted, &means, &mut state)?;
            // A battery lists its levels as one without `carry` does.
            let outcome = problem.outcome(&solution.decision, &means, &start);
            if let Some((_, levels)) = outcome.into_iter().find(|column| column.0 == "level") {
                let names = instance.items().iter().map(|item| format!("level_{item}"));
                solution.others =
                    [("start".into(), start[0])].into_iter().chain(names.zip(levels)).collect();
            }
            solutions.push(solution);
            self.expected.insert(instance.series(), state);
        }
        Ok(Planned { instance, predicted, solutions })
    }
}
