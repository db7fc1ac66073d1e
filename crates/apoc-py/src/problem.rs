//! The solvers, a batch at a time.

use std::sync::Arc;

use datasets::table::{Format, NewColumn, Table};
use datasets::{Columns, Loader, ProblemSpec};
use numpy::PyArray1;
use pto_solvers::{
    Graph, Knapsack, LinearModel, LinearOptions, LinearProgram, Schedule, ScheduleOptions,
    ShortestPath, Storage, StorageOptions, TopK, Truth,
};
use pyo3::prelude::*;

use crate::batch::{self, Batch, Matrix, Vector};
use crate::callable::Callable;
use crate::error::{from_solver, invalid};
use crate::sense::sense;
use crate::table::Column;

/// The target column of a table that only states a problem.
pub const VALUES: &str = "(values)";

#[pyclass(frozen, module = "apoc._native")]
pub struct Problem(pub Arc<dyn pto_solvers::Problem>);

fn spec(section: &str) -> PyResult<ProblemSpec> {
    serde_json::from_value(serde_json::from_str(section).map_err(invalid)?).map_err(invalid)
}

fn wrap(problem: pto_solvers::Result<impl pto_solvers::Problem + 'static>) -> PyResult<Problem> {
    Ok(Problem(Arc::new(problem.map_err(from_solver)?)))
}

/// The attributes of `apoc.Storage`.
#[derive(FromPyObject)]
struct Store {
    capacity: f64,
    power: f64,
    charge_power: Option<f64>,
    efficiency: f64,
    wear_cost: f64,
    reserve: Option<f64>,
    start: Option<f64>,
    end: Option<f64>,
    max_cycles: Option<f64>,
    slot_hours: Option<f64>,
}

#[pymethods]
impl Problem {
    #[staticmethod]
    fn top_k(size: usize, k: usize, direction: &str) -> PyResult<Self> {
        wrap(TopK::new(size, k, sense(direction)?))
    }

    #[staticmethod]
    fn knapsack(weights: Vec<f64>, capacity: f64) -> PyResult<Self> {
        wrap(Knapsack::new(weights, capacity))
    }

    #[staticmethod]
    fn shortest_path(
        nodes: Vec<String>,
        arcs: Vec<(usize, usize)>,
        source: usize,
        destination: usize,
    ) -> PyResult<Self> {
        wrap(
            Graph::new(nodes, arcs)
                .and_then(|all| ShortestPath::new(all.into(), source, destination)),
        )
    }

    #[staticmethod]
    fn schedule(
        size: usize,
        length: usize,
        direction: &str,
        min_run: usize,
        max_runs: Option<usize>,
        start_cost: f64,
        longest: (Option<usize>, Option<usize>),
    ) -> PyResult<Self> {
        let options = ScheduleOptions::default()
            .with_min_run(min_run)
            .with_max_runs(max_runs.unwrap_or(usize::MAX))
            .with_start_cost(start_cost)
            .with_max_run(longest.0.unwrap_or(usize::MAX))
            .with_max_pause(longest.1.unwrap_or(usize::MAX));
        wrap(Schedule::new(size, length, sense(direction)?, &options))
    }

    #[staticmethod]
    fn storage(size: usize, store: Store) -> PyResult<Self> {
        let options = StorageOptions::new(store.capacity, store.power)
            .with_efficiency(store.efficiency)
            .with_wear_cost(store.wear_cost);
        let options = store.reserve.into_iter().fold(options, StorageOptions::with_reserve);
        let options = store.start.into_iter().fold(options, StorageOptions::with_start);
        let options =
            store.charge_power.into_iter().fold(options, StorageOptions::with_charge_power);
        let options = store.end.into_iter().fold(options, StorageOptions::with_end);
        let options = store.max_cycles.into_iter().fold(options, StorageOptions::with_max_cycles);
        wrap(Storage::new(&vec![store.slot_hours.unwrap_or(1.0); size], &options))
    }

    #[staticmethod]
    fn linear_program(text: &str, variables: Vec<String>, solver: &str) -> PyResult<Self> {
        let solver = serde_json::from_value(solver.into()).map_err(|_| {
            invalid(format!("`solver` is {solver:?}; give \"built-in\" or \"highs\""))
        })?;
        let options = LinearOptions::default().with_solver(solver);
        let pose = |model| LinearProgram::new(model, &variables, &options);
        wrap(LinearModel::parse(text).and_then(pose))
    }

    /// The columns that a config's `[problem]` reads, given as JSON.
    #[staticmethod]
    fn columns(section: &str) -> PyResult<Vec<String>> {
        Ok(spec(section)?.columns().into_iter().map(String::from).collect())
    }

    /// That problem on `size` items with these columns, and the warnings about it.
    #[staticmethod]
    fn declared(section: &str, items: Vec<Column>, size: usize) -> PyResult<(Self, Vec<String>)> {
        let values = NewColumn::numbers(VALUES, std::iter::repeat_n(0.0, size));
        let items = items.into_iter().map(NewColumn::from).chain([values]);
        let table = Table::from_columns("items", items, &Format::default()).map_err(invalid)?;
        let mut columns = Columns::new("", VALUES);
        columns.features = Some(Vec::new());
        let due = Loader::new(columns, spec(section)?).pose(&table).map_err(invalid)?;
        if let Some(undecided) = due.undecided.first() {
            return Err(invalid(&undecided.reason));
        }
        let warnings = due.warnings.into_iter().map(|warning| warning.message).collect();
        let problem = due.instances.first().and_then(|instance| instance.problems().first());
        Ok((Self(problem.ok_or_else(|| invalid("`items` has no rows"))?.clone()), warnings))
    }

    #[staticmethod]
    fn custom(custom: &Bound<PyAny>, size: usize) -> PyResult<Self> {
        wrap(Ok(Callable::new(custom, size)?))
    }

    /// Each row's decision, objective, and whether it is proven best.
    fn solve<'py>(&self, values: Batch<'py>) -> PyResult<(Matrix<'py>, Vector<'py>, Vec<bool>)> {
        let (mut decisions, mut objectives, mut proven) = (Vec::new(), Vec::new(), Vec::new());
        batch::each(values.py(), &batch::rows(&values), |row| {
            let solution = self.0.solve(row).map_err(from_solver)?;
            let entries = solution.decision.to_dense(row.len()).into_iter().enumerate();
            let amount =
                |(item, entry)| if entry == 0.0 { 0.0 } else { self.0.amount(item, entry) };
            decisions.extend(entries.map(amount));
            objectives.push(solution.objective);
            proven.push(solution.proven);
            Ok(())
        })?;
        Ok((
            batch::matrix(decisions, &values)?,
            PyArray1::from_vec(values.py(), objectives),
            proven,
        ))
    }

    /// The values of each row's variables that are not items.
    fn others(&self, values: Batch) -> PyResult<Vec<Vec<f64>>> {
        let mut others = Vec::new();
        batch::each(values.py(), &batch::rows(&values), |row| {
            let solution = self.0.solve(row).map_err(from_solver)?;
            others.push(solution.others.into_iter().map(|other| other.1).collect());
            Ok(())
        })?;
        Ok(others)
    }

    fn regret<'py>(&self, predicted: Batch<'py>, truth: Batch<'py>) -> PyResult<Vector<'py>> {
        let mut regrets = Vec::new();
        batch::each(truth.py(), &batch::pairs(&predicted, &truth)?, |(predicted, values)| {
            let regret =
                Truth::new(values, [self.0.clone()]).and_then(|truth| truth.regret(predicted));
            regrets.push(regret.map_err(from_solver)?.total);
            Ok(())
        })?;
        Ok(PyArray1::from_vec(truth.py(), regrets))
    }
}
