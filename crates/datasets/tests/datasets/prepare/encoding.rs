use datasets::{Encoding, EncodingOptions};

use super::*;

fn dense(encoding: &Encoding, scenario: &Scenario) -> Vec<f32> {
    let mut values = Vec::new();
    encoding.encode(&scenario.instance).unwrap().append_dense(&mut values);
    values
}

fn fit(train: &[Scenario]) -> Encoding {
    Encoding::fit(train, EncodingOptions::default()).unwrap()
}

#[test]
fn scaling_and_filling_come_from_the_training_data_alone() {
    let read = |later: &str| {
        let train = "1,a,1,7,red,10\n1,b,5,7,red,30\n2,a,,7,red,10\n2,b,,7,red,30";
        scenarios(&format!("day,item,x,flat,colour,price\n{train}\n{later}\n"), columns())
    };
    let all = read("3,a,11,8,blue,500\n3,b,,9,pink,900");
    let encoding = fit(&all[..2]);
    // x has mean 3 and spread 2; what is constant in training is dropped.
    assert_eq!(dense(&encoding, &all[0]), [-1.0, 1.0]);
    assert_eq!(dense(&encoding, &all[2]), [4.0, 0.0]);
    assert_eq!((encoding.unit(), encoding.mean_cost()), (10.0, 2.0));
    assert_eq!(encoding, fit(&read("3,a,-4,0,blue,1\n3,b,2,1,pink,2")[..2]));
}

#[test]
fn context_gives_z_scores_neighbours_and_position() {
    let text = "day,item,x,price\n1,0,1,1\n1,1,3,2\n2,0,7,1\n2,1,5,2\n";
    let (all, mut options) = (scenarios(text, columns()), EncodingOptions::default());
    (options.context, options.ordered) = (true, true);
    let found = dense(&Encoding::fit(&all, options).unwrap(), &all[1]);
    let (scaled, position) = (5f32.sqrt().recip(), 3f32.sqrt() / 2.0);
    let expected = [
        [3.0 * scaled, 1.0, 1.0, 1.0, -1.0, -1.0, -position],
        [scaled, -1.0, 1.0, 1.0, -1.0, -1.0, position],
    ];
    assert_eq!(found.len(), 14);
    assert!(found.iter().zip(expected.concat()).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?}");
}

#[test]
fn items_that_nothing_tells_apart_get_an_output_each() {
    let text = "day,item,x,price\n1,a,1,1\n1,b,1,2\n2,b,3,1\n3,b,2,1\n3,c,2,1\n";
    let all = scenarios(text, columns());
    let encoding = fit(&all[..2]);
    let input = encoding.encode(&all[1].instance).unwrap();
    assert_eq!((encoding.heads(), input.rows(), input.row_and_head(0)), (2, 1, (0, 1)));
    refused(encoding.encode(&all[2].instance), &["item `c`", "model.per_item"]);
}

#[test]
fn a_wide_one_hot_matrix_is_stored_without_its_zeros() {
    let line = |row: usize| format!("{},{},kind-{},{row}", row / 32, row % 32, row % 32);
    let all = scenarios(&lines("day,item,kind,price", 0..64, line), columns());
    let encoding = fit(&all);
    assert_eq!(encoding.encode(&all[0].instance).unwrap().stored_values(), 32);
    let sums = dense(&encoding, &all[0]);
    assert!(sums.chunks(32).all(|row| (row.iter().sum::<f32>() - 1.0).abs() < 1e-6));
}

#[test]
fn one_outlier_stays_finite() {
    let all = scenarios("day,item,x,price\n1,a,1,1\n1,b,2,2\n2,a,1e300,1\n2,b,1,2\n", columns());
    assert_eq!(dense(&fit(&all[..1]), &all[1]), [1e4, -1.0]);
}
