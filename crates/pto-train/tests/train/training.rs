use std::ops::ControlFlow;

use atgp_loss::{Component, Filter, Recipe, Term};
use datasets::Scenario;
use pto_losses::{Kind, L2, Loss, Setup};
use pto_solvers::Sense;
use pto_train::{Error, Fit, Model, Result, Settings, train};

use crate::data::{Prepared, Shape, scenarios};

/// Trains on the first 40 of `all`, and validates on the rest.
fn fit(all: &[Scenario], loss: &mut dyn Loss, settings: &Settings) -> Result<(Fit, Model)> {
    let data = Prepared::new(all, &[16]);
    let (learn, check) = data.samples.split_at(40);
    let go_on = |_| ControlFlow::Continue(());
    let fit = train(&mut data.network(), loss, learn, check, settings, go_on)?;
    let model = Model::new(data.encoding, &[16], vec![fit.member.clone()])?;
    Ok((fit, model))
}

#[test]
fn every_loss_learns_and_max_c_trains_as_min_minus_c_does() {
    let bank = vec![Filter::new(1.0, 1.0), Filter::new(2.0, 1.0)];
    let rows =
        [Component::filters(bank, 3), Component::pairs(3), Component::decisions(4, 0.5, 0.5)];
    let of_values = Kind::all().iter().filter(|kind| kind.name() != "pinball");
    let baselines = of_values.map(|kind| Component::baseline(kind.name(), None));
    let mut settings = Settings::new(150);
    settings.learning_rate = 0.01;
    for component in baselines.chain(rows) {
        let recipe = Recipe::new([Term::new(component)]);
        let [(min, low), (max, high)] = [Sense::Min, Sense::Max].map(|sense| {
            let all = scenarios(Shape::Dense, 60, 12, sense);
            let mean = Prepared::new(&all, &[]).encoding.mean_cost();
            let mut loss = recipe.build(&Setup::new(3).with_mean_cost(mean)).unwrap();
            let (fit, model) = fit(&all, &mut *loss, &settings).unwrap();
            let blind: f64 =
                all[40..].iter().map(|sample| sample.truth.regret(&[0.0; 12]).unwrap().total).sum();
            assert!(model.regret(&all[40..]).unwrap().total < 0.1 * blind, "{recipe}");
            (fit, model.predict([&*all[50].instance]).unwrap().remove(0))
        });
        assert_eq!(min, max, "{recipe}");
        assert_eq!(low, Sense::Max.costs(&high), "{recipe}");
    }
}

#[test]
fn early_stopping_returns_the_best_check_and_the_model_has_that_regret() {
    let all = scenarios(Shape::Sparse, 60, 12, Sense::Min);
    let mut settings = Settings::new(100_000);
    (settings.check_every, settings.patience, settings.smoothing) = (20, 3, true);
    settings.learning_rate = 0.02;
    let (fit, model) = fit(&all, &mut L2, &settings).unwrap();
    assert_eq!(fit.steps, fit.best_step + 3 * 20);
    assert_eq!(fit.validation.mean(), fit.curve.iter().copied().fold(f64::MAX, f64::min));
    let scaled = model.regret(&all[40..]).unwrap().mean() / model.encoding().unit();
    assert!(scaled > 0.0 && (scaled - fit.validation.mean()).abs() < 1e-9);
}

#[test]
fn a_diverging_training_gives_no_weights() {
    let mut settings = Settings::new(50);
    settings.learning_rate = 1e37;
    let outcome = fit(&scenarios(Shape::Dense, 60, 12, Sense::Min), &mut L2, &settings);
    assert!(matches!(outcome, Err(Error::Diverged)), "{outcome:?}");
}
