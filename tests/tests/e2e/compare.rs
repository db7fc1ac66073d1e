use end_to_end::{Scratch, number, uniform};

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
    // It is never narrower than the plain interval, where t is 2.131450.
    let plain = each.iter().map(|day| (day - mean).powi(2)).sum::<f64>() / 15.0;
    let half = f64::max(3.182446 * (variance / 4.0).sqrt(), 2.131450 * (plain / 16.0).sqrt());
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

#[test]
fn what_tuning_chose_is_saved_and_reported() {
    let scratch = Scratch::with_prices();
    // The rate is far too low, so the grid must be widened to find a good one.
    let result = scratch.json(
        "compare config.toml --set compare.seeds=2 --set compare.methods=[l2,pg] \
         --set train.learning_rate=0.0001 --out run",
    );
    let (l2, pg) = (&result["methods"][0], &result["methods"][1]);
    assert!(number(l2, "/tuned/choices/0/chosen") > 16.0 * 0.0001, "{l2}");
    assert!(number(l2, "/validation/mean") < 0.5 * number(l2, "/tuned/untuned_validation"), "{l2}");
    assert_eq!(pg["tuned"]["choices"][0]["name"], "sigma");
    assert!(result["random"]["tuned"].is_null());

    let text = |file| String::from_utf8(scratch.read(file)).unwrap();
    let table = text("run/comparison.csv");
    assert!(table.lines().next().unwrap().ends_with(",chosen,at_edge,untuned_validation"));
    let rate = number(l2, "/tuned/choices/0/chosen");
    assert!(table.lines().nth(1).unwrap().contains(&format!("learning_rate = {rate}")), "{table}");
    assert!(text("run/report.html").contains("with the defaults"));
}

#[test]
fn non_negative_costs_hold_for_every_method_and_in_a_saved_model() {
    let scratch = Scratch::default();
    // Costs curve steeply with the load, so a line through them predicts negative cycles.
    let mut rows = String::from("day,item,from,to,load,cost\n");
    let arcs = ["ab", "ac", "bc", "cb", "bd", "cd"];
    for (row, arc) in arcs.iter().cycle().take(6 * 60).enumerate() {
        let (load, (from, to)) = (uniform(row), arc.split_at(1));
        rows += &format!("{},{arc},{from},{to},{load:.3},{:.3}\n", row / 6, load.powi(6));
    }
    scratch.write("rows.csv", rows);
    scratch.write(
        "config.toml",
        "[data]\npath = 'rows.csv'\ninstance = 'day'\nitem = 'item'\ntarget = 'cost'\n\
         split = [20, 10, 30]\n[problem]\nkind = 'shortest-path'\nfrom = 'from'\nto = 'to'\n\
         source = 'a'\ndestination = 'd'\n[model]\nkind = 'linear'\ncontext = false\n\
         [train]\nepochs = 50\npatience = 0\nfixed_rate = true\n[loss]\nkind = 'l2'\n\
         [compare]\nseeds = 1\nmethods = ['l2', 'spo-plus', 'atgp-mixed']\n",
    );
    for non_negative in [false, true] {
        let flags = format!("--set problem.non_negative={non_negative} --force --out run");
        let compared = scratch.ok(&format!("compare config.toml {flags}"));
        scratch.ok(&format!("train config.toml {flags}"));
        assert_eq!(compared.contains("unproven"), !non_negative, "{compared}");
        let evaluated = scratch.json("evaluate run rows.csv");
        assert_eq!(number(&evaluated, "/test/unproven") == 0.0, non_negative, "{evaluated}");
    }
}

#[test]
fn many_series_on_one_day_are_one_sample() {
    let scratch = Scratch::default();
    // From shop to shop a cost rises with `x`, and within a shop it falls, which misleads l2.
    let mut rows = String::from("day,shop,item,x,cost\n");
    for row in 0..10 * 16 * 4 {
        let (level, offset) = (20.0 * uniform(9000 + row / 4), uniform(row));
        rows += &format!(
            "{},s{},{},{:.3},{:.3}\n",
            row / 64,
            row / 4 % 16,
            row % 4,
            level + offset,
            level - offset
        );
    }
    scratch.write("rows.csv", rows);
    scratch.write(
        "config.toml",
        "[data]\npath = 'rows.csv'\ninstance = 'day'\nseries = 'shop'\nitem = 'item'\ntarget = 'cost'\n\
         features = ['x']\nsplit = [0.7, 0.2, 0.1]\n[problem]\nkind = 'top-k'\nk = 1\nsense = 'min'\n\
         [model]\nkind = 'linear'\n[train]\nepochs = 20\nfixed_rate = true\n\
         [compare]\nseeds = 1\nmethods = ['l2', 'atgp-mixed']\n",
    );
    let result = scratch.json("compare config.toml --out run");
    let l2 = &result["methods"][0];
    assert!(number(l2, "/behind_best/mean") > 0.1, "{result}");
    assert_eq!((&result["samples"], &l2["verdict"]), (&1.into(), &"too-few".into()));
    assert!(String::from_utf8(scratch.read("run/report.html")).unwrap().contains("cannot tell"));
}
