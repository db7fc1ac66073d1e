//! The default search is not behind what is simpler, however little there is to learn.

use std::fmt::Write;

use end_to_end::{Scratch, number, uniform};
use serde_json::Value;

use crate::sheet::folder;

/// A bell curve with a standard deviation of 1.
fn noise(seed: usize) -> f64 {
    2.0 * (0..3).map(|part| uniform(3 * seed + part) - 0.5).sum::<f64>()
}

/// Whether the model is significantly behind the better of l2 and the simple rule.
fn is_behind(result: &Value) -> bool {
    let rivals = result["evidence"]["methods"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|method| method["kind"] != "model");
    let best =
        rivals.min_by(|a, b| number(a, "/test/mean").total_cmp(&number(b, "/test/mean"))).unwrap();
    best["saving"]["interval"][1].as_f64().is_some_and(|most| most < 0.0)
}

#[test]
fn it_does_not_pay_to_trade_on_noise() {
    let mut table = String::from("week,stock,signal,gain\n");
    for row in 0..4800 {
        writeln!(
            table,
            "{},s{},{:.2},{:.2}",
            row / 8,
            row % 8,
            noise(row + 9000),
            2.0 * noise(row)
        )
        .unwrap();
    }
    let each = |line: &dyn Fn(usize) -> String| (0..8).map(line).collect::<String>();
    let program = format!(
        "max\n{}\nst\n{} = 1\n{}bounds\n{}end",
        each(&|at| format!(" + s{at} - 0.3 bought{at} - 0.3 sold{at}")),
        each(&|at| format!(" + s{at}")),
        each(&|at| format!("s{at} - bought{at} + sold{at} = 0.125\n")),
        each(&|at| format!("s{at} <= 0.25\n")),
    );
    let here = folder(
        &table,
        "instance = 'week'\nitem = 'stock'\ntarget = 'gain'",
        "kind = 'linear-program'\nfile = 'trade.lp'",
    );
    here.write("trade.lp", program);
    for seed in 0..5 {
        let result = here.json(&format!("search config.toml --seed {seed} --out run --force"));
        assert!(!is_behind(&result), "seed {seed}: {}", result["evidence"]);
    }
}

/// Table `number` of 100. They run from 6 instances to 600, and from pure noise to none.
fn generated(number: usize) -> Scratch {
    let instances = (6.0 * 100_f64.powf((number / 5) as f64 / 19.0)).round() as usize;
    let (signal, items) = ([0.0, 0.2, 0.5, 0.85, 1.0][number % 5], 8 + 8 * (number % 3));
    let mut table = String::from("day,item,x,z,value\n");
    for row in 0..instances * items {
        let draw = |stream: usize, at: usize| noise((4 * number + stream) * 20_000 + at);
        let (x, z, level) = (draw(0, row), draw(1, row), draw(2, row % items));
        let learnable = [level, level + x, x * z + x.abs(), level * (1.0 + 0.5 * z)][number % 4];
        let value = signal * learnable + (1.0 - signal) * draw(3, row);
        let value = if number % 7 < 2 { value.exp() } else { value };
        writeln!(table, "{},i{},{x:.3},{z:.3},{value:.4}", row / items, row % items).unwrap();
    }
    folder(
        &table,
        "instance = 'day'\nitem = 'item'\ntarget = 'value'",
        "kind = 'top-k'\nk = 3\nsense = 'max'",
    )
}

#[test]
#[ignore = "it runs a hundred searches"]
fn on_at_most_5_of_100_generated_tables_it_is_significantly_behind() {
    let search =
        |number| generated(number).json("search config.toml --set search.effort=normal --out run");
    let behind: Vec<usize> = (0..100).filter(|&number| is_behind(&search(number))).collect();
    println!("behind on {behind:?}");
    assert!(behind.len() <= 5, "{behind:?}");
}
