//! Optima computed by HiGHS.

use pto_solvers::{Problem, Schedule, ScheduleOptions, Storage, StorageOptions};
use serde_json::Value;

#[test]
fn optima_match() {
    let file: Value = serde_json::from_str(include_str!("../fixtures/slots.json")).unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 18);
    for case in cases {
        let (keys, rows) = (&case["problem"], case["rows"].as_array().unwrap());
        let key = |name: &str, default: f64| keys[name].as_f64().unwrap_or(default);
        let free: Vec<usize> = (0..rows.len()).filter(|&row| rows[row]["free"] != 0).collect();
        let problem: Box<dyn Problem> = if keys["kind"] == "schedule" {
            let options = ScheduleOptions::default()
                .with_min_run(key("min_run", 1.0) as usize)
                .with_max_runs(key("max_runs", 99.0) as usize)
                .with_start_cost(key("start_cost", 0.0))
                .with_breaks((1..free.len()).filter(|&slot| free[slot] > free[slot - 1] + 1));
            let sense = serde_json::from_value(keys["sense"].clone()).unwrap();
            Box::new(
                Schedule::new(free.len(), key("length", 0.0) as usize, sense, &options).unwrap(),
            )
        } else {
            let options = StorageOptions::new(key("capacity", 0.0), key("power", 0.0))
                .with_efficiency(key("efficiency", 1.0))
                .with_wear_cost(key("wear_cost", 0.0))
                .with_start(key("start", 0.0))
                .with_end(key("end", key("start", 0.0)));
            Box::new(Storage::new(&vec![key("slot_hours", 1.0); free.len()], &options).unwrap())
        };
        let values: Vec<f64> =
            free.iter().map(|&row| rows[row]["target"].as_f64().unwrap()).collect();
        let solution = problem.solve(&values).unwrap();
        let error = solution.objective - case["optimum"].as_f64().unwrap();
        assert!(solution.proven && error.abs() < 1e-6, "{}: {error}", case["name"]);
    }
}
