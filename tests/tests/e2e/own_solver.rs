//! Decisions from the user's own LP file or program.

use end_to_end::{CONFIG, Scratch};
use serde_json::{Value, json};

const TRAIN: &str =
    "train config.toml --out run --set model.kind=linear --set loss.kind=l2 --set train.epochs=2";

#[test]
fn a_linear_programs_other_variables_are_printed() {
    let here = Scratch::default();
    here.write("m.lp", "Maximize\n a + b + 4 rest - 7\nSubject To\n all: a + b + rest = 10\nBounds\n a <= 6\n b <= 1\nEnd\n");
    let days = (0..10).map(|day| format!("{day},a,9,1\n{day},b,1,1\n"));
    here.write("t.csv", "day,variable,price,open\n".to_owned() + &days.collect::<String>());
    here.ok("init t.csv --lp m.lp --features variable --out config.toml");
    let solved = &here.json("solve config.toml")["instances"][0];
    assert_eq!(
        (&solved["decision"], &solved["objective"]),
        (&json!({"a": 6.0, "rest": 4.0}), &json!(63.0))
    );
    assert_eq!(&here.json("solve config.toml --set data.available=open")["instances"][0], solved);

    here.ok(&format!("{TRAIN} --set train.epochs=100"));
    std::fs::remove_file(here.path("m.lp")).unwrap();
    assert_eq!(here.ok("decide run t.csv").lines().count(), 21);
    assert!(here.ok("decide run t.csv --all-variables").ends_with("\n9,rest,,4\n"));
    assert_eq!(here.json("decide run t.csv")["variables"][0]["item"], "rest");
}

#[cfg(unix)]
#[test]
fn a_model_runs_only_the_command_that_it_is_given() {
    // Whatever the prices, it takes the slot that is its argument.
    let solver = r#"touch started; while read -r ask; do
        id=${ask#*\"id\":}; echo "{\"id\":${id%%[,\}]*},\"decision\":{\"$1\":1}}"; done"#;
    let here = Scratch::with_prices();
    here.write("my solver.sh", solver);
    let problem = "kind = \"command\"\ncommand = [\"sh\", \"my solver.sh\", \"0\"]";
    here.write("config.toml", CONFIG.replace("kind = \"top-k\"\nk = 2", problem));
    here.ok(TRAIN);
    std::fs::remove_file(here.path("started")).unwrap();
    here.refuses("decide run prices.csv", &["--command"]);
    here.refuses("evaluate run prices.csv", &["--command"]);
    assert!(!here.path("started").exists());

    let given = |args: &str| -> Value {
        let output = here
            .command(args)
            .args(["--json", "--command", "sh 'my solver.sh' 3"])
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    };
    assert_eq!(given("decide run prices.csv")["rows"][3]["decision"], 1.0);
    assert_eq!(given("evaluate run prices.csv")["decisions"], 60);
}
