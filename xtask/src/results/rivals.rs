//! LightGBM and the best simple rule, on the instances and with the solver that apoc has.

use std::collections::BTreeMap;

use apoc_run::{Config, open_model};
use datasets::table::Table;
use datasets::{Loader, Scenario, Splits};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Outcome;
use crate::bench::Rig;
use crate::experiment::{Lab, Setup, Tested};

#[derive(Serialize, Deserialize)]
pub struct Rivals {
    /// By seed.
    pub lightgbm: Vec<Tested>,
    /// The rule with the least validation regret, in words.
    pub rule_name: String,
    pub rule: Tested,
}

/// Forecasts of the target, for every row of every part.
#[derive(Deserialize)]
struct Forecasts {
    lightgbm: Vec<Vec<f64>>,
    seconds: f64,
    rules: BTreeMap<String, Vec<f64>>,
}

#[derive(Serialize)]
struct Row<'a> {
    day: &'a str,
    slot: usize,
    part: &'a str,
    target: f64,
    features: &'a [f64],
}

/// `setup` must have been fitted with seed 0, since its model says how to read the table. With
/// `centred`, the rivals forecast each target's distance from its day's mean.
pub fn test(lab: &Lab, rig: &Rig, setup: &Setup, seeds: usize, centred: bool) -> Outcome<Rivals> {
    let data = Config::load(&setup.file(), &[])?.data;
    let mut schema = open_model(&lab.run_folder(setup, 0))?.schema;
    // The rivals summarise the past in their own way.
    schema.columns.history = None;
    let table = Table::read(&data.path, &data.format)?;
    let splits = Loader::new(schema.columns, schema.problem).load(&table, &data.split)?.splits;
    let request =
        json!({"rows": rows(&splits), "delay": data.delay, "seeds": seeds, "centred": centred});
    let forecasts: Forecasts = rig.script("rivals.py", &request)?;

    let (validation_row, validation) = (row_count(&splits.train), &splits.validation);
    let tested = |forecast: &[f64], cpu_seconds| {
        let each = regrets(&splits.test, &forecast[validation_row + row_count(validation)..])?;
        let ids = splits.test.iter().map(|scenario| scenario.instance.id().to_owned());
        Outcome::Ok(Tested { regrets: ids.zip(each).collect(), cpu_seconds })
    };
    let mut totals = Vec::new();
    for (name, forecast) in &forecasts.rules {
        totals.push((regrets(validation, &forecast[validation_row..])?.iter().sum::<f64>(), name));
    }
    let (_, best) = totals.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).ok_or("no rule")?;
    let lightgbm = forecasts.lightgbm.iter().map(|forecast| tested(forecast, forecasts.seconds));
    Ok(Rivals {
        lightgbm: lightgbm.collect::<Outcome<_>>()?,
        rule_name: best.clone(),
        rule: tested(&forecasts.rules[best], 0.0)?,
    })
}

fn rows(Splits { train, validation, test, .. }: &Splits) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for (part, scenarios) in [("train", train), ("validation", validation), ("test", test)] {
        for Scenario { instance, truth, .. } in scenarios {
            // Negating is its own inverse, so this turns the costs back into targets.
            let targets = truth.sense().costs(truth.costs());
            let features = instance.features().chunks(instance.width());
            for ((&slot, &target), features) in
                instance.positions().iter().zip(&*targets).zip(features)
            {
                rows.push(Row { day: instance.id(), slot, part, target, features });
            }
        }
    }
    rows
}

fn row_count(scenarios: &[Scenario]) -> usize {
    scenarios.iter().map(|scenario| scenario.instance.items().len()).sum()
}

/// The regret in each of `scenarios` of deciding by a `forecast` that begins with their rows.
fn regrets(scenarios: &[Scenario], mut forecast: &[f64]) -> Outcome<Vec<f64>> {
    let mut each = Vec::new();
    for Scenario { instance, truth, .. } in scenarios {
        let predicted = forecast.split_off(..instance.items().len()).ok_or("too few forecasts")?;
        let mut predicted = predicted.to_vec();
        instance.tie_break().apply(&mut predicted);
        each.push(truth.regret(&predicted)?.total);
    }
    Ok(each)
}
