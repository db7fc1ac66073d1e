//! Time per value and gradient of each loss, on the cheapest 15 of 48 items.
//! Run with `cargo bench -p atgp-loss`.

use atgp_loss::{Component, Filter, Recipe, Term};
use divan::Bencher;
use pto_losses::{Example, Kind, Setup};
use pto_solvers::{Sense, TopK, Truth};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

fn main() {
    divan::main();
}

fn run(bencher: Bencher, component: Component) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut draw = || -> Vec<f64> { (0..48).map(|_| random.sample(StandardNormal)).collect() };
    let problem = TopK::new(48, 15, Sense::Min).unwrap();
    let case = |id| (id, Truth::single(&draw(), problem.clone()).unwrap(), draw());
    let cases: Vec<_> = (0..200).map(case).collect();
    let mut loss = Recipe::new([Term::new(component)]).build(&Setup::new(0)).unwrap();
    let (mut cases, mut gradient) = (cases.iter().cycle(), [0.0; 48]);
    bencher.bench_local(|| {
        let (id, truth, predicted) = cases.next().unwrap();
        loss.evaluate(Example::new(truth).with_id(*id), predicted, &mut gradient).unwrap()
    });
}

#[divan::bench(args = Kind::all().iter().map(Kind::name), sample_size = 200)]
fn baseline(bencher: Bencher, name: &str) {
    run(bencher, Component::baseline(name, None));
}

#[divan::bench(sample_size = 200)]
fn three_filters(bencher: Bencher) {
    let bank = [(1.0, 1.0), (3.0, 1.0), (5.0, 7.0)].map(Filter::from);
    run(bencher, Component::filters(bank.to_vec(), 16));
}

#[divan::bench(sample_size = 200)]
fn pairs(bencher: Bencher) {
    run(bencher, Component::pairs(6));
}

#[divan::bench(sample_size = 200)]
fn decisions(bencher: Bencher) {
    run(bencher, Component::decisions(4, 0.35, 1.0));
}
