use end_to_end::{Scratch, prices, uniform};
use serde_json::{Value, json};

fn names(findings: &Value) -> Vec<&str> {
    findings.as_array().unwrap().iter().map(|own| own["name"].as_str().unwrap()).collect()
}

#[test]
fn it_says_what_it_guessed_and_what_is_open() {
    let here = Scratch::with_prices();
    let found = here.json("init prices.csv");
    let guessed =
        ["instance", "item", "target", "ordered", "features"].map(|key| format!("data.{key}"));
    assert_eq!(names(&found["guessed"])[..5], guessed);
    assert_eq!(names(&found["open"]), ["problem.k", "problem.sense"]);
    assert_eq!((&found["confirmed"], &found["config"]), (&json!(false), &json!("prices.toml")));
    here.refuses("search prices.toml", &["prices.toml", "`k` is missing"]);

    let text = String::from_utf8(here.read("prices.toml")).unwrap();
    here.write("prices.toml", text.replace("# k = 4", "k = 2").replace("# sense", "sense"));
    assert_eq!(here.ok("solve prices.toml"), here.ok("solve config.toml"));
}

#[test]
fn flags_settle_everything_and_the_path_follows_the_config() {
    let here = Scratch::with_prices();
    let found = here.json(
        "init prices.csv --k 2 --sense min --exclude LOAD --out a/b/c.toml --set train.epochs=3",
    );
    assert_eq!((names(&found["open"]), names(&found["left_out"])), (vec![], vec!["load"]));
    assert_eq!(found["confirmed"], true);
    let text = found["text"].as_str().unwrap();
    for line in ["path = \"../../prices.csv\"", "features = [\"slot\", \"wind\"]", "epochs = 3"] {
        assert!(text.lines().any(|own| own == line), "{line} is not in {text}");
    }
    assert_eq!(here.ok("solve a/b/c.toml"), here.ok("solve config.toml"));
}

#[test]
fn it_finds_a_budget_and_a_route() {
    let here = Scratch::default();
    here.write(
        "s.csv",
        "day,name,cost,budget,profit\n1,a,2,3,5\n1,b,2,3,7\n2,a,2,4,1\n2,b,2,4,2\n",
    );
    here.ok("init s.csv --capacity budget");
    assert_eq!(here.json("solve s.toml")["instances"][0]["decision"], json!({"b": 1.0}));
    here.write(
        "r.csv",
        "day,from,to,minutes\n1,7,8,1\n1,8,9,1\n1,7,9,3\n2,7,8,5\n2,8,9,5\n2,7,9,4\n",
    );
    here.ok("init r.csv --source 7 --destination 9");
    assert_eq!(here.json("solve r.toml")["instances"][1]["objective"], 4.0);
}

#[test]
fn it_overwrites_nothing_and_writes_nothing_wrong() {
    let here = Scratch::with_prices();
    here.refuses("init prices.csv --out config.toml", &["already exists", "--force"]);
    here.refuses("init prices.csv --out prices.csv --force", &["the table itself"]);
    here.refuses("init prices.csv --target prize", &["did you mean \"price\""]);
    here.refuses("init prices.csv --features wind,sun --k 2 --sense min", &["\"sun\""]);
    here.refuses("init prices.csv --k 7 --sense min", &["only 6 items"]);
    assert!(here.ok("init prices.csv --out -").contains("target = \"price\""));
    assert!(!here.path("prices.toml").exists());
    assert_eq!(here.read("prices.csv"), prices(0..60).as_bytes());
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Scratch::default().ok(&format!("completions {shell}"));
        assert!(script.contains("decide") && script.contains("verbatim"), "{shell}");
    }
}

#[test]
fn it_lists_the_other_columns_that_could_be_the_target() {
    let here = Scratch::default();
    let table = |header: &str, row: &dyn Fn(usize) -> String| {
        let rows = (0..96).map(|at| {
            let [a, b, c] = [1, 2, 3].map(|salt| (90.0 * uniform(3 * at + salt)).round());
            format!("{},{a},{b},{c}\n", row(at))
        });
        here.write("t.csv", format!("{header}\n{}", rows.collect::<String>()));
        here.json("init t.csv --force")
    };
    let hour = |at: usize| format!("2024-01-0{} {:02}:00", 1 + at / 24, at % 24);
    let prices = table("time,DE price,FR price,load forecast", &hour);
    assert_eq!(
        prices["notes"][0],
        json!({"name": "data.target", "text": "It could also be \"DE price\""})
    );
    assert_eq!(names(&prices["left_out"]), ["DE price"]);
    assert!(
        prices["text"].as_str().unwrap().contains("# It could also be \"DE price\".\ntarget =")
    );

    let player = |at: usize| format!("{},2024-01-{:02},p{}", at / 8, 1 + at / 4, at % 8);
    let squad = table("GW,kickoff,name,total_points,minutes,value", &player);
    let text = squad["text"].as_str().unwrap();
    assert!(
        text.contains("\ntarget = \"total_points\"") && text.contains("\ninstance = \"GW\""),
        "{text}"
    );
    assert_eq!(names(&squad["notes"]), ["data.instance", "data.target"]);

    let offers = table("day,product,a,b,profit", &|at| format!("{},p{}", at / 8, at % 2));
    assert!(
        offers["notes"][0]["text"].as_str().unwrap().contains("\"product\" repeats"),
        "{offers}"
    );
}
