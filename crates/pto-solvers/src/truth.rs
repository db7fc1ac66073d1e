use std::borrow::Cow;
use std::sync::Arc;

use crate::error::check_values;
use crate::floor::floored;
use crate::rescaled::Rescaled;
use crate::{Decision, Error, Problem, Regret, Result, Sense};

/// A problem with its best decision under the true costs.
#[derive(Debug, Clone)]
pub struct Task {
    problem: Arc<dyn Problem>,
    identity: usize,
    optimum: Arc<Decision>,
    cost: f64,
    proven: bool,
}

impl Task {
    /// The constraints.
    pub fn problem(&self) -> &dyn Problem {
        &*self.problem
    }

    /// Equal for tasks that were posed with the same problem object, for as long as they live.
    ///
    /// It is an address, so it differs from run to run. [`Truth::in_units_of`] keeps it.
    pub fn identity(&self) -> usize {
        self.identity
    }

    /// The best decision `z*`.
    pub fn optimum(&self) -> &Decision {
        &self.optimum
    }

    /// `costs · z*`, plus its fixed cost.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// Whether the solver proved [`Self::optimum`] optimal.
    pub fn proven(&self) -> bool {
        self.proven
    }

    /// Adds to `regret` that of `decision` under the true `costs`. `proven` is what its solve gave.
    #[doc(hidden)]
    pub fn add_regret_of(
        &self,
        decision: &Decision,
        proven: bool,
        costs: &[f64],
        regret: &mut Regret,
    ) {
        regret.unproven += usize::from(!(proven && self.proven));
        // Rounding, or an unproven optimum, can put a decision just ahead of it.
        regret.push((decision.dot(costs) - self.cost).max(0.0), self.cost);
    }
}

/// What came true: one cost vector and the problems posed on it, each solved once.
///
/// A day of prices has one problem; a road network has one per trip. Clones share their data.
#[derive(Debug, Clone)]
pub struct Truth {
    sense: Sense,
    costs: Arc<[f64]>,
    tasks: Vec<Task>,
    non_negative: bool,
}

impl Truth {
    /// Solves `problems`, which must agree in size and sense, under the true `values`.
    pub fn new(
        values: &[f64],
        problems: impl IntoIterator<Item = Arc<dyn Problem>>,
    ) -> Result<Self> {
        let mut problems = problems.into_iter().peekable();
        let Some(sense) = problems.peek().map(|problem| problem.sense()) else {
            return Err(Error::Invalid("a cost vector needs at least one problem".into()));
        };
        let costs: Arc<[f64]> = sense.costs(values).into();
        let mut tasks = Vec::new();
        for problem in problems {
            if problem.sense() != sense {
                return Err(Error::Invalid(
                    "problems on one cost vector must all minimise or all maximise".into(),
                ));
            }
            check_values(&costs, problem.size())?;
            problem.check_true_costs(&costs)?;
            let mut optimum = Decision::new();
            let proven = problem.minimize(&costs, &mut optimum)?;
            tasks.push(Task {
                identity: Arc::as_ptr(&problem).addr(),
                problem,
                cost: optimum.dot(&costs),
                optimum: optimum.into(),
                proven,
            });
        }
        let non_negative = tasks.iter().all(|task| task.problem.is_non_negative());
        Ok(Self { sense, costs, tasks, non_negative })
    }

    /// [`Self::new`] for one problem.
    pub fn single(values: &[f64], problem: impl Problem + 'static) -> Result<Self> {
        Self::new(values, [Arc::new(problem) as Arc<dyn Problem>])
    }

    /// The problems' sense.
    pub fn sense(&self) -> Sense {
        self.sense
    }

    /// The true values as costs to minimise: negated when the problems maximise.
    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    /// The problems and their optima.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The same truth with costs, fixed ones included, counted in multiples of the positive `unit`.
    pub fn in_units_of(&self, unit: f64) -> Self {
        let costs: Arc<[f64]> = self.costs.iter().map(|cost| cost / unit).collect();
        let rescale = |task: &Task| {
            let mut task = task.clone();
            let fixed_cost = task.optimum.fixed_cost();
            if fixed_cost != 0.0 || !task.problem.ignores_scale() {
                Arc::make_mut(&mut task.optimum).set_fixed_cost(fixed_cost / unit);
                task.problem = Arc::new(Rescaled { problem: task.problem, unit });
            }
            Task { cost: task.optimum.dot(&costs), ..task }
        };
        Self { tasks: self.tasks.iter().map(rescale).collect(), costs, ..*self }
    }

    /// The same costs and optima, with each task solved from now on by what `replace` makes of its
    /// problem. A replacement must give only decisions that are feasible for the original.
    pub fn with_solvers(
        &self,
        mut replace: impl FnMut(Arc<dyn Problem>) -> Arc<dyn Problem>,
    ) -> Self {
        let replace = |task: &Task| Task { problem: replace(task.problem.clone()), ..task.clone() };
        let tasks = self.tasks.iter().map(replace).collect();
        Self { costs: self.costs.clone(), tasks, ..*self }
    }

    /// The same costs with the tasks whose positions `keep` accepts, or `None` if it accepts none.
    pub fn select(&self, mut keep: impl FnMut(usize) -> bool) -> Option<Self> {
        let kept = self.tasks.iter().enumerate().filter(|&(position, _)| keep(position));
        let tasks: Vec<Task> = kept.map(|(_, task)| task.clone()).collect();
        (!tasks.is_empty()).then(|| Self { costs: self.costs.clone(), tasks, ..*self })
    }

    /// `predicted_costs` as its problems take them: see [`Problem::is_non_negative`]. They are
    /// borrowed if that changes none.
    #[doc(hidden)]
    pub fn floored<'a>(&self, predicted_costs: &'a [f64]) -> Cow<'a, [f64]> {
        if self.non_negative { floored(predicted_costs) } else { predicted_costs.into() }
    }

    /// The regret of deciding by `predicted` values, given in the problems' own sense.
    pub fn regret(&self, predicted: &[f64]) -> Result<Regret> {
        let mut regret = Regret::default();
        self.add_regret(&self.sense.costs(predicted), &mut regret)?;
        Ok(regret)
    }

    /// Adds to `regret`, for each task, `c · z*(ĉ) − c · z*(c)`, where `ĉ` is `predicted_costs`.
    pub fn add_regret(&self, predicted_costs: &[f64], regret: &mut Regret) -> Result<()> {
        let (predicted, mut decision) = (self.floored(predicted_costs), Decision::new());
        for task in &self.tasks {
            let proven = task.problem.minimize(&predicted, &mut decision)?;
            task.add_regret_of(&decision, proven, &self.costs, regret);
        }
        Ok(())
    }
}
