use pto_solvers::{Problem, Sense, TopK};
use rand::RngExt;

use crate::families::rng;

#[test]
fn matches_a_stable_sort() {
    let rng = &mut rng(0);
    for size in [48, 300, 20_000] {
        let few_values = (0..size).map(|_| rng.random_range(-3..3).into()).collect();
        let random = (0..size).map(|_| rng.random()).collect();
        // This shape defeats a median-of-three pivot.
        let peak = (0..size).map(|item: usize| item.min(size - item) as f64).collect();
        for values in [few_values, random, peak] as [Vec<f64>; 3] {
            let mut order: Vec<usize> = (0..size).collect();
            order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
            for k in [1, 5, size / 2, size - 1] {
                let mut expected: Vec<_> = order[..k].iter().map(|&item| (item, 1.0)).collect();
                expected.sort_by_key(|entry| entry.0);
                let solution = TopK::new(size, k, Sense::Max).unwrap().solve(&values).unwrap();
                assert_eq!(solution.decision.entries(), expected);
            }
        }
    }
}

#[test]
fn k_cannot_exceed_the_items() {
    let message = TopK::new(3, 4, Sense::Min).unwrap_err().to_string();
    assert!(message.contains("k is 4") && message.contains("at most 3"), "{message}");
}
