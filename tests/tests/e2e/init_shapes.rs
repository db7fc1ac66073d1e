//! Tables whose columns' names mislead `init`.

use std::fmt::Write;

use end_to_end::{Scratch, number, uniform};

use crate::cases::{case, solved};

#[test]
fn a_constant_is_no_target() {
    let here = case("init-constant-target");
    here.ok("init prices.csv --k 2h --sense min");
    let days = here.json("solve prices.toml")["instances"].take();
    for (day, cost) in [0.5042, 0.4936, 0.4933, 0.4585].into_iter().enumerate() {
        assert!((number(&days[day], "/objective") - cost).abs() < 1e-9, "{days}");
    }
    // Nor is a column that changes only from one instance to the next.
    here.write("t.csv", "day,shop,x,cost\n1,a,1,5\n1,b,2,5\n2,a,4,6\n2,b,3,6\n");
    assert!(here.ok("init t.csv --out -").contains("\ntarget = \"x\"\n"));
}

#[test]
fn a_measurement_is_no_item() {
    let mut text = String::from("Date,Origin Zone ID,Destination Zone ID,Minutes,Longest Time\n");
    let arcs = || (0..6).flat_map(|from| (from + 1..6).map(move |to| (from, to)));
    for (row, (day, (from, to))) in
        (1..21).flat_map(|day| arcs().map(move |arc| (day, arc))).enumerate()
    {
        let (minutes, longest) = ((to - from) * (to - from), (900.0 * uniform(row)) as usize);
        writeln!(text, "2024-01-{day:02},{from},{to},{minutes},{longest}").unwrap();
    }
    let here = Scratch::default();
    here.write("roads.csv", text);
    let found = here.json("init roads.csv --target Minutes --source 0 --destination 5");
    let config = found["text"].as_str().unwrap();
    assert!(config.contains("\nfrom = \"Origin Zone ID\"\n"), "{config}");
    assert!(config.contains("\nitem = [\"Origin Zone ID\", \"Destination Zone ID\"]"), "{config}");
    for line in ["\nduplicates", "\nordered"] {
        assert!(!config.contains(line), "{config}");
    }
    assert!(solved(&here, "roads.toml").iter().all(|day| day.ends_with("= 5.00")));
}

/// A row per day and a column for each of `names`, of which the second is always the largest.
fn matrix(names: &[&str]) -> Scratch {
    let mut text = format!("Date,{}\n", names.join(","));
    for day in 1..29 {
        let cell = |at: usize| format!(",{:.2}", uniform(9 * day + at) + 50.0 * f64::from(at == 1));
        writeln!(text, "2023-02-{day:02}{}", (0..names.len()).map(cell).collect::<String>())
            .unwrap();
    }
    let here = Scratch::default();
    here.write("t.csv", text);
    here
}

#[test]
fn a_column_for_each_ticker_or_slot_is_offered_as_wide() {
    for (names, flags, best, is_ordered) in [
        (&["AAA", "BRK.B", "C", "DDD"][..], "", "BRK.B", false),
        (&["Close AAA", "Close BBB", "Volume AAA", "Volume BBB"], "", "BBB", false),
        (&["North", "South", "West"], "--target *", "South", false),
        (&["HE01", "HE02", "HE03", "load"], "", "02", true),
        (&["Hour 1", "Hour 2", "Hour 3"], "", "2", true),
        (&["00:00", "00:30", "01:00", "01:30"], "", "00:30", true),
    ] {
        let here = matrix(names);
        let found = here.json(&format!("init t.csv --k 1 --sense max {flags}"));
        let config = found["text"].as_str().unwrap();
        assert_eq!(config.contains("\nordered = true"), is_ordered, "{config}");
        let days = solved(&here, "t.toml");
        let is_right = |day: &String| day.contains(&format!(": {best} = 5"));
        assert!(days.len() == 28 && days.iter().all(is_right), "{config}{days:?}");
    }
    let here = matrix(&["AAA", "BBB", "CCC"]);
    here.ok("init t.csv --k 1 --sense max --set loss.kind=l2 --set model.kind=linear");
    here.ok("train t.toml --out run");
    for names in [["OPEN", "HIGH", "LOW", "CLOSE"], ["wind", "sun", "load", "price"]] {
        assert!(!matrix(&names).ok("init t.csv --out -").contains("\nwide"));
    }
}
