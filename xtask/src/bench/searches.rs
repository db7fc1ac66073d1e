//! The search of an MLP with each kind of problem, beside the top-k search on the same table.

use std::fmt::Write;
use std::path::Path;

use super::rig::Rig;
use super::{Rows, duration, median};
use crate::Outcome;
use crate::experiment::root;
use crate::measure::measure;

const PRICES: &str = "instance = 'date'\nperiod = 'day'\ntarget = 'OT'\nordered = true\n\
    features = ['date', 'System load forecast', 'Zonal COMED load foecast']\n\
    lags = [1, 2, 7]\ndelay = 1";
const PLAYERS: &str = "instance = 'instance'\nitem = 'item'\ntarget = 'target'\n\
    features = ['salary', 'position', 'starter', 'team', 'opponent', 'home', 'instance']\n\
    lags = [1, 2, 7]\ndelay = 1";
const STORAGE: &str = "kind = 'storage'\ncapacity = 4\npower = 1\nefficiency = 0.9\nwear_cost = 2";
const PROGRAM: &str = "kind = 'linear-program'\nfile = 'battery.lp'\nvariables = 'net_{}'";
const LINE_UP: &str = "kind = 'selection'
sense = 'max'
limits = [
    { exactly = 8 },
    { sum = 'salary', max = 50000 },
    { where = { position = ['PG', 'PG/SG', 'PG/SF'] }, min = 1 },
    { where = { position = ['SG', 'PG/SG', 'SG/SF'] }, min = 1 },
    { where = { position = ['SF', 'SG/SF', 'SF/PF', 'PG/SF'] }, min = 1 },
    { where = { position = ['PF', 'SF/PF', 'PF/C'] }, min = 1 },
    { where = { position = ['C', 'PF/C'] }, min = 1 },
    { where = { position = ['PG', 'SG', 'PG/SG', 'SG/SF', 'PG/SF'] }, min = 3 },
    { where = { position = ['SF', 'PF', 'SG/SF', 'SF/PF', 'PF/C', 'PG/SF'] }, min = 3 },
]";

/// The line-up is left out without a table of `players`.
pub fn beside_top_k(rig: &Rig, players: Option<&Path>) -> Outcome<Rows> {
    std::fs::write(rig.scratch.path().join("battery.lp"), battery()?)?;
    let batteries = vec![("storage", STORAGE), ("the same as an LP file", PROGRAM)];
    let mut tables = vec![(root().join("datasets/PJM.csv"), PRICES, 4, batteries)];
    if let Some(path) = players {
        tables.push((std::path::absolute(path)?, PLAYERS, 8, vec![("line-up", LINE_UP)]));
    }
    let header = ["Table", "Problem", "CPU time", "Ratio", "Test regret", "l2's"];
    let mut rows = vec![header.map(String::from).to_vec()];
    for (path, data, k, others) in tables {
        let top_k = format!("kind = 'top-k'\nk = {k}\nsense = 'max'");
        let sides = [vec![("top-k", top_k.as_str())], others].concat();
        let mut runs = vec![Vec::new(); sides.len()];
        for seed in 0..rig.repeats {
            for ((_, problem), runs) in sides.iter().zip(&mut runs) {
                let path = toml::Value::from(path.to_string_lossy().as_ref());
                let config = format!(
                    "[data]\npath = {path}\n{data}\n[problem]\n{problem}\n[model]\nkind = 'mlp'"
                );
                runs.push(search(rig, &config, seed)?);
            }
        }
        let figure = |side: usize, at: usize| median(runs[side].iter().map(|run| run[at]));
        for (side, (name, _)) in sides.iter().enumerate() {
            rows.push(vec![
                path.file_name().unwrap_or_default().to_string_lossy().into(),
                (*name).into(),
                duration(figure(side, 0)),
                format!("{:.2}", figure(side, 0) / figure(0, 0)),
                format!("{:.2}", figure(side, 1)),
                format!("{:.2}", figure(side, 2)),
            ]);
        }
    }
    Ok(rows)
}

/// The CPU seconds of a whole process on one thread, its test regret, and its baseline's.
fn search(rig: &Rig, config: &str, seed: usize) -> Outcome<[f64; 3]> {
    std::fs::write(rig.scratch.path().join("task.toml"), config)?;
    let mut apoc = rig.apoc();
    apoc.args("search task.toml --json --force --out run --threads 1 --seed".split(' '));
    apoc.arg(seed.to_string());
    let ran = measure(apoc, |_| false)?;
    let regret =
        |at: &str| ran.printed.pointer(at).and_then(|value| value.as_f64()).unwrap_or(f64::NAN);
    Ok([ran.cpu_seconds, regret("/test/mean"), regret("/baseline/test/mean")])
}

/// [`STORAGE`] for 24 hours, in which the price of hour `t` belongs to `net_t`.
fn battery() -> Outcome<String> {
    let (mut objective, mut rows, mut bounds) = (String::new(), String::new(), String::new());
    let (stored, drawn) = (0.9_f64.sqrt(), 0.9_f64.sqrt().recip());
    for t in 0..24 {
        let before = if t > 0 { format!("- level_{}", t - 1) } else { String::new() };
        write!(objective, " - 2 sold_{t}")?;
        writeln!(rows, "net_{t} - sold_{t} + bought_{t} = 0\nbought_{t} + sold_{t} <= 1")?;
        writeln!(rows, "level_{t} {before} - {stored} bought_{t} + {drawn} sold_{t} = 0")?;
        writeln!(bounds, "net_{t} free\nlevel_{t} <= 4")?;
    }
    Ok(format!("Maximize\n{objective}\nSubject To\n{rows}Bounds\n{bounds}End\n"))
}
