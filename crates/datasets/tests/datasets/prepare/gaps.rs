//! Missing targets and unavailable items.

use datasets::ShortestPathSpec;

use super::*;

const GAPS: &str = "day,item,fold,price
1,a,test,2
1,b,test,10
2,a,train,4
2,b,train,
3,a,validation,
3,b,validation,500
4,a,train,700
4,c,train,
5,a,test,
";

#[test]
fn an_instance_with_a_missing_target_is_left_out_and_named() {
    let found = schema(GAPS, columns()).scenarios(&table(GAPS)).unwrap();
    assert_eq!(ids(&found.scenarios), ["1"]);
    assert_eq!(found.incomplete, ["2", "3", "4", "5"]);
}

#[test]
fn filling_uses_the_training_part_alone() {
    let filled = |split: Split| {
        let loader = Loader::new(columns(), cheapest(1)).with_filled_targets(true);
        let schema = loader.load(&table(GAPS), &split).unwrap().schema;
        let found = saved(&schema).scenarios(&table(GAPS)).unwrap();
        assert_eq!(found.incomplete, ["5"]);
        assert!(found.scenarios.iter().map(|scenario| scenario.filled).eq([0, 1, 1, 1]));
        found.scenarios.iter().flat_map(|day| day.truth.costs().to_vec()).collect::<Vec<_>>()
    };
    let by_shares = filled(Split::Shares([2.0, 1.0, 1.0]));
    assert_eq!(by_shares, [2.0, 10.0, 4.0, 10.0, 3.0, 500.0, 700.0, 16.0 / 3.0]);
    let by_column = filled(Split::Column("fold".into()));
    assert_eq!(by_column, [2.0, 10.0, 4.0, 352.0, 352.0, 500.0, 700.0, 352.0]);
}

#[test]
fn an_unavailable_item_is_no_part_of_the_problem() {
    let text = "day,open,shut,price\n1,no,yes,\n1,yes,,5\n1,yes,,4\n2,no,yes,1\n";
    let [mut open, mut shut] = [(); 2].map(|()| Columns::new("day", "price"));
    (open.available, shut.unavailable) = (Some("open".into()), Some("shut".into()));
    for columns in [open, shut] {
        let found = scenarios(text, columns.clone());
        assert_eq!((found.len(), items(&found[0].instance)), (1, vec!["1", "2"]));
        assert_eq!(found[0].truth.tasks()[0].cost(), 4.0);
        let due = schema(text, columns).due(&table(text), None).unwrap();
        assert!(due.unavailable.iter().map(|item| item.row).eq([0, 3]));
    }
}

#[test]
fn a_route_goes_around_a_closed_arc() {
    let text = "day,item,from,to,open,price\n1,ab,A,B,1,1\n1,bc,B,C,0,1\n1,ac,A,C,1,9\n";
    let (mut columns, spec) = (columns(), ShortestPathSpec::new("from", "to", "A", "C"));
    columns.available = Some("open".into());
    let schema = fitted(&table(text), columns, ProblemSpec::ShortestPath(spec)).unwrap();
    assert_eq!(schema.feature_columns().count(), 0);
    assert_eq!(schema.scenarios(&table(text)).unwrap().scenarios[0].truth.tasks()[0].cost(), 9.0);
}

#[test]
fn an_unclear_mark_is_refused() {
    for mark in ["", "2"] {
        let (text, mut columns) =
            (format!("day,item,open,price\n1,a,1,1\n1,b,{mark},2\n"), columns());
        columns.available = Some("open".into());
        refused(solved(&text, columns), &["line 3", "`open`", "yes or no"]);
    }
}
