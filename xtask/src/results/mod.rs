//! `cargo xtask results`: the tables of docs/benchmarks/results.md.

mod published;
mod rivals;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use apoc_search::{Comparison, MethodResult};
use clap::ValueEnum;
use datasets::generate::Grid;

use crate::Outcome;
use crate::bench::Rig;
use crate::experiment::{
    Lab, NON_NEGATIVE, Scale, Setup, TuningTable, is_among, markdown, root, versus,
};

const SEEDS: usize = 3;
/// The studies without rivals can afford more.
const STUDY_SEEDS: usize = 5;
const RIVALS: [&str; 12] = [
    "l2",
    "spo-plus",
    "dbb",
    "neural-sort",
    "qptl",
    "intopt",
    "pfy",
    "imle",
    "nce",
    "ltr-listwise",
    "ltr-pairwise",
    "pg",
];
const ONE_MODEL: [&str; 3] = ["train.models=1", "train.refit=false", "train.smoothing=false"];
const NO_CONTEXT: [&str; 1] = ["model.context=false"];

#[derive(clap::Args)]
pub struct Results {
    /// The parts to run [default: all]
    parts: Vec<Section>,
    /// Only the tasks whose name contains this, or one of several with commas between
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// Leave out these methods on the tasks whose name contains the text, like Twitter:intopt
    #[arg(long, value_name = "TEXT:METHOD", value_delimiter = ',')]
    without: Vec<String>,
    /// Where the tables and the finished cells go; a second run continues from them
    #[arg(long, value_name = "DIR", default_value = "runs/results")]
    out: PathBuf,
    /// A Python that has pandas and LightGBM [default: a new environment under target/peers]
    #[arg(long, value_name = "FILE")]
    python: Option<PathBuf>,
    /// Use this apoc binary, and build none
    #[arg(long, value_name = "FILE")]
    apoc: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// The default search on the five published files, beside LightGBM and the best simple rule
    Published,
    /// What history, inputs, trees and blending each add on those files
    Predictors,
    /// The policies against random search, without any test data
    Policies,
    /// Every method on every task
    Methods,
    /// The default search, l2 and SPO+ on machine scheduling
    Scheduling,
    /// What the rows, the search, the context and the averaging each add
    Ablation,
    /// The search on the paper's eight features alone
    NoContext,
}

impl Results {
    pub fn run(&self) -> Outcome {
        let lab = Lab::open(&self.out, self.apoc.as_deref())?;
        let wanted = |section| self.parts.is_empty() || self.parts.contains(&section);
        if wanted(Section::Published) {
            let rig = Rig::new(lab.apoc.clone(), self.python.clone(), 1)?;
            lab.publish("published.md", &published::beside_rivals(&lab, &rig, &self.only)?)?;
        }
        if wanted(Section::Predictors) {
            lab.publish("predictors.md", &published::ablation(&lab, &self.only)?)?;
        }
        if wanted(Section::Policies) {
            lab.publish("policies.md", &policies(&lab)?)?;
        }
        if wanted(Section::Methods) {
            lab.publish("methods.md", &methods(&lab, &self.only, &self.without)?)?;
        }
        if wanted(Section::Scheduling) {
            lab.publish("scheduling.md", &scheduling(&lab)?)?;
        }
        if wanted(Section::Ablation) {
            lab.publish("ablation.md", &ablation(&lab)?)?;
        }
        if wanted(Section::NoContext) {
            lab.publish("no-context.md", &without_context(&lab)?)?;
        }
        Ok(())
    }
}

fn energy(k: usize) -> Setup {
    Setup::new(format!("SEM-O max {k}"), "energy").with(&[format!("problem.k={k}")])
}

fn tasks() -> Vec<(Setup, Scale)> {
    let mut tasks: Vec<_> = [5, 15, 25].map(|k| (energy(k), Scale::Mean)).into();
    tasks.extend([
        (Setup::new("SEM-O min 15", "energy-buyer"), Scale::Mean),
        (Setup::new("SEM-O knapsack", "energy-knapsack"), Scale::Mean),
        (Setup::new("Polynomial knapsack", "knapsack"), Scale::Percent),
        (Setup::new("Grid 1", "grid-1"), Scale::Percent),
        (Setup::new("Grid 4", "grid-4"), Scale::Percent),
        (Setup::new("Grid 8", "grid-8"), Scale::Percent),
        (Setup::new("Portfolio", "portfolio"), Scale::Mean),
        (Setup::new("Twitter", "twitter").with(&NON_NEGATIVE), Scale::Total),
    ]);
    tasks
}

/// A row per task. The best is bold, and those whose paired interval from it includes 0 are italic.
fn methods(lab: &Lab, only: &str, without: &[String]) -> Outcome<String> {
    let names = [&["apoc"], &RIVALS[..]].concat();
    let header = |first: &str, rest: &[&str]| {
        [first].iter().chain(rest).map(ToString::to_string).collect::<Vec<_>>()
    };
    let mut regrets = vec![header("Task", &[&names[..], &["random"]].concat())];
    let mut margins =
        vec![header("Task", &["apoc", "Best rival", "apoc − best rival", "apoc − l2"])];
    let mut tuning = TuningTable::default();
    for (setup, scale) in tasks().into_iter().filter(|task| is_among(&task.0.name, only)) {
        let is_left_out = |name: &str| {
            let mut rules = without.iter().filter_map(|rule| rule.split_once(':'));
            rules.any(|(task, method)| setup.name.contains(task) && method == name)
        };
        let wanted: Vec<_> = names.iter().copied().filter(|name| !is_left_out(name)).collect();
        let all = lab.compare(&setup, &wanted, SEEDS)?;
        tuning.add(&setup.name, &all);
        let mean = |method: &MethodResult| scale.of(&all, all.regret(method)).0;
        let cell = |name: &&str| match all.methods.iter().find(|method| method.name == *name) {
            None if is_left_out(name) => "not run".into(),
            None => "–".into(),
            Some(method) if method.name == all.best().name => format!("**{:.2}**", mean(method)),
            Some(method) if all.behind_best(method).interval[0] <= 0.0 => {
                format!("*{:.2}*", mean(method))
            }
            Some(method) => format!("{:.2}", mean(method)),
        };
        let chance = format!("{:.2}", mean(&all.chance));
        regrets.push(
            [setup.name.clone()]
                .into_iter()
                .chain(names.iter().map(cell))
                .chain([chance])
                .collect(),
        );

        let [ours, rivals @ ..] = &all.methods[..] else { continue };
        let Some(rival) = rivals.iter().min_by(|a, b| mean(a).total_cmp(&mean(b))) else {
            continue;
        };
        let [to_rival, to_l2] = [rival, &rivals[0]].map(|other| versus(scale, &all, ours, other));
        margins.push(vec![
            setup.name,
            scale.regret(&all, ours),
            rival.name.clone(),
            to_rival,
            to_l2,
        ]);
    }
    Ok([markdown(&regrets), markdown(&margins), tuning.markdown()].join("\n"))
}

fn scheduling(lab: &Lab) -> Outcome<String> {
    let all =
        lab.compare(&Setup::new("Scheduling", "scheduling"), &["apoc", "l2", "spo-plus"], SEEDS)?;
    let mut rows = vec![["Method", "Regret", "Less apoc's"].map(String::from).to_vec()];
    for method in all.methods.iter().chain([&all.chance]) {
        let gap = versus(Scale::Mean, &all, method, &all.methods[0]);
        rows.push(vec![method.name.clone(), Scale::Mean.regret(&all, method), gap]);
    }
    let mut tuning = TuningTable::default();
    tuning.add("Scheduling", &all);
    Ok(markdown(&rows) + "\n" + &tuning.markdown())
}

/// Each row adds one thing to the row above, and shows the paired change.
fn ablation(lab: &Lab) -> Outcome<String> {
    let labels = [
        "l2, one model, no context",
        "+ pair and decision rows",
        "+ the search",
        "+ context",
        "+ smoothing, averaging, refitting",
    ];
    let mut rows: Vec<Vec<String>> =
        [""].iter().chain(&labels).map(|label| vec![label.to_string()]).collect();
    let mut tuning = TuningTable::default();
    // The grid's features describe the whole instance, so it has no context to add.
    for (setup, scale, has_context) in
        [(energy(15), Scale::Mean, true), (Setup::new("Grid 8", "grid-8"), Scale::Percent, false)]
    {
        let single = setup.variant("one model", &ONE_MODEL);
        let bare =
            if has_context { single.variant("no context", &NO_CONTEXT) } else { single.clone() };
        let steps = [
            (&bare, "l2"),
            (&bare, "atgp-mixed"),
            (&bare, "apoc"),
            (&single, "apoc"),
            (&setup, "apoc"),
        ];
        let steps: Vec<Comparison> = steps
            .iter()
            .map(|(setup, method)| lab.compare(setup, &[method], SEEDS))
            .collect::<Outcome<_>>()?;
        rows[0].extend([setup.name.clone(), "Change".into()]);
        for (position, step) in steps.iter().enumerate() {
            tuning.add(&setup.name, step);
            let change = position
                .checked_sub(1)
                .map(|above| versus(scale, step, step.best(), steps[above].best()));
            rows[position + 1].extend([
                format!("{:.2}", scale.of(step, step.regret(step.best())).0),
                change.unwrap_or_default(),
            ]);
        }
    }
    Ok(markdown(&rows) + "\n" + &tuning.markdown())
}

fn without_context(lab: &Lab) -> Outcome<String> {
    let mut plain = vec![vec!["Context off".to_owned()], vec!["apoc".to_owned()]];
    for setup in [5, 15, 25].map(energy) {
        let result =
            lab.compare(&setup.variant("no context", &NO_CONTEXT), &["apoc"], STUDY_SEEDS)?;
        plain[0].push(setup.name);
        plain[1].push(Scale::Mean.regret(&result, result.best()));
    }
    Ok(markdown(&plain))
}

/// This study picks a default, so it uses data of its own: SEM-O without its test days, and grids
/// from another seed than the benchmarks'.
fn policies(lab: &Lab) -> Outcome<String> {
    let path = |name: &str| lab.folder.join(name);
    let on = |setup: Setup, name: &str| {
        setup.with(&[format!(
            "data.path={}",
            toml::Value::from(path(name).to_string_lossy().as_ref())
        )])
    };
    let prices = fs::read_to_string(root().join("datasets/sem-o.csv"))
        .map_err(|_| "run `cargo xtask fetch-data sem-o` first")?;
    let mut days = HashSet::new();
    let early = prices.split_inclusive('\n').take_while(|line| {
        days.insert(line.split(',').next());
        // The header, 552 training days and 79 validation days.
        days.len() <= 1 + 552 + 79
    });
    fs::write(path("early.csv"), early.collect::<String>())?;
    let mut tasks = vec![(
        on(energy(15).variant("early", &["data.split=[0.6,0.1,0.3]"]), "early.csv"),
        Scale::Mean,
    )];
    for degree in [4, 8] {
        let name = format!("grid-{degree}.csv");
        Grid::new(77)
            .degree(degree)
            .instances(2250)
            .write(std::io::BufWriter::new(fs::File::create(path(&name))?))?;
        tasks.push((
            on(Setup::new(format!("Grid {degree} other seed"), "grid-8"), &name),
            Scale::Percent,
        ));
    }
    let mut rows =
        vec![["Task", "random", "reinforce − random", "ppo2 − random"].map(String::from).to_vec()];
    for (setup, scale) in tasks {
        let run = |policy: &str| {
            lab.compare(
                &setup.variant(policy, &[format!("search.policy={policy}")]),
                &["apoc"],
                STUDY_SEEDS,
            )
        };
        let control = run("random")?;
        let mut row = vec![
            setup.name.clone(),
            format!("{:.2}", scale.of(&control, control.regret(control.best())).0),
        ];
        for policy in ["reinforce", "ppo2"] {
            row.push(versus(scale, &control, run(policy)?.best(), control.best()));
        }
        rows.push(row);
    }
    Ok(markdown(&rows))
}
