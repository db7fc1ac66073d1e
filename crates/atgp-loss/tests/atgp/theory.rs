use atgp_loss::{atgp_loss, tgp_loss, total_group_preorder};
use pto_solvers::{Knapsack, Truth};

use crate::{normals, truth};

#[test]
fn one_two_three_has_seven_ordered_pairs() {
    let pairs = total_group_preorder(&[1.0, 2.0, 3.0]).unwrap();
    assert_eq!(pairs.len(), 7);
    // 1 + 2 ties with 3, so that pair is in both ways round.
    assert!(pairs.contains(&(vec![0, 1], vec![2])) && pairs.contains(&(vec![2], vec![0, 1])));
    assert!(total_group_preorder(&[0.0; 13]).is_err());
}

#[test]
fn definition_2_the_same_preorder_gives_the_same_decisions() {
    let (mut same, mut other_with_regret) = (0, 0);
    for seed in 0..400 {
        let costs: Vec<f64> = normals(seed, 5).iter().map(|z| -z.exp()).collect();
        let (noise, size) = (normals(seed + 1000, 5), [0.02, 0.5][seed as usize % 2]);
        let predicted: Vec<f64> =
            costs.iter().zip(noise).map(|(c, z)| 7.0 * c * (size * z).exp()).collect();
        let weights = normals(seed + 2000, 5).iter().map(|z| 1.0 + z.abs()).collect();
        let values: Vec<f64> = costs.iter().map(|cost| -cost).collect();
        let knapsack = Truth::single(&values, Knapsack::new(weights, 4.5).unwrap()).unwrap();
        let mut regret = truth(&costs).regret(&predicted).unwrap();
        regret.merge(&knapsack.regret(&knapsack.sense().costs(&predicted)).unwrap());
        if total_group_preorder(&costs).unwrap() == total_group_preorder(&predicted).unwrap() {
            assert_eq!(regret.total, 0.0, "seed {seed}");
            same += 1;
        } else {
            other_with_regret += usize::from(regret.total > 0.0);
        }
    }
    assert!(same > 20 && other_with_regret > 20, "{same} and {other_with_regret}");
}

#[test]
fn lemma_1_atgp_tends_to_tgp_as_the_temperature_rises() {
    let matrix: Vec<_> = (0..30).map(|row| normals(row, 6)).collect();
    let (costs, predicted) = (normals(100, 6), normals(101, 6));
    let exact = tgp_loss(&predicted, &costs, &matrix);
    let gap = |gamma| (atgp_loss(&predicted, &costs, &matrix, gamma) - exact).abs();
    assert!(exact > 0.0 && gap(1.0) > 1.0 && gap(1e5) < 1e-9);
}
