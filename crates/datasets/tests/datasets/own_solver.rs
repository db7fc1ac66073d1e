//! Problems that the user brings: an LP file or a command.

use std::fs;
use std::sync::Arc;

use datasets::table::{Format, Table};
use datasets::{Columns, CommandSpec, Loader, OwnSolver, ProblemSpec, Schema};
use pto_solvers::{Sense, TopK};
use serde_json::{Value, json};
use tempfile::tempdir;

const SALES: &str = "Maximize\n café + market + 4 contract - 7\nSubject To\n \
                     stock: café + market + contract = 10\nBounds\n market <= 6\n café <= 1\nEnd";
const HISTORY: &str = "day,outlet,stock,region,price\n\
                       1,market,10,north,5\n1,café,10,south,9\n\
                       2,café,3,south,2\n2,market,3,north,5\n\
                       3,market,10,north,1\n3,café,10,south,1\n";

fn table(text: &str) -> Table {
    Table::from_bytes("history.csv", text.as_bytes(), &Format::default()).unwrap()
}

fn infer(history: &str, problem: Value) -> datasets::Result<Schema> {
    let mut columns = Columns::new("day", "price");
    columns.item = Some("outlet".into());
    let problem: ProblemSpec = serde_json::from_value(problem).unwrap();
    Ok(Loader::new(columns, problem).solve(&table(history))?.0)
}

/// Reads `model` from a file that is gone afterwards.
fn with_program(history: &str, model: &[u8], mut problem: Value) -> datasets::Result<Schema> {
    let folder = tempdir().unwrap();
    let file = folder.path().join("sales.lp");
    fs::write(&file, model).unwrap();
    (problem["kind"], problem["file"]) = (json!("linear-program"), json!(file));
    infer(history, problem)
}

fn stored(schema: &Schema) -> Schema {
    serde_json::from_str(&serde_json::to_string(schema).unwrap()).unwrap()
}

fn objectives(schema: &Schema, history: &str) -> datasets::Result<Vec<f64>> {
    let scenarios = schema.scenarios(&table(history))?.scenarios;
    Ok(scenarios.iter().map(|scenario| -scenario.truth.tasks()[0].cost()).collect())
}

#[test]
fn a_stored_schema_carries_its_program_and_reads_sides_from_columns() {
    let windows: Vec<u8> = SALES.chars().map(|letter| letter as u8).collect();
    for model in [SALES.as_bytes(), &windows] {
        let problem = json!({"rhs": {"stock": {"column": "stock"}}, "time_limit": 100});
        let schema = stored(&with_program(HISTORY, model, problem).unwrap());
        assert!(schema.feature_columns().eq(["region"]));
        assert_eq!(objectives(&schema, HISTORY).unwrap(), [44.0, 8.0, 33.0]);
        let instances = schema.due(&table(HISTORY), None).unwrap().instances;
        let same = |a: usize, b: usize| {
            Arc::ptr_eq(&instances[a].problems()[0], &instances[b].problems()[0])
        };
        assert!(same(0, 2) && !same(0, 1));
    }
}

#[test]
fn a_programs_errors_name_the_file_or_the_instance() {
    let misspelt = HISTORY.replace("2,market", "2,Market");
    for (history, model, problem, says) in [
        (HISTORY, "min\n x * y\nend", json!({}), "sales.lp: line 2: the model is quadratic"),
        (&misspelt, SALES, json!({}), "instance `2`, in "),
        (&misspelt, SALES, json!({}), "such as `market`"),
        (HISTORY, SALES, json!({"rhs": {"stock": -1}}), "constraint `stock` cannot hold"),
        (HISTORY, SALES, json!({"rhs": {"stok": 1}}), "no constraint named `stok`"),
        (HISTORY, SALES, json!({"time_limit": 0}), "problem.time_limit is 0"),
        (HISTORY, "max\n café + market\nend", json!({}), "instance `1`: the model is unbounded"),
    ] {
        let schema = with_program(history, model.as_bytes(), problem);
        let message =
            schema.and_then(|schema| objectives(&schema, history)).unwrap_err().to_string();
        assert!(message.contains(says), "{message}");
    }
    let absent = infer(HISTORY, json!({"kind": "linear-program", "file": "absent.lp"}));
    assert!(absent.unwrap_err().to_string().starts_with("absent.lp: cannot be read"));
    let mut schema = with_program(HISTORY, SALES.as_bytes(), json!({})).unwrap();
    assert!(schema.allow_command(["solver"]).unwrap_err().to_string().contains("leave out"));
}

#[test]
#[cfg(unix)]
fn a_stored_schema_starts_only_the_command_that_is_allowed() {
    let script = |decision: &str, log: &str| {
        format!(
            r#"while read -r line; do id=${{line#*\"id\":}}; echo "$line" >> {log}
               echo "{{\"id\":${{id%%,*}},\"decision\":{decision}}}"; done"#
        )
    };
    let folder = tempdir().unwrap();
    let log = folder.path().join("requests");
    fs::write(folder.path().join("solver.sh"), script("[1,0]", "requests")).unwrap();
    let problem = json!({
        "kind": "command", "command": ["sh", "solver.sh"], "directory": folder.path(),
        "sense": "max", "columns": ["stock", "region"],
    });
    let schema = infer(HISTORY, problem).unwrap();
    assert_eq!(objectives(&schema, HISTORY).unwrap(), [9.0, 2.0, 1.0]);
    let data = r#""data":{"stock":[3.0,3.0],"region":["south","north"]}"#;
    assert!(fs::read_to_string(&log).unwrap().contains(data));
    fs::remove_file(&log).unwrap();

    // Not even a model file that claims the permission has it.
    let mut edited = serde_json::to_value(&schema).unwrap();
    edited["command"] = json!({"argv": ["sh", "solver.sh"], "directory": folder.path()});
    edited["problem"]["fitted"] = edited["command"].clone();
    for mut loaded in [stored(&schema), serde_json::from_value(edited).unwrap()] {
        assert!(objectives(&loaded, HISTORY).unwrap_err().to_string().contains("--command"));
        assert!(loaded.due(&table(HISTORY), None).is_err());
        loaded.allow_command(["sh", "-c", &script("[0,1]", "/dev/null")]).unwrap();
        assert_eq!(objectives(&loaded, HISTORY).unwrap(), [5.0, 5.0, 1.0]);
    }
    assert!(!log.exists());
}

#[test]
fn a_problem_from_outside_the_library_gets_each_instances_columns() {
    let mut spec = CommandSpec::new(["never-started"], Sense::Max);
    spec.columns = vec!["stock".into()];
    let solver = OwnSolver::new(|items, columns| {
        let k = if columns["stock"][0] == 10.0 { 2 } else { 1 };
        Arc::new(TopK::new(items.len(), k, Sense::Max).unwrap())
    });
    let loader = Loader::new(Columns::new("day", "price"), ProblemSpec::Command(spec));
    let (schema, _) = loader.with_solver(Some(solver)).solve(&table(HISTORY)).unwrap();
    assert_eq!(objectives(&schema, HISTORY).unwrap(), [14.0, 5.0, 2.0]);
}
