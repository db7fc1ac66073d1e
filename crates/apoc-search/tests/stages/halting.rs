//! These count solves, so that a busy machine cannot fail them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use apoc_search::{Error, SearchOptions, Silent, search, train};

use crate::support::{Meter, brief, knapsacks, on_threads, plain, study};

#[test]
fn the_stop_flag_ends_a_search_at_the_next_solve_whatever_it_is_doing() {
    // While the pool grows, while the model is scored, and in a step that asks the solver 64 times.
    for (seconds, at, has_model) in [(0.1, 100, false), (0.1, 1325, true), (1e-6, 5000, true)] {
        let stop = Arc::new(AtomicBool::new(false));
        let flag = stop.clone();
        let meter = Meter::with_hook(seconds, move |solve| {
            flag.fetch_or(solve == at, Ordering::SeqCst);
            Ok(true)
        });
        let study = study(&knapsacks(40, &meter), 8, brief(30)).with_stop_flag(stop);
        let result = on_threads(1, || search(&study, &SearchOptions::default(), 0, &Silent));
        let Err(Error::Interrupted(best)) = result else { panic!("it was not interrupted") };
        assert_eq!((meter.solves(), best.is_some()), (at + 1, has_model));
    }
}

#[test]
fn after_its_deadline_a_search_solves_only_to_score_its_model() {
    // The second solver hides how slow it is, so that it gets no pool.
    for seconds in [0.002, 1e-6] {
        let (deadline, late) = (Arc::new(OnceLock::new()), Arc::new(AtomicUsize::new(0)));
        let shared = (deadline.clone(), late.clone());
        let meter = Meter::with_hook(seconds, move |_| {
            if let Some(&deadline) = shared.0.get() {
                shared.1.fetch_add(usize::from(Instant::now() > deadline), Ordering::SeqCst);
                std::thread::sleep(Duration::from_millis(2));
            }
            Ok(true)
        });
        let study = study(&knapsacks(100, &meter), 8, brief(30));
        let end = *deadline.get_or_init(|| Instant::now() + Duration::from_millis(600));
        let found = on_threads(2, || {
            search(&study.with_deadline(end), &SearchOptions::default(), 0, &Silent).unwrap()
        });
        assert!(found.timed_out && found.trained.validation.each.len() == 8);
        // A solve on each thread may have been about to start, and five more time the solver.
        assert!(late.load(Ordering::SeqCst) <= 8 + 2 + 5, "{late:?}");
    }
}

#[test]
fn a_deadline_that_has_passed_still_gives_a_model_which_says_that_it_hardly_trained() {
    for seconds in [0.1, 1e-6] {
        let study = study(&knapsacks(40, &Meter::claiming(seconds)), 8, brief(30));
        let study = study.with_deadline(Instant::now());
        let found = search(&study, &SearchOptions::default(), 0, &Silent).unwrap();
        let trained = train(&study, &[plain("l2")], 0, &Silent).unwrap();
        assert!(found.timed_out && found.losses.len() == 1);
        assert!(found.trained.hardly_trained.is_some_and(|own| own.steps <= 1));
        assert_eq!(trained.hardly_trained.unwrap().to_string(), "1 of 60 steps");
    }
}

#[test]
fn a_distant_deadline_changes_nothing() {
    let study = study(&knapsacks(40, &Meter::claiming(0.1)), 8, brief(10));
    let timed = study.with_deadline(Instant::now() + Duration::from_secs(100_000));
    let [free, timed] =
        [study, timed].map(|own| search(&own, &SearchOptions::default(), 0, &Silent).unwrap());
    assert!(!timed.timed_out && free.trained.model == timed.trained.model);
}
