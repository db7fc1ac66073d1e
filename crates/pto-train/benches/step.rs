//! Time per training step on days of 48 items. Run with `cargo bench -p pto-train`.

#[path = "../tests/train/data.rs"]
mod data;

use data::{Prepared, Shape, scenarios};
use divan::Bencher;
use pto_losses::L2;
use pto_solvers::Sense;
use pto_train::Backend;

const HIDDEN: [&[usize]; 3] = [&[], &[64, 64], &[500, 300]];

fn main() {
    divan::main();
}

fn run(bencher: Bencher, shape: Shape, hidden: &[usize], days: usize) {
    let data = Prepared::new(&scenarios(shape, 160, 48, Sense::Min), hidden);
    let (mut network, order) = (data.network(), Vec::from_iter(0..160));
    let mut batches = order.chunks(days).cycle();
    assert_eq!(data.encoding.heads() > 1, shape == Shape::PerItem);
    bencher.bench_local(|| {
        network.step(&data.samples, batches.next().unwrap(), &mut L2, 2e-4).unwrap()
    });
}

#[divan::bench(args = HIDDEN, consts = [1, 16])]
fn dense<const DAYS: usize>(bencher: Bencher, hidden: &[usize]) {
    run(bencher, Shape::Dense, hidden, DAYS);
}

#[divan::bench(args = [Shape::Sparse, Shape::PerItem])]
fn sixteen_days_64_64(bencher: Bencher, shape: Shape) {
    run(bencher, shape, &[64, 64], 16);
}
