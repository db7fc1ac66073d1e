//! The solvers, a batch at a time.

use std::sync::Arc;

use numpy::PyArray1;
use pto_solvers::{
    Graph, Knapsack, LinearModel, LinearOptions, LinearProgram, Sense, ShortestPath, TopK, Truth,
};
use pyo3::prelude::*;

use crate::batch::{self, Batch, Matrix, Vector};
use crate::callable::Callable;
use crate::error::{from_solver, invalid};

#[pyclass(frozen, module = "apoc._native")]
pub struct Problem(pub Arc<dyn pto_solvers::Problem>);

pub fn sense(name: &str) -> PyResult<Sense> {
    serde_json::from_value(name.into())
        .map_err(|_| invalid(format!("`sense` is {name:?}; give \"min\" or \"max\"")))
}

fn wrap(problem: pto_solvers::Result<impl pto_solvers::Problem + 'static>) -> PyResult<Problem> {
    Ok(Problem(Arc::new(problem.map_err(from_solver)?)))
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
    fn linear_program(text: &str, variables: Vec<String>) -> PyResult<Self> {
        let pose = |model| LinearProgram::new(model, &variables, &LinearOptions::default());
        wrap(LinearModel::parse(text).and_then(pose))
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
            decisions.extend(solution.decision.to_dense(row.len()));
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

    fn regret<'py>(&self, predicted: Batch<'py>, truth: Batch<'py>) -> PyResult<Vector<'py>> {
        let mut regrets = Vec::new();
        batch::each(truth.py(), &batch::pairs(&predicted, &truth)?, |(predicted, values)| {
            let regret = Truth::new(values, [self.0.clone()]).and_then(|own| own.regret(predicted));
            regrets.push(regret.map_err(from_solver)?.total);
            Ok(())
        })?;
        Ok(PyArray1::from_vec(truth.py(), regrets))
    }
}
