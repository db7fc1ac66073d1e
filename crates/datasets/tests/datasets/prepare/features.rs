use std::f64::consts::TAU;

use super::*;

const TEXT: &str = "day,item,x,colour,open,empty,price
1,a,1.5,red,yes,,10
1,b,NA,blue,no,,20
2,a,3,green,,,30
";

#[test]
fn text_is_one_hot_and_booleans_are_numbers() {
    let found = scenarios(TEXT, columns());
    let rows = |day: usize| format!("{:?}", found[day].instance.features());
    assert_eq!(rows(0), "[1.5, 0.0, 0.0, 1.0, 1.0, NaN, 1.0, 0.0, 0.0, 0.0]");
    assert_eq!(rows(1), "[3.0, 0.0, 1.0, 0.0, NaN]");
}

#[test]
fn new_rows_may_reorder_add_and_respell_columns() {
    let schema = schema(TEXT, columns());
    let due =
        schema.due(&table("note,OPEN,item, Colour ,x,day\nhi,TRUE,a,RED,1.5,3\n"), None).unwrap();
    assert_eq!(due.instances[0].features(), [1.5, 0.0, 0.0, 1.0, 1.0]);
    assert_eq!(due.warnings, []);
}

#[test]
fn an_unseen_category_or_an_empty_cell_gets_a_warning() {
    let rows = table("day,item,x,colour,open\n3,a,1,red,no\n3,b,,pink,no\n");
    let due = schema(TEXT, columns()).due(&rows, None).unwrap();
    assert_eq!(due.instances[0].features()[6..9], [0.0; 3]);
    assert_eq!(due.warnings.len(), 2);
    assert!(due.warnings[0].message.starts_with("t.csv, line 3: `x` is missing in 1 of 2 rows"));
    assert!(due.warnings[1].message.contains("`colour` is empty or new"));
}

#[test]
fn a_missing_feature_and_the_target_as_one_are_refused_by_name() {
    let rows = table("day,item,x,open\n3,a,1,no\n");
    refused(schema(TEXT, columns()).due(&rows, None), &["no column \"colour\""]);
    let mut columns = columns();
    columns.features = Some(vec!["PRICE".into()]);
    refused(fitted(&table(TEXT), columns, cheapest(1)), &["`price` is the target"]);
}

#[test]
fn a_date_gives_the_phase_of_each_cycle_that_the_table_covers_twice() {
    let text = |last: &str| format!("day,item,at,price\n1,a,1970-01-02 06:00,1\n2,a,{last},2\n");
    let features = |last| scenarios(&text(last), columns())[0].instance.features().to_vec();
    let waves = |days: f64| [(TAU * 1.25 / days).sin(), (TAU * 1.25 / days).cos()];
    let expected = [waves(1.0), waves(7.0), waves(365.2425)].concat();
    for (last, count) in [("1970-01-03", 2), ("1970-06-01", 4), ("1972-06-01", 6)] {
        let found = features(last);
        assert_eq!(found.len(), count);
        assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
    }
    let rows = table("day,item,at\n3,a,soon\n");
    refused(schema(&text("1970-01-03"), columns()).due(&rows, None), &["`at` held dates"]);
}

#[test]
fn a_pattern_never_takes_in_the_target() {
    let mut columns = columns();
    columns.features = Some(vec!["p*".into()]);
    let schema = schema("day,item,p1,p2,q,price\n1,a,1,2,3,4\n", columns);
    assert!(schema.feature_columns().eq(["p1", "p2"]));
}

#[test]
fn free_text_is_refused() {
    let text = lines("day,item,note,price", 0..1001, |row| format!("{row},a,note {row},1"));
    refused(fitted(&table(&text), columns(), cheapest(1)), &["`note` has 1001"]);
}

#[test]
fn only_features_that_give_the_target_away_are_lookalikes() {
    let text = lines("day,item,kind,cents,copy,forecast,rare,price", 0..60, |row: i32| {
        let price = row * row % 23 + 1;
        let copy = if row == 7 { 9000 } else { price };
        let (forecast, rare) = (price + row % 7, i32::from(row == 3));
        let kind = ["u", "v", "w"][row as usize % 3];
        format!(
            "{},{},{kind},{},{copy},{forecast},{rare},{price}",
            row / 3,
            row % 3,
            5 - 100 * price
        )
    });
    for sense in [Sense::Min, Sense::Max] {
        let problem = ProblemSpec::TopK(TopKSpec::new(1, sense));
        let schema = fitted(&table(&text), columns(), problem).unwrap();
        let found = schema.scenarios(&table(&text)).unwrap().scenarios;
        assert_eq!(schema.lookalikes(&found), ["cents", "copy"]);
        assert_eq!(schema.lookalikes(&found[..1]), [""; 0]);
    }
}
