//! The five published files: the default search beside its rivals, and what its parts add.

use std::fs;

use apoc_run::load_losses;
use apoc_search::{Candidate, Estimate, ModelOptions};
use atgp_loss::Recipe;

use super::rivals;
use crate::Outcome;
use crate::bench::Rig;
use crate::experiment::{Lab, Setup, Tested, is_among, markdown};

const SEEDS: usize = 3;
/// Each file's name, config and country.
const FILES: [(&str, &str, &str); 5] = [
    ("PJM", "pjm", "United States"),
    ("Nord Pool", "nord-pool", "Norway"),
    ("Carbon", "carbon", "United Kingdom"),
    ("Bikes", "bikes", "United States"),
    ("Traffic", "traffic", "United States"),
];
const ONE_MODEL: [&str; 2] = ["train.models=1", "train.refit=false"];
/// As many and as short trials as the default rounds have.
const RANDOM_ROUNDS: [&str; 4] =
    ["search.policy=random", "search.rounds=2", "search.samples=4", "search.trial_share=0.12"];
const NO_HISTORY: [&str; 2] = ["data.history=false", "data.delay="];

/// The labels of [`variants`].
const VARIANTS: [&str; 11] = [
    "1. A network on the columns",
    "2. With history",
    "3. With history and the other inputs",
    "4. Trees with history",
    "5. The quick search without history",
    "6. The quick search",
    "7. The default search's largest part",
    "8. The default search",
    "9. Without the rounds",
    "10. With random sampling in their place",
    "11. With holidays",
];
/// What is added, and the numbers of the variants without it and with it.
const ADDITIONS: [(&str, usize, usize); 9] = [
    ("History, to a network", 1, 2),
    ("History, to the quick search", 5, 6),
    ("The other inputs", 2, 3),
    ("Trees for the network", 2, 4),
    ("Blending", 7, 8),
    ("Normal effort for quick", 6, 8),
    ("The rounds, to the fixed list", 9, 8),
    ("The rounds for random sampling", 10, 8),
    ("Holidays", 8, 11),
];

fn setups(only: &str) -> impl Iterator<Item = Setup> {
    let wanted = FILES.into_iter().filter(move |file| is_among(file.0, only));
    wanted.map(|(name, config, _)| Setup::new(name, config))
}

fn seeded(fit: impl Fn(usize) -> Outcome<Tested>) -> Outcome<Vec<Tested>> {
    (0..SEEDS).map(fit).collect()
}

pub fn beside_rivals(lab: &Lab, rig: &Rig, only: &str) -> Outcome<String> {
    let row = |cells: &[&str]| cells.iter().map(ToString::to_string).collect::<Vec<_>>();
    let mut regrets =
        vec![row(&["File", "Test days", "apoc", "LightGBM", "Centred", "Rule", "Which rule"])];
    let mut margins = vec![row(&["File", "apoc − LightGBM", "apoc − centred", "apoc − rule"])];
    let mut times = vec![row(&["CPU s", "apoc", "LightGBM", "Centred"])];
    for setup in setups(only) {
        let ours = seeded(|seed| lab.fit("search", &setup, seed))?;
        let test = |name, centred| {
            lab.once(&setup, name, || rivals::test(lab, rig, &setup, SEEDS, centred))
        };
        let (plain, centred) = (test("rivals", false)?, test("centred rivals", true)?);
        let sides =
            [&ours[..], &plain.lightgbm, &centred.lightgbm, std::slice::from_ref(&plain.rule)];
        let line = |cells: &[String]| [std::slice::from_ref(&setup.name), cells].concat();
        let (days, figures) = (plain.rule.regrets.len(), sides.map(|side| figure(regret(side))));
        let rule = std::slice::from_ref(&plain.rule_name);
        regrets.push(line(&[&[days.to_string()], &figures[..], rule].concat()));
        let gaps = sides[1..].iter().map(|rival| difference(&ours, rival));
        margins.push(line(&gaps.collect::<Outcome<Vec<_>>>()?));
        times.push(line(&sides.map(|side| format!("{:.1}", seconds(side)))[..3]));
    }
    Ok([regrets, margins, times].map(|table| markdown(&table)).join("\n"))
}

pub fn ablation(lab: &Lab, only: &str) -> Outcome<String> {
    let files: Vec<_> = setups(only).map(|setup| variants(lab, &setup)).collect::<Outcome<_>>()?;
    let row = |first: &str, cells: Vec<String>, last: String| {
        [vec![first.to_owned()], cells, vec![last]].concat()
    };
    let names = || setups(only).map(|setup| setup.name).collect();
    let mut regrets = vec![row("", names(), "CPU s".into())];
    for (at, label) in VARIANTS.into_iter().enumerate() {
        let cells = files.iter().map(|file| figure(regret(&file[at]))).collect();
        let seconds = mean(files.iter().map(|file| seconds(&file[at])));
        regrets.push(row(label, cells, format!("{seconds:.1}")));
    }
    let mut changes = vec![row("Adding", names(), "Ratio".into())];
    for (label, without, with) in ADDITIONS {
        let pairs = files.iter().map(|file| (&file[with - 1], &file[without - 1]));
        let cells = pairs.clone().map(|(a, b)| difference(a, b)).collect::<Outcome<_>>()?;
        let ratio = mean(pairs.map(|(a, b)| (regret(a) / regret(b)).ln())).exp();
        changes.push(row(&format!("{label}, {with} − {without}"), cells, format!("{ratio:.2}")));
    }
    Ok(markdown(&regrets) + "\n" + &markdown(&changes))
}

/// Each of [`VARIANTS`], by seed.
fn variants(lab: &Lab, setup: &Setup) -> Outcome<[Vec<Tested>; VARIANTS.len()]> {
    let run = |command, setup: Setup| seeded(|seed| lab.fit(command, &setup, seed));
    let plain = |kind: &str| {
        let kind_key = format!("model.kind={kind}");
        setup.variant(kind, &[&kind_key, "model.context=false", "loss.kind=l2"]).with(&ONE_MODEL)
    };
    let with_loss = |name: &str, loss: Candidate| {
        let file = lab.folder.join(format!("{} {name}.json", setup.name));
        fs::write(&file, serde_json::json!({"version": 2, "losses": [loss]}).to_string())?;
        let file = toml::Value::from(file.to_string_lossy().as_ref());
        Outcome::Ok(setup.variant(name, &[format!("loss.from={file}")]))
    };
    let mut network = ModelOptions::default().predictor();
    let inputs = &mut network.inputs;
    (inputs.context, inputs.ramps, inputs.items) = (Some(true), Some(true), Some(true));
    let network = Candidate::new(Recipe::baseline("l2", None), 0.002).with_predictor(network);
    let largest_part = |seed| {
        let mut largest = load_losses(&lab.run_folder(setup, seed))?.swap_remove(0);
        largest.share = Some(1.0);
        lab.fit("train", &with_loss(&format!("largest part {seed}"), largest)?, seed)
    };
    let quick = setup.variant("quick", &["search.effort=quick"]);
    let country =
        FILES.iter().find(|file| file.0 == setup.name).ok_or("the file has no country")?.2;
    let default = run("search", setup.clone())?;
    Ok([
        run("train", plain("mlp").variant("no history", &NO_HISTORY))?,
        run("train", plain("mlp"))?,
        run("train", with_loss("inputs", network)?.with(&ONE_MODEL))?,
        run("train", plain("trees"))?,
        run("search", quick.variant("no history", &NO_HISTORY))?,
        run("search", quick)?,
        seeded(largest_part)?,
        default,
        run("search", setup.variant("no rounds", &["search.rounds=0"]))?,
        run("search", setup.variant("random", &RANDOM_ROUNDS))?,
        run("search", setup.variant("holidays", &[format!("data.holidays=\"{country}\"")]))?,
    ])
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn regret(seeds: &[Tested]) -> f64 {
    mean(seeds.iter().map(|seed| mean(seed.regrets.iter().map(|day| day.1))))
}

fn seconds(seeds: &[Tested]) -> f64 {
    mean(seeds.iter().map(|seed| seed.cpu_seconds))
}

/// The decimals that show `value` to three digits.
fn decimals(value: f64) -> usize {
    (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize
}

fn figure(value: f64) -> String {
    format!("{value:.*}", decimals(value))
}

/// `a − b` with its paired interval, in bold if that excludes 0. `b` may have just one seed.
fn difference(a: &[Tested], b: &[Tested]) -> Outcome<String> {
    let days = |seed: &Tested| seed.regrets.iter().map(|day| day.0.clone()).collect::<Vec<_>>();
    let tested_on = days(&a[0]);
    if a.iter().chain(b).any(|seed| days(seed) != tested_on) {
        return Err("two sides were tested on different days".into());
    }
    let by_seed = |side: &[Tested]| -> Vec<Vec<f64>> {
        let seeds = side.iter().cycle().take(a.len());
        seeds.map(|seed| seed.regrets.iter().map(|day| day.1).collect()).collect()
    };
    let gap = Estimate::difference(&by_seed(a), &by_seed(b), tested_on.len());
    let (margin, decimals) = (gap.interval[1] - gap.mean, decimals(regret(a)));
    let text = format!("{:+.decimals$} ± {margin:.decimals$}", gap.mean).replace('-', "−");
    Ok(if gap.mean.abs() > margin { format!("**{text}**") } else { text })
}
