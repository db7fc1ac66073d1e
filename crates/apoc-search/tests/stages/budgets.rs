use apoc_search::{Outlook, SearchOptions, Silent, search, train};

use crate::support::{Meter, brief, knapsacks, plain, study};

#[test]
fn a_training_is_thirty_epochs_within_bounds_unless_epochs_are_given() {
    let days = knapsacks(810, &Meter::claiming(1e-6));
    let steps = |count: usize, batch_size, epochs| {
        let set = |own: &mut apoc_search::TrainOptions| {
            (own.batch_size, own.epochs) = (batch_size, epochs);
        };
        study(&days[..count + 10], 10, set).steps(&plain("l2").recipe)
    };
    assert_eq!([steps(32, None, None), steps(800, None, None)], [1000, 30 * 50]);
    assert_eq!([steps(800, Some(2), None), steps(800, Some(2), Some(20))], [6000, 20 * 400]);
}

#[test]
fn without_a_pool_a_slow_solver_shortens_only_the_losses_that_ask_it() {
    let steps = |seconds: f64, kind: &str, pool| {
        let days = knapsacks(40, &Meter::claiming(seconds));
        study(&days, 8, |own| own.pool = pool).steps(&plain(kind).recipe)
    };
    // Eight seconds are just under 500 batches of 16 solves of a millisecond.
    assert_eq!([1e-6, 1e-3, 1.0].map(|own| steps(own, "spo-plus", Some(0))), [1000, 499, 50]);
    assert_eq!([steps(1.0, "l2", Some(0)), steps(1.0, "spo-plus", None)], [1000, 1000]);
}

#[test]
fn a_model_that_a_slow_solver_left_untrained_says_so() {
    let days = knapsacks(40, &Meter::claiming(1.0));
    let shortfall = |pool, epochs| {
        let study = study(&days, 8, |own| (own.pool, own.epochs) = (pool, epochs));
        let trained = train(&study, &[plain("spo-plus")], 0, &Silent).unwrap();
        trained.hardly_trained.map(|own| own.to_string())
    };
    assert_eq!(shortfall(Some(0), None).as_deref(), Some("50 of 1000 steps"));
    assert_eq!([shortfall(None, None), shortfall(Some(0), Some(1))], [None, None]);
}

#[test]
fn the_outlook_foretells_the_solves_with_and_without_a_pool() {
    for (seconds, margin) in [(0.1, 1.1), (1e-6, 2.0)] {
        let meter = Meter::claiming(seconds);
        let (study, options) =
            (study(&knapsacks(80, &meter), 12, brief(50)), SearchOptions::default());
        let foretold = Outlook::of_search(&study, &options).unwrap().solves;
        let before = meter.solves();
        search(&study, &options, 0, &Silent).unwrap();
        let ratio = (meter.solves() - before) as f64 / foretold;
        assert!((1.0 / margin..margin).contains(&ratio), "{ratio} at {seconds} s");
    }
}

#[test]
fn one_plain_training_that_needs_no_solver_fills_no_pool() {
    let meter = Meter::claiming(0.1);
    let study = study(&knapsacks(40, &meter), 8, |own| own.epochs = Some(10));
    train(&study, &[plain("l2")], 0, &Silent).unwrap();
    // The optima, and then one check, the fit's score and the model's.
    assert_eq!(meter.solves(), 40 + 3 * 8);
}
