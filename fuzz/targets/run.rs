//! A run's records, its saved loss and its journal.
#![no_main]

use apoc_run::{Config, Job, Output};

libfuzzer_sys::fuzz_target!(init: apoc_fuzz::allow_caught_panics(), |bytes: &[u8]| {
    let holding = |name: &str| {
        let folder = apoc_fuzz::scratch();
        std::fs::write(folder.join(name), bytes).unwrap();
        folder
    };
    let _ = (apoc_run::report(holding("run.json")), apoc_run::report(holding("comparison.json")));
    for loss in apoc_run::load_losses(holding("loss.json")).unwrap_or_default() {
        let problem = pto_solvers::TopK::new(3, 1, pto_solvers::Sense::Min).unwrap();
        let _ = (loss.recipe.check(&problem), loss.recipe.to_string());
    }
    if bytes.starts_with(b"{\"version\":1,") {
        let mut job = Job::default();
        (job.output, job.resume, job.threads) = (Output::In(holding("journal.jsonl").into()), true, Some(1));
        let _ = job.search(&Config::load(&apoc_fuzz::fixtures().join("config.toml"), &[]).unwrap());
    }
});
