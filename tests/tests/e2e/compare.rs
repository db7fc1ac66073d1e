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
fn an_interval_is_the_one_that_the_saved_regrets_give() {
    let scratch = Scratch::with_prices();
    let result = scratch.json(
        "compare config.toml --set compare.seeds=1 --set compare.methods=[l2] \
         --set data.split=[38,6,16] --out run",
    );
    let saved: serde_json::Value = serde_json::from_slice(&scratch.read("run/seeds.json")).unwrap();
    let each = saved["comparison"]["chance"]["test"][0]["each"].clone();
    let each: Vec<f64> = serde_json::from_value(each).unwrap();
    // Sixteen days make four blocks, and t is 3.182446 with three degrees of freedom.
    let blocks: Vec<f64> = each.chunks(4).map(|block| block.iter().sum::<f64>() / 4.0).collect();
    let mean = blocks.iter().sum::<f64>() / 4.0;
    let variance = blocks.iter().map(|block| (block - mean).powi(2)).sum::<f64>() / 3.0;
    let half = 3.182446 * (variance / 4.0).sqrt();
    for (end, expected) in [(0, (mean - half).max(0.0)), (1, mean + half)] {
        let shown = number(&result, &format!("/random/interval/{end}"));
        assert!(half > 0.0 && (shown - expected).abs() < 1e-4 * half, "{shown} against {expected}");
    }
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
