use datasets::ShortestPathSpec;

use super::*;

const ROADS: &str = "day,item,from,to,price
1,ab,A,B,1
1,bc,B,C,2
1,ac,A,C,5
2,ab,A,B,4
2,bc,B,C,4
2,ac,A,C,6
";

fn loader(trips: &str) -> (Loader, tempfile::NamedTempFile) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, trips).unwrap();
    let mut spec = ShortestPathSpec::new("from", "to", "", "");
    (spec.source, spec.destination, spec.trips) = (None, None, Some(file.path().into()));
    (Loader::new(columns(), ProblemSpec::ShortestPath(spec)), file)
}

fn routed(trips: &str) -> datasets::Result<Vec<Scenario>> {
    let (loader, file) = loader(trips);
    let schema = saved(&loader.solve(&table(ROADS))?.0);
    // A saved schema must not need the file.
    drop(file);
    Ok(schema.scenarios(&table(ROADS))?.scenarios)
}

fn optima(scenarios: &[Scenario]) -> Vec<Vec<f64>> {
    let each =
        |scenario: &Scenario| scenario.truth.tasks().iter().map(|task| task.cost()).collect();
    scenarios.iter().map(each).collect()
}

#[test]
fn a_trip_recurs_unless_it_names_its_instance() {
    let found = routed("source,destination,instance\nA,C,\nB,C,2\n").unwrap();
    assert_eq!(optima(&found), [vec![3.0], vec![6.0, 4.0]]);
    let found = routed("source,destination,instance\nB,C,2\n").unwrap();
    assert_eq!(ids(&found), ["2"]);
}

#[test]
fn trips_with_folds_split_by_trip() {
    let trips = "source,destination,fold\nA,C,test\nA,B,train\nB,C,validation\n";
    let (loader, _file) = loader(trips);
    let parts = loader.load(&table(ROADS), &Split::default()).unwrap().splits;
    assert_eq!(optima(&parts.train), [[1.0], [4.0]]);
    assert_eq!(optima(&parts.validation), [[2.0], [4.0]]);
    assert_eq!(optima(&parts.test), [[3.0], [6.0]]);
}

#[test]
fn a_faulty_trip_is_named() {
    refused(routed("trip,source,destination\nhome,A,Z\n"), &["trip `home`", "node `Z`"]);
    refused(routed("trip,source,destination\nback,C,A\n"), &["trip `back`"]);
    refused(routed("source,destination,instance\nA,C,9\n"), &["no trip belongs"]);
    refused(routed("source,destination\n"), &["no trips"]);
}
