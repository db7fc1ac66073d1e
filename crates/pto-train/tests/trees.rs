//! What is particular to trees. `predictors.rs` has what every kind must do.

use std::ops::ControlFlow;
use std::sync::Arc;

use atgp_loss::{Component, Recipe, Term};
use datasets::{Encoding, Input, Instance, Scenario};
use pto_losses::{Kind, Setup};
use pto_solvers::{Sense, TopK};
use pto_train::{Fit, Predictor, PredictorSpec, Sample, Settings, Validator};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const TRAIN: usize = 100;

/// Trees for choosing the cheapest quarter of the items, with 100 instances to learn from.
struct Task {
    trees: Box<dyn Predictor>,
    samples: Vec<Sample>,
    encoding: Encoding,
}

impl Task {
    /// `row` turns an item's position, its instance's random number and three of its own into its
    /// features and its cost.
    fn new(items: usize, row: impl Fn(usize, f64, [f64; 3]) -> (Vec<f64>, f64)) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let problem = Arc::new(TopK::new(items, items / 4, Sense::Min).unwrap());
        let day = |id: usize| {
            let shared = random.random();
            let (rows, costs): (Vec<_>, Vec<_>) =
                (0..items).map(|item| row(item, shared, random.random())).unzip();
            let instance = Instance::new(id.to_string(), rows.concat(), problem.clone()).unwrap();
            Scenario::new(instance, &costs).unwrap()
        };
        let (days, spec) = (Vec::from_iter((0..140).map(day)), PredictorSpec::new("trees"));
        let encoding =
            Encoding::fit(&days[..TRAIN], spec.encoding_options(false).unwrap()).unwrap();
        let samples = Sample::encode(&encoding, &days).unwrap();
        Self { trees: spec.build(&encoding).unwrap(), samples, encoding }
    }

    /// A cost that no line fits, with uniform noise of this width.
    fn curved(noise: f64) -> Self {
        Self::new(12, |_, _, [x, y, z]| {
            (vec![x, y], (6.0 * x).cos() + f64::from(y > 0.7) + noise * z)
        })
    }

    fn settings(&self, steps: usize) -> Settings {
        let mut settings = self.trees.settings(&self.samples[..TRAIN]).unwrap();
        settings.steps = steps;
        settings
    }

    fn fit_until(&self, recipe: &Recipe, settings: &Settings, last: usize) -> Fit {
        let setup = Setup::new(0).with_mean_cost(self.encoding.mean_cost());
        let (mut loss, (train, held_out)) =
            (recipe.build(&setup).unwrap(), self.samples.split_at(TRAIN));
        let validator = Validator::new(train, held_out, loss.output());
        let mut progress =
            |step| if step < last { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        self.trees.fit(&mut *loss, &validator, settings, &mut progress).unwrap()
    }

    /// It also checks that the saved trees decide exactly as those in training did.
    fn fit(&self, recipe: &Recipe, settings: &Settings) -> Fit {
        let fit = self.fit_until(recipe, settings, usize::MAX);
        let mut predict = self.trees.load(fit.member.weights()).unwrap();
        assert_eq!(
            fit.member.regret(&mut *predict, &self.samples[TRAIN..]).unwrap(),
            fit.validation
        );
        fit
    }

    /// The held-out mean squared error of l2's trees, where the costs' variance is 1.
    fn squared_error(&self) -> f64 {
        let mut settings = self.settings(100);
        settings.patience = 0;
        let (fit, held_out) = (self.fit(&l2(), &settings), &self.samples[TRAIN..]);
        let outputs = self.outputs(fit.member.weights(), held_out).unwrap();
        let costs = held_out.iter().flat_map(|sample| sample.truth.costs());
        let squares =
            costs.zip(&outputs).map(|(cost, &output)| (cost - fit.member.cost(output)).powi(2));
        squares.sum::<f64>() / outputs.len() as f64
    }

    fn outputs(&self, weights: &[f32], samples: &[Sample]) -> pto_train::Result<Vec<f64>> {
        let inputs: Vec<&Input> = samples.iter().map(|sample| &*sample.input).collect();
        let mut outputs = Vec::new();
        self.trees.load(weights)?(&inputs, &mut outputs)?;
        Ok(outputs)
    }
}

fn l2() -> Recipe {
    Recipe::baseline("l2", None)
}

#[test]
fn every_loss_learns_at_the_default_rate() {
    let task = Task::curved(0.0);
    let chance =
        task.samples[TRAIN..].iter().map(|sample| sample.truth.regret(&[0.0; 12]).unwrap().mean());
    let chance = chance.sum::<f64>() / 40.0;
    let rows = [Component::pairs(3), Component::decisions(4, 0.35, 1.0)].map(Term::new);
    let of_values = Kind::all().iter().filter(|kind| kind.name() != "pinball");
    let mut recipes: Vec<_> = of_values.map(|kind| Recipe::baseline(kind.name(), None)).collect();
    recipes.extend(rows.clone().map(|term| Recipe::new([term])));
    recipes.push(Recipe::new(rows.map(|term| term.weighted(0.5))));
    for recipe in recipes {
        let share = task.fit(&recipe, &task.settings(100)).validation.mean() / chance;
        assert!(share < 0.1, "{recipe} has {share} of the regret of chance");
    }
}

#[test]
fn a_weight_on_the_loss_changes_nothing() {
    let task = Task::curved(1.0);
    for component in [Component::baseline("l2", None), Component::pairs(3)] {
        let weighted = |weight| Recipe::new([Term::new(component.clone()).weighted(weight)]);
        let [light, heavy] =
            [1.0, 1024.0].map(|weight| task.fit(&weighted(weight), &task.settings(20)));
        assert_eq!(light, heavy);
    }
}

#[test]
fn a_missing_value_goes_the_way_that_its_costs_do() {
    for cost_if_missing in [0.0, 1.0, -2.0] {
        let task = Task::new(12, |_, _, [x, y, _]| match y < 0.3 {
            true => (vec![f64::NAN], cost_if_missing),
            false => (vec![x], f64::from(x > 0.8)),
        });
        assert!(task.squared_error() < 0.03, "{cost_if_missing}");
    }
}

#[test]
fn items_that_share_one_row_are_told_apart_even_if_they_outnumber_the_bins() {
    for items in [8, 300] {
        let task = Task::new(items, |item, x, _| {
            (vec![x], f64::from(item % 128 < 3) * f64::from(x > 0.5) + f64::from(item % 128 == 5))
        });
        assert_eq!(task.encoding.heads(), items);
        assert!(task.squared_error() < 0.1, "{items}");
    }
}

#[test]
fn a_one_hot_category_is_learned() {
    let task = Task::new(12, |_, _, [x, ..]| {
        let level = (30.0 * x).floor();
        (
            (0..30).map(|category| f64::from(f64::from(category) == level)).collect(),
            f64::from(level % 7.0 == 0.0),
        )
    });
    assert!(task.squared_error() < 0.05);
}

#[test]
fn a_fit_depends_on_its_seed_and_not_on_preparation() {
    let mut task = Task::curved(1.0);
    let mut settings = task.settings(20);
    let unprepared = task.fit(&l2(), &settings);
    // Prepared for these samples, and then for others.
    for [train, end] in [[TRAIN, 140], [20, 30]] {
        task.trees.prepare(&task.samples[..train], &task.samples[train..end]).unwrap();
        assert_eq!(task.fit(&l2(), &settings), unprepared);
    }
    settings.seed = 1;
    assert_ne!(task.fit(&l2(), &settings).member, unprepared.member);
}

#[test]
fn stopping_early_or_on_request_keeps_the_trees_of_a_shorter_training() {
    let task = Task::curved(6.0);
    let mut settings = task.settings(2000);
    let stopped = task.fit(&l2(), &settings);
    assert!(stopped.best_step < stopped.steps && stopped.steps < 2000);
    assert_eq!(stopped.curve.len(), stopped.steps / settings.check_every);
    let at_best = stopped.curve[stopped.best_step / settings.check_every - 1];
    assert_eq!(at_best, stopped.validation.mean());
    settings.patience = 0;
    let ended = task.fit_until(&l2(), &settings, stopped.best_step);
    assert_eq!((ended.member, ended.steps), (stopped.member, stopped.best_step));
}

#[test]
fn the_documented_layout_is_read_and_damage_to_it_is_refused() {
    let task = Task::new(4, |item, _, _| (vec![[-1.0, 1.0, 5.0, f64::NAN][item]], item as f64));
    let outputs = |weights: &[f32]| task.outputs(weights, &task.samples[..1]);
    // The scaled column is about -1.1, -0.3, 1.3 and missing. A second tree has one leaf.
    let weights = [2.0, 0.0, 0.0, -0.6, 0.0, 1.0, 0.0, 0.5, 1.0, 10.0, 20.0, 30.0, 0.0, 0.5];
    assert_eq!(outputs(&weights).unwrap(), [10.5, 20.5, 30.5, 10.5]);
    let changed = |at: usize, value: f32| {
        let mut weights = weights;
        weights[at] = value;
        outputs(&weights)
    };
    assert_eq!(changed(4, 1.0).unwrap(), [10.5, 20.5, 30.5, 30.5]);
    let width = task.encoding.width() as f32;
    let faults =
        [(0, 3e9), (0, -1.0), (0, 4.0), (1, 1.0), (5, 2.0), (2, width), (2, 0.5), (4, 2.0)];
    for (at, value) in faults.into_iter().chain((0..weights.len()).map(|at| (at, f32::NAN))) {
        assert!(changed(at, value).unwrap_err().to_string().contains("damaged"), "{at}: {value}");
    }
    assert!((1..weights.len()).all(|end| outputs(&weights[..end]).is_ok() == (end == 12)));
}

#[test]
fn a_shape_out_of_range_is_refused_by_name() {
    let encoding = Task::curved(0.0).encoding;
    for (key, value) in [
        ("leaves", 1),
        ("leaves", 257),
        ("leaf_items", 0),
        ("feature_share", 2),
        ("ridge", -1),
        ("bins", 256),
    ] {
        let error = PredictorSpec::new("trees").with(key, value).build(&encoding).unwrap_err();
        assert!(error.to_string().contains(key), "{error}");
    }
}
