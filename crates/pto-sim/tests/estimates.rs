//! Intervals against known coverage and tabulated quantiles.

use pto_sim::Estimate;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

#[test]
fn intervals_cover_the_mean_of_days_that_resemble_their_neighbours() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let (mut covered, mut covered_naively) = (0, 0);
    for _ in 0..400 {
        let mut level = 0.0;
        let day = |_| {
            level = 0.6 * level + random.sample::<f64, _>(StandardNormal);
            level
        };
        let days: Vec<f64> = (0..160).map(day).collect();
        let Estimate { mean, interval: [low, high], .. } = Estimate::new(&[&days], 160);
        covered += usize::from(low < 0.0 && 0.0 < high);
        let spread = (days.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 159.0).sqrt();
        covered_naively += usize::from(mean.abs() < 1.96 * spread / 160f64.sqrt());
    }
    assert!(
        (360..=392).contains(&covered) && covered_naively < 310,
        "{covered}, {covered_naively}"
    );
}

#[test]
fn seeds_that_differ_give_students_interval_and_pairing_removes_what_is_shared() {
    let seeds = [1.0, 2.0, 3.0].map(|level| vec![level; 16]);
    // 4.3027 is the 97.5% point of Student's t with two degrees of freedom.
    assert!((Estimate::new(&seeds, 16).interval[1] - 2.0 - 4.3027 / 3f64.sqrt()).abs() < 1e-3);
    let worse = [1.5, 2.5, 3.5].map(|level| vec![level; 16]);
    assert_eq!(Estimate::difference(&worse, &seeds, 16).interval, [0.5, 0.5]);
}
