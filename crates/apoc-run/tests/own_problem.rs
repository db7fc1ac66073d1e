//! A problem from outside the library, with a cost that is not linear and with carried state.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use apoc_run::{Config, Job, Output, Verdict};
use datasets::OwnSolver;
use datasets::table::{Format, Table};
use pto_solvers::{Decision, Problem, Result, Sense, State};

/// Each tank is topped up before its unknown draw, and should then be left at a level of 10.
/// A miss costs its square, and stays in the tank for the next day.
#[derive(Debug)]
struct Tanks(usize);

impl Problem for Tanks {
    fn size(&self) -> usize {
        self.0
    }

    fn sense(&self) -> Sense {
        Sense::Min
    }

    fn is_linear(&self) -> bool {
        false
    }

    fn start(&self) -> State {
        vec![0.0; self.0]
    }

    fn decide(&self, draws: &[f64], levels: &State, decision: &mut Decision) -> Result<bool> {
        decision.clear();
        for (tank, (draw, level)) in draws.iter().zip(levels).enumerate() {
            decision.push(tank, (10.0 + draw - level).max(0.0));
        }
        Ok(true)
    }

    fn realize(&self, decision: &Decision, draws: &[f64], levels: &mut State) -> f64 {
        decision.add_to(levels, 1.0);
        levels.iter_mut().zip(draws).for_each(|(level, draw)| *level -= draw);
        levels.iter().map(|level| (level - 10.0).powi(2)).sum()
    }
}

const CONFIG: &str = "[data]\npath = 'draws'\ninstance = 'day'\nseries = 'farm'\nitem = 'tank'\ntarget = 'draw'\n\
    [problem]\nkind = 'command'\ncommand = ['none']\nsense = 'min'\n\
    [train]\nepochs = 60\n[search]\neffort = 'quick'\n[backtest]\nevery = 10\n";

fn job() -> Job<'static> {
    let uniform = |at: usize| ((at as f64 * 12.9898).sin() * 43_758.545_3).rem_euclid(1.0);
    let mut text = String::from("day,farm,tank,heat,draw\n");
    for row in 0..80 * 6 {
        let draw = 2.0 + 6.0 * uniform(2 * row + 1) + uniform(2 * row + 2);
        writeln!(
            text,
            "{},f{},t{},{:.3},{draw:.3}",
            row / 6,
            row / 3 % 2,
            row % 3,
            uniform(2 * row + 1)
        )
        .unwrap();
    }
    let mut job = Job::default();
    job.table = Some(Table::from_bytes("draws", text.as_bytes(), &Format::default()).unwrap());
    job.solver = Some(OwnSolver::new(|tanks, _| Arc::new(Tanks(tanks.len()))));
    job
}

#[test]
fn each_method_is_back_tested_with_its_own_state() {
    let (folder, mut job) = (tempfile::tempdir().unwrap(), job());
    job.output = Output::In(folder.path().into());
    let result = job.backtest(&Config::parse(CONFIG, Path::new("tanks"), &[]).unwrap()).unwrap();
    assert_eq!((result.refits, result.evidence.decisions), (4, 80));
    assert!(result.evidence.hindsight.abs() < 1e-12);
    assert_eq!(result.evidence.baseline().unwrap().verdict, Some(Verdict::Gain));

    // The levels are followed here from the saved decisions alone, across refits and apart by farm.
    let saved = std::fs::read_to_string(folder.path().join("baselines.csv")).unwrap();
    for (column, method) in (3..).zip(&result.evidence.methods) {
        let (mut levels, mut total) = (HashMap::<_, f64>::new(), 0.0);
        for cells in saved.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
            let level = levels.entry((cells[0].contains("f1"), cells[1])).or_default();
            *level += cells[column].parse::<f64>().unwrap() - cells[2].parse::<f64>().unwrap();
            total += (*level - 10.0).powi(2);
        }
        assert!((total - method.total).abs() < 1e-6 * total, "{}: {total}", method.name);
    }
}

#[test]
fn a_loss_that_needs_a_linear_objective_says_so() {
    let config = Config::parse(CONFIG, Path::new("tanks"), &["loss.kind=spo-plus".into()]).unwrap();
    let error = job().train(&config).unwrap_err().to_string();
    assert!(error.contains("`spo-plus` needs an objective that is linear"), "{error}");
}
