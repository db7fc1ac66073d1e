//! A Python callable as a solver.

use std::sync::Arc;

use datasets::OwnSolver;
use numpy::{PyArray1, PyReadonlyArray1};
use pto_solvers::{Decision, Error, Problem, Sense};
use pyo3::prelude::*;
use serde_json::Value;

use crate::error::keep_exception;
use crate::sense::sense;

/// An `apoc.Custom`, for instances of one size.
#[derive(Debug, Clone)]
pub struct Callable {
    custom: Arc<Py<PyAny>>,
    sense: Sense,
    effort: f64,
    fixed_part: bool,
    size: usize,
    /// The instance's `problem.columns`, as JSON.
    data: String,
}

impl Callable {
    pub fn new(custom: &Bound<PyAny>, size: usize) -> PyResult<Self> {
        Ok(Self {
            custom: Arc::new(custom.clone().unbind()),
            sense: sense(&custom.getattr("sense")?.extract::<String>()?)?,
            effort: 1e9 * custom.getattr("solve_time")?.extract::<f64>()?,
            fixed_part: custom.getattr("fixed_part")?.extract()?,
            size,
            data: "{}".into(),
        })
    }

    /// `custom`, if there is one, for every instance of a table.
    pub fn own_solver(custom: Option<&Bound<PyAny>>) -> PyResult<Option<OwnSolver>> {
        let Some(custom) = custom else { return Ok(None) };
        let any = Self::new(custom, 0)?;
        Ok(Some(OwnSolver::new(move |items, data| {
            Arc::new(Self { size: items.len(), data: Value::from(data).to_string(), ..any.clone() })
        })))
    }
}

impl Problem for Callable {
    fn size(&self) -> usize {
        self.size
    }

    fn sense(&self) -> Sense {
        self.sense
    }

    fn ignores_scale(&self) -> bool {
        !self.fixed_part
    }

    fn effort(&self) -> f64 {
        self.effort
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> pto_solvers::Result<bool> {
        let ask = |py: Python| -> PyResult<()> {
            let values = PyArray1::from_vec(py, self.sense.costs(costs));
            let answer = self.custom.bind(py).call_method1("_answer", (values, &self.data))?;
            let (answer, fixed): (PyReadonlyArray1<f64>, f64) = answer.extract()?;
            decision.clear();
            decision.set_fixed_cost(self.sense.sign() * fixed);
            for (item, &amount) in answer.as_array().iter().enumerate().filter(|&(_, &x)| x != 0.0)
            {
                decision.push(item, amount);
            }
            Ok(())
        };
        Python::attach(ask).map(|()| true).map_err(|exception| {
            let error = Error::Solver(format!("the custom solver raised {exception}"));
            keep_exception(exception);
            error
        })
    }
}
