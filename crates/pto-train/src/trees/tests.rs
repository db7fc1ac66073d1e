//! The histogram learner against brute force on the raw values.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::bins::{Binned, Coding};
use super::forest::Question;
use super::grow::Grower;
use super::histogram::Pull;
use super::split::Restraint;
use super::targets::Targets;

const ROWS: usize = 120;
const RESTRAINT: Restraint = Restraint { least: 9.0, ridge: 2.0 };

/// Three numbers, two of them with gaps; a one-hot category; another flag; and a flag with gaps.
fn columns(random: &mut Xoshiro256PlusPlus) -> Vec<Vec<f32>> {
    let mut number = |values: u8, gaps: f64| -> Vec<f32> {
        let cell = |_| match random.random_bool(gaps) {
            true => f32::NAN,
            false => random.random_range(0..values).into(),
        };
        (0..ROWS).map(cell).collect()
    };
    let mut columns = vec![number(40, 0.0), number(40, 0.2), number(3, 0.5)];
    let level = number(4, 0.0);
    let flag =
        |flagged: u8| level.iter().map(|&level| f32::from(level == f32::from(flagged))).collect();
    columns.extend((0..4).map(flag));
    columns.extend([number(2, 0.0), number(1, 0.3)]);
    columns
}

fn binned(columns: &[Vec<f32>], bins: usize) -> Binned {
    let mut binned = Binned::new(&[], &[], 0, bins);
    for (column, values) in columns.iter().enumerate() {
        binned.add(column, values, values.len(), bins);
    }
    binned
}

#[test]
fn each_split_is_the_best_of_any_leaf_column_threshold_and_side_for_gaps() {
    for seed in 0..20 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let columns = columns(&mut random);
        let binned = binned(&columns, 255);
        assert_eq!(binned.features.len(), 6, "the category is one feature");
        // A quarter of the rows are held out, and still have to reach their leaves.
        let learned: Vec<usize> = (0..ROWS).filter(|row| row % 4 > 0).collect();
        let raw: Vec<(i64, u32)> = (0..ROWS)
            .map(|_| (random.random_range(-999..999), random.random_range(1..4)))
            .collect();
        let mut targets = Targets::default();
        targets.rows = learned.iter().map(|&row| row as u32).collect();
        targets.pulls = learned.iter().map(|&row| Pull::new(raw[row].0, raw[row].1)).collect();
        targets.unit = 1.0;
        let (mut grower, features) = (Grower::new(8, ROWS), Vec::from_iter(&binned.features));
        let tree = grower.grow(&features, &mut targets, RESTRAINT, 0.5);
        assert_eq!(tree.splits.len(), 7);

        let sums = |has: &dyn Fn(usize) -> bool| {
            let members = learned.iter().filter(|&&row| has(row)).map(|&row| raw[row]);
            members.fold((0.0, 0.0), |sum, row| (sum.0 + row.0 as f64, sum.1 + f64::from(row.1)))
        };
        let says_yes = |question: Question, row: usize| match columns[question.column][row] {
            value if value.is_nan() => question.takes_missing,
            value => value > question.threshold,
        };
        let mut leaf_of = vec![0; ROWS];
        for (new, &(old, chosen)) in (1..).zip(&tree.splits) {
            let gain = |leaf: u8, question| {
                let side =
                    |yes| sums(&|row| leaf_of[row] == leaf && says_yes(question, row) == yes);
                let score =
                    |(target, weight): (f64, f64)| target * target / (weight + RESTRAINT.ridge);
                let (a, b) = (side(true), side(false));
                let gain = score(a) + score(b) - score((a.0 + b.0, a.1 + b.1));
                if a.1.min(b.1) < RESTRAINT.least { 0.0 } else { gain }
            };
            let mut highest: f64 = 0.0;
            for (leaf, column) in (0..new).flat_map(|leaf| (0..9).map(move |column| (leaf, column)))
            {
                for (value, takes_missing) in
                    (-1..40).flat_map(|threshold| [(threshold, false), (threshold, true)])
                {
                    let question = Question { column, threshold: value as f32, takes_missing };
                    highest = highest.max(gain(leaf, question));
                }
            }
            assert!((gain(old, chosen) / highest - 1.0).abs() < 1e-9, "seed {seed}, split {new}");
            for (row, leaf) in leaf_of.iter_mut().enumerate() {
                *leaf = if *leaf == old && says_yes(chosen, row) { new } else { *leaf };
            }
        }
        assert_eq!(grower.leaf_of, leaf_of);
        for (leaf, &value) in (0..).zip(&tree.values) {
            let (target, weight) = sums(&|row| leaf_of[row] == leaf);
            assert_eq!(value, (0.5 * target / (weight + RESTRAINT.ridge)) as f32);
        }
    }
}

#[test]
fn bins_are_equally_full_beside_a_value_that_most_rows_have() {
    let values = (0..2000).map(|row| if row < 900 { row as f32 } else { -1.0 }).collect();
    let binned = binned(&[values], 10);
    let count = |code| binned.features[0].codes.iter().filter(|&&of_row| of_row == code).count();
    assert_eq!([0, 1, 11].map(count), [0, 1100, 0]);
    assert!((2..=10).all(|code| count(code) == 100));
}

#[test]
fn edges_come_from_the_training_rows_and_part_neighbouring_floats() {
    let next = 1f32.next_up();
    let mut binned = binned(&[], 255);
    binned.add(0, &[1.0, next, next.next_up(), 7.0, -7.0, f32::NAN], 3, 255);
    assert!(
        matches!(&binned.features[0].coding, Coding::Number { edges, .. } if *edges == [1.0, next])
    );
    assert_eq!(binned.features[0].codes, [1, 2, 3, 3, 1, 0]);
}
