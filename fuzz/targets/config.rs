//! A config, its overrides, and preparing the data that it describes.
#![no_main]

use apoc_run::{Config, Job};
use datasets::ProblemSpec;

libfuzzer_sys::fuzz_target!(init: apoc_fuzz::allow_caught_panics(), |bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (text, settings) = text.split_once("\n--set\n").unwrap_or((&text, ""));
    let settings: Vec<String> = settings.lines().map(String::from).collect();
    let file = apoc_fuzz::fixtures().join("config.toml");
    let Ok(config) = Config::parse(text, &file, &settings) else { return };
    let _ = config.resolved();
    // A made-up config must read only the fixtures, and start no program.
    let is_own = |path: &std::path::Path| path.starts_with(apoc_fuzz::fixtures()) && !path.iter().any(|part| part == "..");
    if config.files().iter().all(|file| is_own(&file.1)) && !matches!(config.problem, ProblemSpec::Command(_)) {
        let _ = (config.loss.candidates(None, 1.0), Job::default().study(&config));
    }
});
