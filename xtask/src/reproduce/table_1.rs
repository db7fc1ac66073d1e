//! Table 1, with the paper's figures beside ours and a verdict on its claim.

use apoc_search::{Estimate, MethodResult};

use super::Effort;
use crate::Outcome;
use crate::experiment::{Lab, NON_NEGATIVE, Scale, Setup, TuningTable, is_among, markdown, versus};

/// Each method and its published regrets on the energy task and on Twitter. The portfolio's are
/// left out, since the paper does not say enough to rebuild that task.
const PUBLISHED: [(&str, [Option<f64>; 4]); 8] = [
    ("l2", [Some(53.84), Some(80.75), Some(51.17), Some(223.0)]),
    ("qptl", [Some(68.86), Some(110.34), Some(74.31), Some(197.0)]),
    ("intopt", [None, None, None, Some(92.0)]),
    ("spo-plus", [Some(47.27), Some(65.26), Some(44.93), Some(138.0)]),
    ("neural-sort", [Some(52.69), Some(73.23), Some(45.43), None]),
    ("dbb", [Some(50.28), Some(71.86), Some(57.06), None]),
    ("apoc-reinforce", [Some(42.59), Some(53.97), Some(40.81), Some(63.87)]),
    ("apoc-ppo2", [Some(49.50), Some(66.80), Some(55.56), Some(78.03)]),
];

pub(super) fn measure(lab: &Lab, effort: Effort, only: &str) -> Outcome<String> {
    let mut columns: Vec<_> = [5, 15, 25].map(|k| (effort.energy(k), Scale::Mean)).into();
    let twitter = Setup::new("Twitter", "paper/twitter").with(&NON_NEGATIVE);
    columns.push((effort.scale(twitter, 20), Scale::Total));
    columns.push((effort.scale(Setup::new("Portfolio", "paper/portfolio"), 1), Scale::Mean));

    let names = PUBLISHED.map(|row| row.0);
    let mut table: Vec<Vec<String>> = ["Method"]
        .iter()
        .chain(&names)
        .chain(&["random"])
        .map(|name| vec![name.to_string()])
        .collect();
    let mut claims = vec![
        [
            "Task",
            "Best baseline",
            "Better APOC − best baseline",
            "APOC is significantly better",
            "Better APOC − l2",
        ]
        .map(String::from)
        .to_vec(),
    ];
    let mut tuning = TuningTable::default();
    for (column, (setup, scale)) in columns.into_iter().enumerate() {
        if !is_among(&setup.name, only) {
            continue;
        }
        let all = lab.compare(&setup, &names, effort.seeds())?;
        tuning.add(&setup.name, &all);
        table[0].push(setup.name.clone());
        for (row, (name, published)) in table[1..].iter_mut().zip(PUBLISHED) {
            let ours = all
                .methods
                .iter()
                .find(|method| method.name == name)
                .map_or("–".into(), |method| scale.regret(&all, method));
            row.push(
                ours + &published
                    .get(column)
                    .copied()
                    .flatten()
                    .map_or(String::new(), |regret| format!(" ({regret})")),
            );
        }
        table[names.len() + 1].push(scale.regret(&all, &all.chance));

        let best = |apoc: bool| -> Outcome<&MethodResult> {
            let side = all.methods.iter().filter(|method| method.name.starts_with("apoc") == apoc);
            Ok(side
                .min_by(|a, b| all.regret(a).mean.total_cmp(&all.regret(b).mean))
                .ok_or("a whole side failed")?)
        };
        let (apoc, baseline) = (best(true)?, best(false)?);
        let verdict = match Estimate::difference(
            &apoc.by_seed(),
            &baseline.by_seed(),
            all.instances,
        )
        .interval
        {
            [_, high] if high < 0.0 => "yes",
            [low, _] if low > 0.0 => "no: it is worse",
            _ => "not shown",
        };
        let [to_best, to_l2] =
            [baseline, &all.methods[0]].map(|other| versus(scale, &all, apoc, other));
        claims.push(vec![setup.name, baseline.name.clone(), to_best, verdict.into(), to_l2]);
    }
    Ok([markdown(&table), markdown(&claims), tuning.markdown()].join("\n"))
}
