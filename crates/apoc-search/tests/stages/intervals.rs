use std::sync::Arc;

use apoc_search::forecaster;
use datasets::{Instance, Scenario};
use pto_solvers::{Sense, TopK};

use crate::support::{ITEMS, brief, noise, study};

#[test]
fn intervals_come_from_days_that_chose_nothing() {
    // Days 70 to 84 stop the trainings and choose between them, and the newest 15 calibrate.
    let width = |erratic: std::ops::Range<usize>| {
        let problem = Arc::new(TopK::new(ITEMS, 3, Sense::Min).unwrap());
        let day = |day: usize| {
            let features: Vec<f64> = (0..ITEMS).map(|item| noise(ITEMS * day + item + 1)).collect();
            let size = if erratic.contains(&day) { 20.0 } else { 0.1 };
            let cost = |(item, x): (usize, &f64)| 5.0 * x + size * noise(9000 + ITEMS * day + item);
            let costs: Vec<f64> = features.iter().enumerate().map(cost).collect();
            Scenario::new(
                Instance::new(day.to_string(), features, problem.clone()).unwrap(),
                &costs,
            )
            .unwrap()
        };
        let days: Vec<Scenario> = (0..100).map(day).collect();
        let found = forecaster(&study(&days, 10, brief(1)), &days.iter().collect::<Vec<_>>(), 0);
        let interval = found.unwrap().unwrap().forecast([&*days[0].instance]).unwrap()[0][0];
        interval.high - interval.low
    };
    let (choosing, calibrating) = (width(70..85), width(85..100));
    assert!(choosing < 6.0 && calibrating > 25.0, "{choosing} and {calibrating}");
}
