//! Linear and mixed-integer programs from LP and MPS files.

mod backends;
mod choices;
mod fence;
mod model;
mod presolve;
mod program;
mod read;
mod scaling;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use model::LinearModel;

use self::backends::Answer;
use self::choices::Choices;
use self::presolve::Reduced;
use self::program::{Program, Variable};
use crate::error::check_values;
use crate::{Decision, Error, Polytope, Problem, Relaxation, Result, Sense, Solution};

/// The direct search's two turns, in passes over the coefficients, and microlp's between them.
const SHORT_SEARCH: usize = 5_000;
const FEW_NODES: u64 = 200;
const LONG_SEARCH: usize = 500_000;

/// How one instance departs from its [`LinearModel`], and how long a solve may take.
#[derive(Debug, Clone, Default)]
pub struct LinearOptions {
    sides: Vec<(String, f64)>,
    time_limit: Option<Duration>,
}

impl LinearOptions {
    /// Replaces the right-hand side of the named constraint. A range keeps its width.
    pub fn with_rhs(mut self, constraint: impl Into<String>, value: f64) -> Self {
        self.sides.push((constraint.into(), value));
        self
    }

    /// Stops a solve after `limit`, with the best decision so far, unproven.
    ///
    /// Without it, integer and large continuous models get a minute. Only a solve that reaches its
    /// limit can give another answer on another run.
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }
}

/// A [`LinearModel`] in which the objective coefficients of some variables, the items, are open.
///
/// The rest of the objective stays as the model has it, and is a decision's
/// [fixed cost](Decision::fixed_cost).
///
/// Where costs make the model unbounded, [`Problem::solve`] and [`crate::Truth::new`] fail with
/// [`Error::Unbounded`]. [`Problem::minimize`] instead gives the best decision within generous
/// finite bounds, unproven, so that training goes on.
#[derive(Debug)]
pub struct LinearProgram {
    model: Arc<LinearModel>,
    /// Each item's variable, and each variable's item.
    items: Vec<usize>,
    item_of: Vec<Option<usize>>,
    /// The variables' known costs; 0 for items.
    known_costs: Vec<f64>,
    reduced: Reduced,
    implied: Vec<Variable>,
    choices: Option<Choices>,
    time_limit: Option<Duration>,
    // These follow from the constraints alone, so it does not matter which call fills them.
    feasible: OnceLock<Result<Vec<f64>>>,
    polytope: OnceLock<Option<Polytope>>,
    ignores_offset: OnceLock<bool>,
    ignores_scale: bool,
}

impl LinearProgram {
    /// Poses `model` with the variables named in `items` as its items, in that order.
    pub fn new(
        model: impl Into<Arc<LinearModel>>,
        items: &[impl AsRef<str>],
        options: &LinearOptions,
    ) -> Result<Self> {
        let model = model.into();
        let find = |name: &_| model.find_variable(AsRef::as_ref(name));
        let items: Vec<usize> = items.iter().map(find).collect::<Result<_>>()?;
        let mut item_of = vec![None; model.names.len()];
        let mut known_costs = model.sense.costs(&model.objective);
        for (item, &position) in items.iter().enumerate() {
            if item_of[position].replace(item).is_some() {
                let name = &model.names[position];
                return Err(Error::Invalid(format!("item `{name}` is listed twice; remove one")));
            }
            known_costs[position] = 0.0;
        }
        let mut sides: Vec<f64> = model.constraints.iter().map(|own| own.rhs).collect();
        for (name, value) in &options.sides {
            if !value.is_finite() {
                return Err(Error::Invalid(format!(
                    "the right-hand side of `{name}` is {value}; give a finite number"
                )));
            }
            sides[model.find_constraint(name)?] = *value;
        }
        let reduced = Reduced::new(&model, &sides)?;
        let ignores_scale = reduced.costs(known_costs.clone()).iter().all(|&cost| cost == 0.0);
        Ok(Self {
            implied: reduced.program.implied_bounds(),
            choices: Choices::recognise(&reduced.program),
            time_limit: options.time_limit,
            feasible: OnceLock::new(),
            polytope: OnceLock::new(),
            ignores_offset: OnceLock::new(),
            ignores_scale,
            model,
            items,
            item_of,
            known_costs,
            reduced,
        })
    }

    /// The reduced program's costs, when the items have these and the other variables `others`.
    fn reduced_costs(&self, costs: &[f64], mut others: Vec<f64>) -> Result<Vec<f64>> {
        check_values(costs, self.items.len())?;
        self.items.iter().zip(costs).for_each(|(&position, &cost)| others[position] = cost);
        Ok(self.reduced.costs(others))
    }

    fn optimum(&self, costs: &[f64]) -> Result<Answer> {
        let (program, limit) = (&self.reduced.program, self.time_limit);
        if let Some(choices) = &self.choices {
            // Either method can take ages where the other takes a moment, so they take turns.
            if let Some(point) = choices.solve(costs, SHORT_SEARCH, limit) {
                return Ok((point, true));
            }
            let brief = backends::solve_within(program, costs, limit, Some(FEW_NODES));
            if matches!(brief, Ok((_, true)) | Err(Error::Infeasible(_))) {
                return brief;
            }
            if let Some(point) = choices.solve(costs, LONG_SEARCH, limit) {
                return Ok((point, true));
            }
        }
        backends::solve(program, costs, limit)
    }

    fn feasible(&self) -> Result<&[f64]> {
        let find = || Ok(self.optimum(&vec![0.0; self.implied.len()])?.0);
        self.feasible.get_or_init(find).as_deref().map_err(Error::clone)
    }

    fn is_bounded(&self) -> bool {
        self.implied.iter().all(Variable::is_bounded)
    }

    fn fenced(&self) -> Result<Program> {
        let feasible = if self.is_bounded() { &[] } else { self.feasible()? };
        Ok(fence::fence(&self.reduced.program, &self.implied, feasible))
    }

    /// Overwrites `decision` with the one at these `values` of the model's variables.
    fn write(&self, values: &[f64], decision: &mut Decision) {
        decision.select(self.items.len(), |item| {
            let amount = values[self.items[item]];
            (amount != 0.0, amount)
        });
        let known: f64 = values.iter().zip(&self.known_costs).map(|(x, cost)| x * cost).sum();
        decision.set_fixed_cost(known + self.model.sense.sign() * self.model.constant);
    }

    fn build_polytope(&self) -> Option<Polytope> {
        let fenced = self.fenced().ok()?;
        let corner: Vec<f64> = fenced.variables.iter().map(|variable| variable.lower).collect();
        let mut origin = Decision::new();
        self.write(&self.reduced.values(&corner), &mut origin);
        Some(fence::polytope(&fenced, origin, |variable, step| {
            let mut effect = Decision::new();
            for &(position, by) in &self.reduced.effects[variable] {
                if let Some(item) = self.item_of[position] {
                    effect.push(item, by * step);
                }
                effect.set_fixed_cost(effect.fixed_cost() + self.known_costs[position] * by * step);
            }
            effect
        }))
    }

    /// The items' least (`sign` 1) or greatest (−1) sum over the relaxation, and its terms' size.
    fn extreme_total(&self, sign: f64) -> Option<(f64, f64)> {
        let others = vec![0.0; self.known_costs.len()];
        let costs = self.reduced_costs(&vec![sign; self.items.len()], others).ok()?;
        let relaxed = self.reduced.program.relaxed();
        let (point, proven) = backends::solve(&relaxed, &costs, self.time_limit).ok()?;
        let values = self.reduced.values(&point);
        let amounts = self.items.iter().map(|&position| values[position]);
        proven.then(|| (amounts.clone().sum(), amounts.map(f64::abs).sum()))
    }
}

impl Problem for LinearProgram {
    fn size(&self) -> usize {
        self.items.len()
    }

    fn sense(&self) -> Sense {
        self.model.sense
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        let costs = self.reduced_costs(costs, self.known_costs.clone())?;
        let answer = match self.optimum(&costs) {
            Err(Error::Unbounded) => backends::solve(&self.fenced()?, &costs, self.time_limit)
                .map(|(point, _)| (point, false)),
            answer => answer,
        };
        let (point, proven) = match answer {
            Err(error @ Error::Infeasible(_)) => return Err(error),
            Err(error) => (self.feasible().map_err(|_| error)?.to_vec(), false),
            Ok(answer) => answer,
        };
        self.write(&self.reduced.values(&point), decision);
        Ok(proven)
    }

    fn solve(&self, values: &[f64]) -> Result<Solution> {
        let costs = self.sense().costs(values);
        let (point, proven) =
            self.optimum(&self.reduced_costs(&costs, self.known_costs.clone())?)?;
        let (amounts, mut decision) = (self.reduced.values(&point), Decision::new());
        self.write(&amounts, &mut decision);
        let others = (0..amounts.len()).filter(|&position| self.item_of[position].is_none());
        let others = others.map(|at| (self.model.names[at].clone(), amounts[at])).collect();
        Ok(Solution { others, ..Solution::new(decision, proven, self.sense(), &costs) })
    }

    fn check_true_costs(&self, costs: &[f64]) -> Result<()> {
        if self.is_bounded() {
            return Ok(());
        }
        // A feasible model is unbounded exactly when its relaxation is.
        let costs = self.reduced_costs(costs, self.known_costs.clone())?;
        match backends::solve(&self.reduced.program.relaxed(), &costs, self.time_limit) {
            Err(Error::Unbounded) => self.feasible().and(Err(Error::Unbounded)),
            _ => Ok(()),
        }
    }

    fn ignores_offset(&self) -> bool {
        *self.ignores_offset.get_or_init(|| {
            let totals = self.extreme_total(1.0).zip(self.extreme_total(-1.0));
            totals.is_some_and(|((least, size), (most, _))| most - least <= 1e-9 * size)
        })
    }

    fn ignores_scale(&self) -> bool {
        self.ignores_scale
    }

    fn effort(&self) -> f64 {
        let program = &self.reduced.program;
        let size = (program.nonzeros() + program.variables.len()) as f64;
        let rows = program.rows.len() as f64;
        let integers = program.variables.iter().filter(|variable| variable.integer).count() as f64;
        if self.choices.is_some() {
            return 1000.0 + 10.0 * size;
        }
        // Fitted to random packing models. Size says little about how long branching really takes.
        let nodes =
            if integers > 0.0 { (10.0 + integers * integers / 4.0).min(500.0) } else { 1.0 };
        nodes * (5000.0 + size * (200.0 + 4.0 * rows))
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        let polytope = self.polytope.get_or_init(|| self.build_polytope()).as_ref()?;
        Some(Relaxation::Linear { polytope, unit: 1.0 })
    }
}
