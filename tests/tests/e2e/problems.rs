use end_to_end::{Scratch, number, uniform};
use serde_json::json;

const DATA: &str = "[data]\npath = 'rows.csv'\ninstance = 'day'\nitem = 'item'\ntarget = 'value'\n";
const PATHS: &str = "[problem]\nkind = 'shortest-path'\nfrom = 'from'\nto = 'to'\n";

#[test]
fn a_knapsack_takes_quantities_and_a_capacity_per_instance() {
    let scratch = Scratch::default();
    let rows = "day,item,value,price,cash\n1,a,0.1,60,100\n1,b,0.08,50,100\n1,c,0.07,50,100\n2,a,0.1,60,70\n2,b,-0.2,5,70\n";
    scratch.write("rows.csv", rows);
    let problem = "[problem]\nkind = 'knapsack'\nweight = 'price'\nquantity = 'price'\ncapacity = { column = 'cash' }\n";
    scratch.write("config.toml", format!("{DATA}{problem}"));
    let solved = scratch.json("solve config.toml");
    assert_eq!(solved["instances"][0]["decision"], json!({"b": 1.0, "c": 1.0}));
    assert_eq!(solved["instances"][1]["decision"], json!({"a": 1.0}));
    assert!((number(&solved, "/instances/0/objective") - 7.5).abs() < 1e-12);
}

/// A ring of four towns with roads both ways, whose times follow from their lengths.
fn roads(scratch: &Scratch) {
    let mut rows = String::from("day,item,from,to,length,value\n");
    for day in 0..30 {
        for (arc, ends) in ["ab", "bc", "cd", "da", "ba", "cb", "dc", "ad"].iter().enumerate() {
            let length = 1.0 + 9.0 * uniform(day * 8 + arc);
            rows += &format!(
                "{day},{ends},{},{},{length:.2},{:.2}\n",
                &ends[..1],
                &ends[1..],
                2.0 * length
            );
        }
    }
    scratch.write("rows.csv", rows);
    scratch.write(
        "trips.csv",
        "source,destination,fold\na,c,train\nb,d,train\nc,a,validation\nd,b,test\n",
    );
    scratch.write(
        "config.toml",
        format!(
            "{DATA}{PATHS}trips = 'trips.csv'\n[model]\nkind = 'linear'\n[train]\nepochs = 100\n"
        ),
    );
}

#[test]
fn new_trips_are_routed_in_order() {
    let scratch = Scratch::default();
    roads(&scratch);
    assert!(
        number(
            &scratch.json(
                "train config.toml --set loss.kind=l2 --set data.features=[length] --out run"
            ),
            "/test/normalized"
        ) < 0.01
    );
    scratch.write(
        "today.csv",
        "day,item,from,to,length\nx,cd,c,d,1\nx,ad,a,d,9\nx,bc,b,c,1\nx,ab,a,b,1\n",
    );
    scratch.write("new.csv", "trip,source,destination\nhome,a,d\n");
    let routes = scratch.ok("decide run today.csv --trips new.csv");
    let steps: Vec<&str> = routes.lines().map(|line| line.rsplit_once(',').unwrap().0).collect();
    assert_eq!(steps, ["instance,trip,step,item", "x,home,1,ab", "x,home,2,bc", "x,home,3,cd"]);
}

#[test]
fn a_method_that_does_not_apply_says_why() {
    let scratch = Scratch::default();
    roads(&scratch);
    scratch.refuses("train config.toml --set loss.kind=neural-sort", &["top-k"]);
    let result = scratch.json(
        "compare config.toml --set compare.seeds=1 --set compare.methods=[neural-sort,spo-plus]",
    );
    assert!(result["skipped"][0]["reason"].as_str().unwrap().contains("top-k"));
    assert_eq!(result["methods"][0]["name"], "spo-plus");
}

#[test]
fn an_impossible_trip_is_named() {
    let scratch = Scratch::default();
    scratch.write("config.toml", format!("{DATA}{PATHS}source = 'home'\ndestination = 'work'\n"));
    scratch.write("rows.csv", "day,item,from,to,value\nmon,1,work,home,1\n");
    scratch.refuses("solve config.toml", &["mon", "home", "work"]);
    scratch.write(
        "rows.csv",
        "day,item,from,to,value\nmon,1,home,work,1\nmon,2,work,pub,-3\nmon,3,pub,work,1\n",
    );
    scratch.refuses("solve config.toml", &["mon", "cycle", "pub"]);
}
