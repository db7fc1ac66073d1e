use super::*;

fn split(text: &str, split: Split) -> datasets::Result<Splits> {
    divided(text, columns(), &split)
}

fn sizes(count: usize, shares: [f64; 3]) -> datasets::Result<[usize; 3]> {
    let text = lines("day,item,price", (0..count).rev(), |day| format!("{day},a,1"));
    let Splits { train, validation, test, .. } = split(&text, Split::Shares(shares))?;
    let order = [ids(&train), ids(&validation), ids(&test)].concat();
    assert!(order.into_iter().eq((0..count).map(|day| day.to_string())));
    Ok([train.len(), validation.len(), test.len()])
}

#[test]
fn shares_split_oldest_first() {
    assert_eq!(sizes(789, [0.7, 0.1, 0.2]).unwrap(), [552, 79, 158]);
    assert_eq!(sizes(150, [0.7, 0.1, 0.2]).unwrap(), [105, 15, 30]);
    assert_eq!(sizes(10, [5.0, 2.0, 3.0]).unwrap(), [5, 2, 3]);
    assert_eq!(sizes(10, [0.8, 0.2, 0.0]).unwrap(), [8, 2, 0]);
    assert_eq!(sizes(3, [0.7, 0.1, 0.2]).unwrap(), [1, 1, 1]);
    assert_eq!(sizes(2, [0.7, 0.1, 0.2]).unwrap(), [1, 1, 0]);
    assert_eq!(sizes(5, [0.05, 0.5, 0.45]).unwrap(), [1, 2, 2]);
}

#[test]
fn a_split_that_cannot_train_is_refused() {
    refused(sizes(1, [0.7, 0.1, 0.2]), &["leaves none"]);
    refused(sizes(10, [0.8, 0.0, 0.2]), &["none for validation"]);
    refused(sizes(10, [0.7, 0.2, 0.2]), &["sum to 1", "10 instances"]);
    refused(sizes(10, [1.2, -0.2, 0.0]), &["data.split"]);
    refused(sizes(10, [f64::NAN, 0.5, 0.5]), &["data.split"]);
}

#[test]
fn a_column_names_each_instances_part() {
    let by_column =
        |rows: &str| split(&format!("day,item,fold,price\n{rows}"), Split::Column("fold".into()));
    let parts = by_column("1,a,Valid,1\n2,a,test,1\n3,a,TRAIN,1\n").unwrap();
    assert_eq!(
        [ids(&parts.train), ids(&parts.validation), ids(&parts.test)],
        [["3"], ["1"], ["2"]]
    );
    refused(by_column("1,a,train,1\n1,b,test,1\n"), &["line 3", "changes within instance `1`"]);
    refused(by_column("1,a,train,1\n2,a,dev,1\n"), &["line 3", "`dev`"]);
}
