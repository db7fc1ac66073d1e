use datasets::{KnapsackSpec, Wide};

use super::*;

const WIDE: &str = "day,sun,wind_a,wind_b,price_b,price_a\n2,8,3,4,40,30\n1,7,1,2,20,10\n";
const LONG: &str = "day,item,wind,sun,price\n1,a,1,7,10\n1,b,2,7,20\n2,a,3,8,30\n2,b,4,8,40\n";

pub(super) fn wide(instance: &str, target: &str, item_columns: &[&str]) -> Columns {
    let mut columns = Columns::new(instance, target);
    let wide = columns.wide.insert(Wide::default());
    wide.item_columns = item_columns.iter().map(|&name| name.into()).collect();
    columns
}

#[test]
fn a_wide_table_gives_the_long_ones_result() {
    let long = meaning(&scenarios(LONG, columns()));
    for (target, wind) in [("price_*", "wind_*"), ("PRICE", "wind")] {
        assert_eq!(meaning(&scenarios(WIDE, wide("day", target, &[wind]))), long);
    }
}

#[test]
fn new_rows_need_no_targets_and_may_be_numbered() {
    let schema = schema("x0,x1,c0,c1,c2\n1,2,3,4,5\n", wide("", "c*", &[]));
    let found = schema.due(&table("x1,x0\n7,6\n9,8\n"), None).unwrap().instances;
    assert_eq!((found[1].id(), items(&found[1])), ("1", vec!["0", "1", "2"]));
    assert_eq!(found[1].features(), [8.0, 9.0].repeat(3));
    refused(schema.scenarios(&table("x0,x1,c0,c2\n1,2,3,5\n")), &["no column \"c1\""]);
    refused(
        schema.scenarios(&table("x0,x1,c0,c1,c2\n1,2,3,4,5\n1,2,3,oops,5\n")),
        &["line 3", "oops"],
    );
}

#[test]
fn a_bare_star_takes_the_columns_without_another_part() {
    let (text, mut columns) =
        ("day,fold,sun,a,b\n1,val,7,1,2\n2,train,8,3,4\n", wide("day", "*", &[]));
    (columns.features, columns.ignored) = (Some(vec!["sun".into()]), vec!["fold".into()]);
    let parts = divided(text, columns, &Split::Column("fold".into())).unwrap();
    assert_eq!(parts.train[0].truth.costs(), [3.0, 4.0]);
}

#[test]
fn an_items_table_joins_by_name_or_position_and_is_saved() {
    let best = |items: &str| -> datasets::Result<f64> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, items).unwrap();
        let mut columns = wide("day", "price_*", &["wind_*"]);
        columns.wide.as_mut().unwrap().items = Some(file.path().into());
        let problem = ProblemSpec::Knapsack(KnapsackSpec::new("weight", 2.0));
        let schema = saved(&fitted(&table(WIDE), columns, problem)?);
        drop(file);
        Ok(-schema.scenarios(&table(WIDE))?.scenarios[0].truth.tasks()[0].cost())
    };
    assert_eq!(best("item;weight\na;1,5\nb;2,5\n").unwrap(), 10.0);
    // The table's first target is b's.
    assert_eq!(best("weight\n1.5\n2.5\n").unwrap(), 20.0);
    refused(best("weight\n1\n"), &["1 rows", "2 columns"]);
}

#[test]
fn a_pattern_of_forecasts_is_read_per_item() {
    let columns = wide("day", "price_*", &[]);
    let (schema, found) = (schema(WIDE, columns.clone()), scenarios(WIDE, columns));
    assert_eq!(schema.values(&table(WIDE), "wind_*", &found).unwrap(), [[1.0, 2.0], [3.0, 4.0]]);
    refused(fitted(&table(WIDE), wide("day", "cost", &[]), cheapest(1)), &["`cost_*`"]);
}
