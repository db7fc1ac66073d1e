use end_to_end::{CONFIG, Scratch, prices};

#[test]
fn a_bad_setting_is_named_with_its_remedy() {
    let scratch = Scratch::with_prices();
    let cases: &[(&str, &[&str])] = &[
        ("data.path=gone.csv", &["gone.csv"]),
        ("data.target=prise", &["prices.csv", "prise", "price"]),
        ("data.features=[wind,price]", &["price", "target"]),
        ("data.split=[0.5,0.1,0.1]", &["data.split", "sum to 1"]),
        ("data.split=[1.0,0.0,0.0]", &["validation"]),
        ("problem.k=7", &["prices.csv", "line 2", "k is 7", "6 items"]),
        ("problem.k=1.5", &["problem.k", "whole number"]),
        ("problem.sense=up", &["up", "min", "max"]),
        ("model.hidden=[0]", &["model.hidden"]),
        ("model.hidden=[100000,100000]", &["limit", "model.hidden"]),
        ("train.epoch=3", &["unknown key `epoch`", "epochs"]),
        ("train.epochs=0", &["train.epochs"]),
        ("train.learning_rate=-1", &["train.learning_rate"]),
        ("loss.kind=l3", &["l3", "spo-plus", "atgp"]),
        ("loss.lambda=3", &["unknown key `lambda`"]),
        ("search.policy=greedy", &["greedy", "reinforce"]),
        ("search.samples=1", &["search.samples"]),
        ("epochs", &["section.key=value"]),
    ];
    for (setting, words) in cases {
        scratch.refuses(&format!("search config.toml --set {setting}"), words);
    }
}

#[test]
fn a_bad_config_file_is_named_with_the_line() {
    let scratch = Scratch::with_prices();
    scratch.refuses("train gone.toml", &["gone.toml"]);
    scratch.write("config.toml", CONFIG.replace("ordered", "orderd"));
    scratch
        .refuses("train config.toml", &["config.toml, line 7", "unknown key `orderd`", "ordered"]);
    scratch.write("config.toml", CONFIG.replace("sense = \"min\"", ""));
    scratch.refuses("train config.toml", &["config.toml", "`sense` is missing"]);
    scratch.write("config.toml", "[data\n");
    scratch.refuses("train config.toml", &["config.toml, line 1"]);
}

#[test]
fn a_bad_row_is_named_with_the_line() {
    let scratch = Scratch::with_prices();
    scratch.write("prices.csv", prices(0..60) + "60,0,0.5,0.5,cheap\n");
    scratch.refuses("train config.toml", &["prices.csv", "line 362", "price", "cheap"]);
    scratch.write("prices.csv", prices(0..60) + "59,0,0.5,0.5,40\n");
    scratch.refuses("train config.toml", &["line 362", "twice"]);
}

#[test]
fn a_damaged_or_newer_model_is_refused() {
    let scratch = Scratch::with_prices();
    scratch.ok("train config.toml --out run");
    let model = scratch.read("run/model.safetensors");
    for length in [0, 7, 100, model.len() - 1] {
        scratch.write("cut", &model[..length]);
        scratch.refuses("decide cut prices.csv", &["cut", "not a whole apoc model"]);
    }
    for at in [model.len() / 2, model.len() - 3] {
        let mut flipped = model.clone();
        flipped[at] ^= 1;
        scratch.write("flipped", flipped);
        scratch.refuses("decide flipped prices.csv", &["flipped", "not a whole apoc model"]);
    }
    let (mut newer, field) = (model, br#"\"version\":3"#);
    let at = newer.windows(field.len()).position(|window| window == field).unwrap();
    newer[at + field.len() - 1] = b'9';
    scratch.write("newer", newer);
    scratch.refuses("decide newer prices.csv", &["version 9", "newer apoc"]);
}

#[test]
fn a_feature_in_other_units_and_lags_by_position_get_a_warning() {
    let scratch = Scratch::with_prices();
    let warnings = |args: &str| String::from_utf8(scratch.run(args).stderr).unwrap();
    scratch.ok("train config.toml --out run");
    assert!(!warnings("decide run prices.csv").contains("far outside"));
    scratch.write("new.csv", "day,slot,wind,load\n61,0,0.5,40\n61,1,0.2,70\n");
    assert!(warnings("decide run new.csv").contains("instance `61`: `load` is far outside"));

    let lagged = "train config.toml --set data.lags=[1] --set data.delay=1";
    assert!(!warnings(lagged).contains("same position"));
    let unnamed = String::from_utf8(scratch.read("prices.csv")).unwrap().replacen("slot", "x", 1);
    scratch.write("prices.csv", unnamed);
    assert!(warnings(&format!("{lagged} --set data.item=")).contains("same position"));
}
