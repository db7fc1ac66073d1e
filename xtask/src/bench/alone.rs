//! apoc against itself, each time as a whole process.

use std::fs::{self, File};
use std::io::BufWriter;

use datasets::generate::Knapsack;

use super::Rows;
use super::rig::{Contest, Rig};
use crate::Outcome;
use crate::experiment::root;
use crate::measure::measure;

pub fn threads(rig: &Rig) -> Outcome<Rows> {
    let mut contest = Contest::new("Default search, SEM-O");
    for _ in 0..rig.repeats {
        contest.add("two threads", rig.job("search", "energy", "model.kind=mlp", 2)?.whole);
        contest.add("one thread", rig.job("search", "energy", "model.kind=mlp", 1)?.whole);
    }
    Ok(Contest::table(&[contest]))
}

pub fn scaling(rig: &Rig) -> Outcome<Rows> {
    let mut contest = Contest::new("Pair and decision rows, 10 epochs");
    let sizes = [(500, 50), (5000, 50), (500, 500)];
    let path = |(instances, items)| rig.scratch.path().join(format!("{instances}x{items}.csv"));
    for size in sizes {
        Knapsack::new(0)
            .instances(size.0)
            .items(size.1)
            .write(BufWriter::new(File::create(path(size))?))?;
    }
    let loss = rig.scratch.path().join("loss.json");
    let term = |rows| atgp_loss::Term::new(rows).weighted(0.5);
    let rows = [atgp_loss::Component::pairs(6), atgp_loss::Component::decisions(4, 0.35, 1.0)];
    let losses = [apoc_search::Candidate::new(atgp_loss::Recipe::new(rows.map(term)), 0.002)];
    fs::write(&loss, serde_json::json!({"version": 1, "losses": losses}).to_string())?;
    for size in sizes.into_iter().cycle().take(sizes.len() * rig.repeats) {
        let settings = format!(
            "data.path={} loss.from={} problem.capacity={} data.split=[0.7,0.1,0.2] model.kind=mlp \
             train.epochs=10 train.patience=0 train.models=1 train.refit=false",
            path(size).display(),
            loss.display(),
            size.1
        );
        let side = format!("{} instances of {} items", size.0, size.1);
        contest.add(&side, rig.job("train", "knapsack", &settings, 1)?.whole);
    }
    Ok(Contest::table(&[contest]))
}

/// It takes minutes, so it runs once.
pub fn daily(rig: &Rig) -> Outcome<Rows> {
    let mut contest = Contest::new("Default search, daily portfolio");
    contest.add(
        "two threads",
        rig.job(
            "search",
            "portfolio",
            "model.kind=mlp data.path=../datasets/portfolio-daily.csv",
            2,
        )?
        .whole,
    );
    Ok(Contest::table(&[contest]))
}

pub fn decide(rig: &Rig) -> Outcome<Rows> {
    rig.job("train", "energy", "train.epochs=1 train.models=4", 2)?;
    let prices = fs::read_to_string(root().join("datasets/sem-o.csv"))?;
    fs::write(
        rig.scratch.path().join("day.csv"),
        String::from_iter(prices.split_inclusive('\n').take(49)),
    )?;
    let mut contest = Contest::new("Deciding one day of SEM-O");
    for _ in 0..10 * rig.repeats {
        let mut apoc = rig.apoc();
        apoc.args(["decide", "run", "day.csv"]);
        contest.add("whole process", measure(apoc, |_| false)?.whole);
    }
    Ok(Contest::table(&[contest]))
}
