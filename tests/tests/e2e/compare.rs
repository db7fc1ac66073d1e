use end_to_end::{Scratch, number};

#[test]
fn every_method_beats_chance_and_is_saved_as_csv_and_json() {
    let scratch = Scratch::with_prices();
    let methods = ["l2", "spo-plus", "neural-sort", "atgp", "apoc-ppo2", "apoc"];
    let result = scratch.json(&format!(
        "compare config.toml --set compare.seeds=2 --set compare.methods=[{}] --out run",
        methods.join(",")
    ));
    for (method, name) in result["methods"].as_array().unwrap().iter().zip(methods) {
        let mean = number(method, "/test/mean");
        assert_eq!(method["name"], name);
        assert!(mean < 0.5 * number(&result, "/random/test/mean"), "{method}");
        assert!((number(method, "/interval/0")..=number(method, "/interval/1")).contains(&mean));
        assert_eq!(
            number(method, "/behind_best/mean") == 0.0,
            result["methods"]
                .as_array()
                .unwrap()
                .iter()
                .all(|other| number(other, "/test/mean") >= mean)
        );
    }
    assert_eq!(
        String::from_utf8(scratch.read("run/comparison.csv")).unwrap().lines().count(),
        methods.len() + 2
    );
    assert!(scratch.path("run/comparison.json").exists());
}

#[test]
fn a_comparison_needs_known_methods_and_test_data() {
    let scratch = Scratch::with_prices();
    scratch.refuses(
        "compare config.toml --set compare.methods=[l2,spo]",
        &["`spo`", "spo-plus", "apoc-reinforce"],
    );
    scratch.refuses("compare config.toml --set data.split=[0.8,0.2,0.0]", &["test"]);
}
