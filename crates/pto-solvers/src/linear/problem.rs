use std::sync::{Arc, OnceLock};

use super::answer::Answer;
use super::engine::Engine;
use super::fence;
use super::model::LinearModel;
use super::model::{Constraint, Relation};
use super::options::LinearOptions;
use super::presolve::Reduced;
use super::program::{Program, Variable};
use crate::error::check_values;
use crate::probe::probe;
use crate::{Decision, Error, Polytope, Problem, Relaxation, Result, Sense, Solution};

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
    /// Each item's variables, and each variable's item, with their factors.
    items: Vec<Vec<(usize, f64)>>,
    item_of: Vec<Option<(usize, f64)>>,
    /// The variables' known costs; 0 for items.
    known_costs: Vec<f64>,
    /// What each item is typically worth.
    typical: Vec<f64>,
    reduced: Reduced,
    implied: Vec<Variable>,
    engine: Engine,
    options: LinearOptions,
    // These follow from the constraints alone, so it does not matter which call fills them.
    feasible: OnceLock<Result<Vec<f64>>>,
    start: OnceLock<Option<Vec<f64>>>,
    polytope: OnceLock<Option<Polytope>>,
    effort: OnceLock<f64>,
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
        let sums: Vec<_> = items.iter().map(|name| vec![(name.as_ref(), 1.0)]).collect();
        Self::with_sums(model, &sums, options)
    }

    /// Poses `model` with items that are each a sum of `(variable, factor)` terms.
    ///
    /// One price can so earn on `sell` and be paid on `buy`: the item is `sell − buy`, and that is
    /// its entry in a decision. A variable belongs to one item at most.
    pub fn with_sums(
        model: impl Into<Arc<LinearModel>>,
        items: &[Vec<(impl AsRef<str>, f64)>],
        options: &LinearOptions,
    ) -> Result<Self> {
        options.solver.check_available()?;
        let model = model.into();
        let mut item_of = vec![None; model.names.len()];
        let mut known_costs = model.sense.costs(&model.objective);
        let mut sums = vec![Vec::new(); items.len()];
        for (item, terms) in items.iter().enumerate() {
            for (name, factor) in terms.iter().map(|term| (term.0.as_ref(), term.1)) {
                let position = model.find_variable(name)?;
                if item_of[position].replace((item, factor)).is_some() {
                    return Err(Error::Invalid(format!(
                        "item `{name}` is listed twice; remove one"
                    )));
                }
                if !factor.is_finite() {
                    return Err(Error::Invalid(format!(
                        "the factor of `{name}` is {factor}; give a finite number"
                    )));
                }
                known_costs[position] = 0.0;
                sums[item].push((position, factor));
            }
        }
        if !options.typical.is_empty() && options.typical.len() != items.len() {
            return Err(Error::Size { expected: items.len(), found: options.typical.len() });
        }
        let zeros = options.zeros.iter().map(|name| model.find_variable(name));
        let zeros: Vec<usize> = zeros.collect::<Result<_>>()?;
        let mut sides: Vec<f64> =
            model.constraints.iter().map(|constraint| constraint.rhs).collect();
        for (name, value) in &options.sides {
            if !value.is_finite() {
                return Err(Error::Invalid(format!(
                    "the right-hand side of `{name}` is {value}; give a finite number"
                )));
            }
            sides[model.find_constraint(name)?] = *value;
        }
        let reduced = Reduced::new(&model, &sides, &zeros)?;
        let ignores_scale = reduced.costs(known_costs.clone()).iter().all(|&cost| cost == 0.0);
        Ok(Self {
            implied: reduced.program.implied_bounds(),
            engine: Engine::new(&reduced.program, options),
            typical: typical_values(&model, &sums, &options.typical),
            options: options.clone(),
            start: OnceLock::new(),
            effort: OnceLock::new(),
            feasible: OnceLock::new(),
            polytope: OnceLock::new(),
            ignores_offset: OnceLock::new(),
            ignores_scale,
            model,
            items: sums,
            item_of,
            known_costs,
            reduced,
        })
    }

    /// The reduced program's costs, when the items have these and the other variables `others`.
    fn reduced_costs(&self, costs: &[f64], mut others: Vec<f64>) -> Result<Vec<f64>> {
        check_values(costs, self.items.len())?;
        for (terms, cost) in self.items.iter().zip(costs) {
            for &(position, factor) in terms {
                others[position] = (cost * factor).clamp(f64::MIN, f64::MAX);
            }
        }
        Ok(self.reduced.costs(others))
    }

    fn optimum(&self, costs: &[f64]) -> Result<Answer> {
        self.engine.optimum(&self.reduced.program, costs, None, self.start())
    }

    /// The one vertex that every warm start begins at, so that no solve depends on an earlier one.
    fn start(&self) -> Option<&[f64]> {
        let find = || {
            let costs = self.typical_costs(std::iter::repeat(1.0)).ok()?;
            let answer = self.engine.solve(&self.reduced.program, &costs).ok()?;
            answer.proven.then_some(answer.point)
        };
        self.start.get_or_init(|| self.engine.starts_warm().then(find).flatten()).as_deref()
    }

    /// The reduced costs when each item's typical value is multiplied by its one of `factors`.
    fn typical_costs(&self, factors: impl Iterator<Item = f64>) -> Result<Vec<f64>> {
        let values: Vec<f64> =
            self.typical.iter().zip(factors).map(|(typical, by)| typical * by).collect();
        self.reduced_costs(&self.sense().costs(&values), self.known_costs.clone())
    }

    /// Each item's sum at these `values` of the model's variables.
    fn amount(&self, item: usize, values: &[f64]) -> f64 {
        self.items[item].iter().map(|&(position, factor)| factor * values[position]).sum()
    }

    fn feasible(&self) -> Result<&[f64]> {
        let (program, costs) = (&self.reduced.program, self.implied.iter().map(|_| 0.0));
        let find = || Ok(self.engine.optimum(program, &Vec::from_iter(costs), None, None)?.point);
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
            let amount = self.amount(item, values);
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
            let (mut effect, mut amounts) = (Decision::new(), Vec::<(usize, f64)>::new());
            for &(position, by) in &self.reduced.effects[variable] {
                if let Some((item, factor)) = self.item_of[position] {
                    match amounts.iter_mut().find(|entry| entry.0 == item) {
                        Some(entry) => entry.1 += factor * by * step,
                        None => amounts.push((item, factor * by * step)),
                    }
                }
                effect.set_fixed_cost(effect.fixed_cost() + self.known_costs[position] * by * step);
            }
            amounts.into_iter().for_each(|(item, amount)| effect.push(item, amount));
            effect
        }))
    }

    /// The items' least (`sign` 1) or greatest (−1) sum over the relaxation, and its terms' size.
    fn extreme_total(&self, sign: f64) -> Option<(f64, f64)> {
        let others = vec![0.0; self.known_costs.len()];
        let costs = self.reduced_costs(&vec![sign; self.items.len()], others).ok()?;
        let relaxed = self.reduced.program.relaxed();
        let Answer { point, proven, .. } = self.engine.solve(&relaxed, &costs).ok()?;
        let values = self.reduced.values(&point);
        let amounts = (0..self.items.len()).map(|item| self.amount(item, &values));
        proven.then(|| (amounts.clone().sum(), amounts.map(f64::abs).sum()))
    }
}

impl Problem for LinearProgram {
    /// The other variables take their best values beside those amounts.
    fn adopt(&self, amounts: &[f64], _: &crate::State) -> Result<Decision> {
        let mut decision = Decision::of_amounts(amounts);
        decision.set_fixed_cost(self.model.sense.sign() * self.model.constant);
        if self.known_costs.iter().any(|&cost| cost != 0.0) {
            let mut model = LinearModel::clone(&self.model);
            for (terms, &rhs) in self.items.iter().zip(amounts) {
                let held = Constraint::new(String::new(), Relation::Equal);
                model.constraints.push(Constraint { terms: terms.clone(), rhs, ..held });
            }
            let named = |terms: &Vec<(usize, f64)>| -> Vec<_> {
                terms.iter().map(|term| (&self.model.names[term.0], term.1)).collect()
            };
            let items: Vec<_> = self.items.iter().map(named).collect();
            Self::with_sums(model, &items, &self.options)?
                .minimize(&vec![0.0; items.len()], &mut decision)?;
        }
        Ok(decision)
    }

    fn size(&self) -> usize {
        self.items.len()
    }

    fn sense(&self) -> Sense {
        self.model.sense
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        let costs = self.reduced_costs(costs, self.known_costs.clone())?;
        let answer = match self.optimum(&costs) {
            Err(Error::Unbounded) => {
                self.engine.solve(&self.fenced()?, &costs).map(|answer| (answer.point, false))
            }
            answer => answer.map(|answer| (answer.point, answer.proven)),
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
        let Answer { point, proven, .. } =
            self.optimum(&self.reduced_costs(&costs, self.known_costs.clone())?)?;
        let (amounts, mut decision) = (self.reduced.values(&point), Decision::new());
        self.write(&amounts, &mut decision);
        let is_item = |(item, factor): (usize, f64)| factor == 1.0 && self.items[item].len() == 1;
        let others = (0..amounts.len()).filter(|&at| !self.item_of[at].is_some_and(is_item));
        let others = others.map(|at| (self.model.names[at].clone(), amounts[at])).collect();
        Ok(Solution { others, ..Solution::new(decision, proven, self.sense(), &costs) })
    }

    fn check_true_costs(&self, costs: &[f64]) -> Result<()> {
        if self.is_bounded() {
            return Ok(());
        }
        // A feasible model is unbounded exactly when its relaxation is.
        let costs = self.reduced_costs(costs, self.known_costs.clone())?;
        match self.engine.solve(&self.reduced.program.relaxed(), &costs) {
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
        *self.effort.get_or_init(|| {
            let costs =
                |number| self.typical_costs(probe(number).map(|draw| 0.7 + 0.6 * draw)).ok();
            self.engine.effort(&self.reduced.program, self.start(), costs)
        })
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        let polytope = self.polytope.get_or_init(|| self.build_polytope()).as_ref()?;
        Some(Relaxation::Linear { polytope, unit: 1.0 })
    }
}

/// Each item's `given` value, or else its coefficient in the model, or else the mean of those.
fn typical_values(model: &LinearModel, items: &[Vec<(usize, f64)>], given: &[f64]) -> Vec<f64> {
    let stated = || model.objective.iter().filter(|&&cost| cost != 0.0);
    let mean = stated().map(|cost| cost.abs()).sum::<f64>() / stated().count() as f64;
    let value = |(item, terms): (usize, &Vec<(usize, f64)>)| {
        let first_cost = terms.first().map_or(0.0, |&(at, factor)| model.objective[at] / factor);
        let otherwise = [first_cost, mean].into_iter().find(|cost| cost.is_normal()).unwrap_or(1.0);
        given.get(item).copied().filter(|given| given.is_finite()).unwrap_or(otherwise)
    };
    items.iter().enumerate().map(value).collect()
}
