//! Ours and the peers in turn, on the same data, network, batch size and step count.

use serde_json::json;

use super::rig::{Contest, Rig};
use super::{Rows, limits};
use crate::Outcome;
use crate::measure::{Timing, field};

/// What the peers do not do either.
const PLAIN: &str = "train.patience=0 train.smoothing=false model.context=false";

pub fn epochs(rig: &Rig) -> Outcome<Rows> {
    let mut contests = Vec::new();
    let mut peer = rig.peer()?;
    for ([first, second], batch, epochs) in
        [([500, 300], 16, 5), ([500, 300], 1, 3), ([64, 64], 16, 30)]
    {
        let mut contest = Contest::new(format!("Epoch, {first}-{second}, batches of {batch}"));
        let each = |all: Timing| Timing { seconds: all.seconds / f64::from(epochs), ..all };
        let settings = format!(
            "{PLAIN} loss.kind=l2 model.hidden=[{first},{second}] train.batch_size={batch} train.epochs={epochs}"
        );
        for _ in 0..rig.repeats {
            contest.add("apoc", each(rig.job("train", "paper/energy", &settings, 1)?.training()?));
            for (side, onednn) in [("PyTorch", false), ("PyTorch, oneDNN", true)] {
                let request = json!({"work": "epochs", "hidden": [first, second], "batch": batch, "epochs": epochs, "onednn": onednn});
                contest.add(side, peer.time(&request)?.map(each));
            }
            // A batch may be multiplied in pieces, so its best rate is that of the best piece.
            let pieces = [1, 4, 16].into_iter().filter(|&days| days <= batch);
            let products =
                pieces.map(|days| limits::products(&[8, first, second], 48 * days, 48 * 552));
            let seconds = products.fold(f64::INFINITY, f64::min);
            contest.add("Products alone", Timing { seconds, regret: None, megabytes: 0.0 });
        }
        contests.push(contest);
    }
    Ok(Contest::table(&contests))
}

pub fn search(rig: &Rig) -> Outcome<Rows> {
    let mut paper = Contest::new("The paper's search");
    let mut reach = Contest::new("To the regret at which PyTorch ends");
    let mut peer = rig.peer()?;
    let settings = format!(
        "{PLAIN} train.epochs=10 train.fixed_rate=true search.gamma=1 search.rounds=4 search.samples=6 search.trial_share=0.5"
    );
    for _ in 0..rig.repeats {
        paper.add("apoc", rig.job("search", "paper/energy", &settings, 2)?.until("l2 baseline")?);
        let request =
            json!({"work": "search", "epochs": 10, "rounds": 4, "samples": 6, "share": 0.5});
        let theirs = peer.time(&request)?.ok_or("PyTorch did not run")?;
        paper.add("PyTorch", theirs);

        // Only fold 0 is the validation data.
        let reached = |line: &str| {
            field(line, "regret")
                .filter(|&regret| field(line, "fold") == Some(0.0) && Some(regret) <= theirs.regret)
        };
        let ran =
            rig.job_until("search", "energy", "model.kind=mlp", 2, |line| reached(line).is_some())?;
        let last = ran.log.last().and_then(|(seconds, line)| Some((*seconds, reached(line)?)));
        let timing =
            last.map(|(seconds, regret)| Timing { seconds, regret: Some(regret), ..ran.whole });
        reach.add("apoc, default search", timing);
        reach.add("PyTorch", theirs);
    }
    Ok(Contest::table(&[paper, reach]))
}

pub fn spo_plus(rig: &Rig) -> Outcome<Rows> {
    let mut contests = Vec::new();
    let mut peer = rig.peer()?;
    for (name, config, epochs) in [("grid", "grid-4", 20), ("knapsack", "energy-knapsack", 2)] {
        let mut contest = Contest::new(format!("SPO+, {name}, {epochs} epochs"));
        let settings = format!(
            "{PLAIN} loss.kind=spo-plus model.kind=linear train.batch_size=32 train.learning_rate=0.02 train.epochs={epochs}"
        );
        for _ in 0..rig.repeats {
            contest.add("apoc", rig.job("train", config, &settings, 1)?.training()?);
            for solver in ["gurobi", "or-tools"] {
                let request =
                    json!({"work": "loop", "task": name, "epochs": epochs, "side": solver});
                contest.add(&format!("PyEPO, {solver}"), peer.time(&request)?);
            }
        }
        contests.push(contest);
    }
    Ok(Contest::table(&contests))
}

/// A `work` whose every side runs in Python.
pub fn within_python<const N: usize>(rig: &Rig, work: &str, sides: [&str; N]) -> Outcome<Rows> {
    let (mut contest, mut peer) = (Contest::new(format!("Python {work}")), rig.peer()?);
    for side in sides.iter().cycle().take(N * rig.repeats) {
        contest.add(side, peer.time(&json!({"work": work, "side": side}))?);
    }
    Ok(Contest::table(&[contest]))
}
