use apoc_search::policy::{self, Axis, Distribution, Tuning};

#[test]
fn the_truncated_normal_matches_scipy() {
    let file: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/truncated-normal.json")).unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let [theta, sigma, x, log_density, score] =
            ["theta", "sigma", "x", "log_density", "score"].map(|key| case[key].as_f64().unwrap());
        let axis = Axis::truncated(theta, sigma);
        assert!((axis.log_density(x) - log_density).abs() < 1e-9, "{case}");
        assert!((axis.score(x) - score).abs() < 1e-5, "{case}");
    }
}

#[test]
fn samples_follow_the_density() {
    let axis = Axis::truncated(0.05, 0.2);
    let points = Distribution::new(vec![axis], 0).sample(20_000);
    assert!(points.iter().all(|point| point[0] >= 0.0));
    // A score has mean 0 only under its own density. Without the truncation's term it is 3.2 here.
    let mean = points.iter().map(|point| axis.score(point[0])).sum::<f64>() / 20_000.0;
    assert!(mean.abs() < 0.1, "{mean}");
}

#[test]
fn every_policy_climbs_to_a_known_optimum_whatever_the_rewards_units() {
    // The second coordinate lies on the truncation's edge.
    let optimum = [2.0, 0.0, -0.7];
    let distance = |point: &[f64]| {
        point.iter().zip(optimum).map(|(x, best)| (x - best).powi(2)).sum::<f64>().sqrt()
    };
    for name in policy::names() {
        for (seed, unit) in [(0, 1.0), (1, 1e-9), (2, 1e12)] {
            let axes =
                vec![Axis::truncated(1.0, 0.2), Axis::truncated(0.8, 0.2), Axis::normal(0.0, 0.2)];
            let mut policy =
                policy::named(name).unwrap()(Distribution::new(axes, seed), Tuning::default());
            let start = distance(&policy.choice());
            for _ in 0..60 {
                let points = policy.ask(24);
                let mut rewards: Vec<f64> =
                    points.iter().map(|x| -unit * distance(x).powi(2)).collect();
                rewards[0] = f64::NEG_INFINITY;
                policy.tell(&points, &rewards);
            }
            // Random search only ever samples the starting distribution.
            let goal = if name == "random" { 0.75 * start } else { 0.3 };
            assert!(distance(&policy.choice()) < goal, "{name}: {:?}", policy.choice());
        }
    }
}
