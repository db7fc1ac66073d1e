use std::borrow::Cow;
use std::sync::Arc;

use crate::error::check_values;
use crate::floor::floored;
use crate::rescaled::Rescaled;
use crate::{Decision, Error, LEVELS, Problem, Quantity, Realized, Regret, Result, Sense, State};

/// A problem with its best decision under the true costs.
#[derive(Debug, Clone)]
pub struct Task {
    problem: Arc<dyn Problem>,
    identity: usize,
    optimum: Arc<Decision>,
    cost: f64,
    proven: bool,
    /// The cost that regret counts from. With state, it depends on the other instances.
    hindsight: f64,
    /// What hindsight foresaw and the state that it had, before this instance and after it.
    ends: Option<Arc<[End; 2]>>,
    /// What a series starts with if it starts here, in place of the problem's own start.
    opening: Option<Arc<State>>,
}

type End = (Vec<f64>, State);

impl Task {
    /// The constraints.
    pub fn problem(&self) -> &dyn Problem {
        &*self.problem
    }

    /// The state of a series that starts here.
    pub fn start(&self) -> State {
        self.opening.as_deref().cloned().unwrap_or_else(|| self.problem.start())
    }

    /// Equal for tasks that were posed with the same problem object, for as long as they live.
    ///
    /// It is an address, so it differs from run to run. [`Truth::in_units_of`] keeps it.
    pub fn identity(&self) -> usize {
        self.identity
    }

    /// The best decision `z*`, from the problem's [start](Problem::start).
    pub fn optimum(&self) -> &Decision {
        &self.optimum
    }

    /// The cost of [`Self::optimum`].
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// How much worse `state` is to go on from than hindsight's, before this instance or `after` it.
    pub fn handicap(&self, state: &State, after: bool) -> f64 {
        let gap = |(foreseen, best): &End| {
            self.problem.cost_ahead(foreseen, state) - self.problem.cost_ahead(foreseen, best)
        };
        self.ends.as_ref().map_or(0.0, |ends| gap(&ends[usize::from(after)]))
    }

    /// Whether the solver proved [`Self::optimum`] optimal.
    pub fn proven(&self) -> bool {
        self.proven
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
    linear: bool,
    carries: bool,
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
            check_values(&costs, problem.size() * problem.targets())?;
            problem.check_true_costs(&costs)?;
            let mut optimum = Decision::new();
            let (proven, cost) = if problem.is_linear() {
                (problem.minimize(&costs, &mut optimum)?, optimum.dot(&costs))
            } else {
                let mut state = problem.start();
                let proven = problem.decide_in_hindsight(values, None, &state, &mut optimum)?;
                (proven, sense.sign() * problem.realize(&optimum, values, &mut state))
            };
            let identity = Arc::as_ptr(&problem).addr();
            tasks.push(Task {
                opening: None,
                identity,
                problem,
                cost,
                optimum: optimum.into(),
                proven,
                hindsight: cost,
                ends: None,
            });
        }
        let non_negative = tasks.iter().all(|task| task.problem.is_non_negative());
        let linear = tasks.iter().all(|task| task.problem.is_linear());
        let carries = tasks.iter().any(|task| !task.problem.start().is_empty());
        Ok(Self { sense, costs, tasks, non_negative, linear, carries })
    }

    /// Has regret count from the best decisions over the whole of one `series`, oldest first, where
    /// state carries over.
    pub fn in_sequence(series: &mut [&mut Self]) -> Result<()> {
        for position in 0..series.iter().map(|truth| truth.tasks.len()).max().unwrap_or(0) {
            let has_task = |truth: &&mut &mut Self| truth.carries && position < truth.tasks.len();
            let mut truths: Vec<_> = series.iter_mut().filter(has_task).collect();
            let mut futures = vec![Vec::new()];
            for truth in truths.iter().rev() {
                let later = futures.last().map_or(&[][..], Vec::as_slice);
                futures.push(truth.tasks[position].problem.foresee(&truth.values(), later));
            }
            let mut state = None;
            for (truth, [later, own]) in truths.iter_mut().zip(futures.array_windows().rev()) {
                let (actual, sign, is_linear) = (truth.values(), truth.sense.sign(), truth.linear);
                let (task, mut best) = (&mut truth.tasks[position], Decision::new());
                let state = state.get_or_insert_with(|| task.start());
                task.proven &=
                    task.problem.decide_in_hindsight(&actual, Some(later), state, &mut best)?;
                let before = (own.clone(), state.clone());
                task.hindsight = sign * task.problem.realize(&best, &actual, state);
                task.ends = Some(Arc::new([before, (later.clone(), state.clone())]));
                // The losses of a linear problem learn from its optimum from its own start.
                if !is_linear {
                    (task.cost, task.optimum) = (task.hindsight, best.into());
                }
            }
        }
        Ok(())
    }

    /// Has a series that starts here start from `state`.
    pub fn open_with(&mut self, state: State) {
        let state = Arc::new(state);
        self.tasks.iter_mut().for_each(|task| task.opening = Some(state.clone()));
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

    /// The true values, in the problems' own sense.
    pub fn values(&self) -> Vec<f64> {
        self.sense.costs(&self.costs)
    }

    /// Whether state carries over from it to the next instance.
    pub fn carries(&self) -> bool {
        self.carries
    }

    /// What its problems would have [forecast as distributions](Problem::quantities).
    pub fn quantities(&self) -> &[Quantity] {
        self.tasks[0].problem.quantities()
    }

    /// The number of [targets](Problem::targets) that each item has.
    pub fn targets(&self) -> usize {
        self.tasks[0].problem.targets()
    }

    /// Whether all its problems are [linear](Problem::is_linear).
    pub fn is_linear(&self) -> bool {
        self.linear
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
            if !self.linear {
                let problem = Arc::new(Rescaled { problem: task.problem, unit });
                return Task {
                    problem,
                    cost: task.cost / unit,
                    hindsight: task.hindsight / unit,
                    ..task
                };
            }
            let fixed_cost = task.optimum.fixed_cost();
            if fixed_cost != 0.0 || !task.problem.ignores_scale() {
                Arc::make_mut(&mut task.optimum).set_fixed_cost(fixed_cost / unit);
                task.problem = Arc::new(Rescaled { problem: task.problem, unit });
            }
            let cost = task.optimum.dot(&costs);
            Task {
                cost,
                hindsight: if self.carries { task.hindsight / unit } else { cost },
                ..task
            }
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
    pub fn floored<'a>(&self, predicted_costs: &'a [f64]) -> Cow<'a, [f64]> {
        if self.non_negative { floored(predicted_costs) } else { predicted_costs.into() }
    }

    /// The regret of deciding by `predicted` values, given in the problems' own sense, with this
    /// instance standing alone: for each task, `c · z*(ĉ) − c · z*(c)` if it is linear.
    pub fn regret(&self, predicted: &[f64]) -> Result<Regret> {
        let (mut regret, mut decision) = (Regret::default(), Decision::new());
        let costs = self.sense.costs(predicted);
        for task in &self.tasks {
            regret.push(self.realize(
                task,
                &self.floored(&costs),
                &mut task.problem.start(),
                &mut decision,
            )?);
        }
        Ok(regret)
    }

    /// Makes the `decision` of one of its tasks by the [floored](Self::floored) `predicted_costs`,
    /// and prices it by the truth. `state` is what the earlier instances left, and then what it leaves.
    pub fn realize(
        &self,
        task: &Task,
        predicted_costs: &[f64],
        state: &mut State,
        decision: &mut Decision,
    ) -> Result<Realized> {
        let &Task { ref problem, hindsight, .. } = task;
        if self.linear && !self.carries {
            let proven = problem.minimize(predicted_costs, decision)? && task.proven;
            let cost = decision.dot(&self.costs);
            // Only rounding can put a decision ahead of a proven optimum.
            let cost = if task.proven { cost.max(hindsight) } else { cost };
            return Ok(Realized { cost, hindsight, proven });
        }
        if predicted_costs.len() != problem.size() * LEVELS.len() * problem.quantities().len() {
            check_values(predicted_costs, self.costs.len())?;
        }
        let proven = problem.decide(&self.sense.costs(predicted_costs), state, decision)?;
        Ok(Realized { proven: proven && task.proven, ..self.price(task, decision, state) })
    }

    /// What `decision` costs for one of its tasks, from `state`, which becomes what it leaves.
    pub fn price(&self, task: &Task, decision: &Decision, state: &mut State) -> Realized {
        let cost = self.sense.sign() * task.problem.realize(decision, &self.values(), state);
        Realized { cost, hindsight: task.hindsight, proven: task.proven }
    }
}
