//! The LP and MPS readers, the presolve, and a solve of what they accept.
#![no_main]

use std::time::Duration;

use pto_solvers::{LinearModel, LinearOptions, LinearProgram, Problem};

libfuzzer_sys::fuzz_target!(init: apoc_fuzz::allow_caught_panics(), |bytes: &[u8]| {
    let Ok(model) = LinearModel::parse(&String::from_utf8_lossy(bytes)) else { return };
    let items: Vec<String> = model.variables().iter().take(3).cloned().collect();
    let options = LinearOptions::default().with_time_limit(Duration::from_millis(20));
    if let Ok(problem) = LinearProgram::new(model, &items, &options) {
        let _ = problem.solve(&[1.5, -2.0, 0.0][..items.len()]);
    }
});
