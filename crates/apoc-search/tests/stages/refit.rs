use apoc_search::{Silent, train};

use crate::support::{Meter, Scripted, brief, knapsacks, plain, study};

#[test]
fn each_loss_is_refitted_on_all_the_data_for_as_long_as_its_folds_say() {
    let executor = Scripted::new(|trial| {
        let trough = if trial.candidate == plain("l2") { 2 } else { 5 };
        (1..=8).map(|check: i32| 1.0 + f64::from((check - trough).abs())).collect()
    });
    let days = knapsacks(40, &Meter::claiming(1e-6));
    let study = study(&days, 8, brief(80)).with_executor(executor.clone());
    let trained = train(&study, &[plain("l2"), plain("spo-plus")], 0, &Silent).unwrap();
    assert_eq!([0, 1, 2, 3, 4].map(|fold| executor.on(Some(fold)).len()), [2, 2, 2, 2, 0]);

    // A check comes every 20 steps, and an epoch of 40 instances is a quarter longer than one of 32.
    let refits = executor.on(None);
    assert_eq!((refits.len(), trained.model.members().len()), (4, 4));
    for trial in &refits {
        assert_eq!(trial.steps, if trial.candidate == plain("l2") { 50 } else { 125 });
        assert_eq!(refits.iter().filter(|other| other.seed == trial.seed).count(), 1);
    }

    // The validation regret is that of the predictors that did not learn from the validation data.
    let go_on = |_| std::ops::ControlFlow::Continue(());
    let mut blind = executor.on(Some(0));
    blind.sort_by_key(|trial| trial.candidate != plain("l2"));
    let members = blind.iter().map(|trial| study.run(trial, go_on).unwrap().member).collect();
    assert_eq!(trained.validation, study.model(members).unwrap().regret(&days[32..]).unwrap());
}

#[test]
fn only_a_refit_learns_from_the_validation_data() {
    let days = knapsacks(48, &Meter::claiming(1e-6));
    let swapped = [&days[..32], &days[40..]].concat();
    for refit in [false, true] {
        let [first, second] = [&days[..40], &swapped].map(|days| {
            let study = study(days, 8, |options| {
                (options.epochs, options.patience, options.refit) = (Some(5), Some(0), Some(refit));
            });
            train(&study, &[plain("l2")], 0, &Silent).unwrap().model
        });
        assert_eq!(first == second, !refit);
    }
}
