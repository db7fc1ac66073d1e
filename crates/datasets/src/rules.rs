//! The simple rules that people decide by without a model: last known, same weekday, trailing means.

use std::collections::HashMap;
use std::fmt;

use pto_solvers::{LEVELS, Problem, Quantity};
use serde::{Deserialize, Serialize};

use crate::time::REPEAT;
use crate::time::ages::Ages;
use crate::time::when::{When, each_series};
use crate::{Instance, Scenario};

/// A rule looks at most this far back for the same weekday.
const REACH: usize = 400;

/// Forecasts each item by the mean of its own last few targets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// With none, all that are known.
    last: Option<usize>,
    cycle: Option<Cycle>,
    /// Whether it gives their quantiles in place of their mean.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    quantiles: bool,
}

/// Keeps to the instances at the same point of this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Cycle {
    Week,
    /// What stands for it where instances are numbered.
    Seven,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.last {
            None => f.write_str("each item's mean so far")?,
            Some(1) => f.write_str("each item's last known value")?,
            Some(count) if self.quantiles => {
                write!(f, "the quantiles of each item's last {count} values")?
            }
            Some(count) => write!(f, "the mean of each item's last {count} values")?,
        }
        f.write_str(match self.cycle {
            None => "",
            Some(Cycle::Week) => " on the same weekday",
            Some(Cycle::Seven) => " at steps of 7 instances",
        })
    }
}

/// The past that rules forecast from. An instance sees only what is `delay` instances old.
#[derive(Debug)]
pub struct Rules<'a> {
    series: Vec<Series<'a>>,
    /// Each instance's series, and its position there.
    places: HashMap<&'a str, (usize, usize)>,
    cycle: Option<Cycle>,
    delay: usize,
    /// One of the problems.
    problem: Option<&'a dyn Problem>,
}

#[derive(Debug)]
struct Series<'a> {
    ages: Ages,
    /// Each instance's mean target, which stands in for an item without a past.
    means: Vec<f64>,
    /// By item and target.
    items: HashMap<(&'a str, usize), Vec<Observation>>,
}

#[derive(Debug)]
struct Observation {
    position: u32,
    phase: u8,
    value: f64,
    /// That of the item's values up to this one.
    sum: f64,
}

fn phase(when: &When) -> u8 {
    crate::time::weekday(when.day().unwrap_or(0)) as u8
}

impl<'a> Rules<'a> {
    /// The past that `scenarios` make up, in any order.
    pub fn new(scenarios: impl IntoIterator<Item = &'a Scenario>, delay: usize) -> Self {
        let known = |scenario: &'a Scenario| {
            (&*scenario.instance, scenario.truth.costs(), scenario.truth.sense().sign())
        };
        Self::of(scenarios.into_iter().map(known).collect(), delay)
    }

    /// From each instance, its targets with NaN for the missing, and a factor on them.
    pub(crate) fn of(mut known: Vec<(&'a Instance, &[f64], f64)>, delay: usize) -> Self {
        let time = |instance: &Instance| instance.when.key.unwrap_or(instance.rows[0] as f64);
        known.sort_by(|a, b| time(a.0).total_cmp(&time(b.0)));
        let whens = || known.iter().map(|known| &known.0.when);
        let cycle = match () {
            _ if whens().all(|when| when.date.is_some()) => Some(Cycle::Week),
            _ if whens().all(|when| when.key.is_some()) => Some(Cycle::Seven),
            _ => None,
        };
        let (mut series, mut places) = (Vec::new(), HashMap::new());
        for members in each_series(whens()) {
            let ages = Ages::new(members.iter().map(|&at| &known[at].0.when));
            let mut track = Series { ages, means: Vec::new(), items: HashMap::new() };
            for (position, (instance, targets, factor)) in
                (0..).zip(members.iter().map(|&at| known[at]))
            {
                places.insert(instance.id(), (series.len(), position as usize));
                let (mut total, mut count) = (0.0, 0.0);
                let width = targets.len() / instance.items.len();
                let cells = instance
                    .items
                    .iter()
                    .flat_map(|item| (0..width).map(move |target| (&**item, target)));
                for (item, value) in cells.zip(targets).filter(|pair| !pair.1.is_nan()) {
                    let (past, value) = (track.items.entry(item).or_default(), factor * value);
                    let sum = past.last().map_or(0.0, |last| last.sum) + value;
                    past.push(Observation { position, phase: phase(&instance.when), value, sum });
                    (total, count) = (total + value, count + 1.0);
                }
                track.means.push(total / f64::max(count, 1.0));
            }
            series.push(track);
        }
        let problem = known.first().and_then(|known| Some(&**known.0.problems.first()?));
        Self { series, places, cycle, delay: delay.max(1), problem }
    }

    /// The rules that these instances allow.
    pub fn list(&self) -> Vec<Rule> {
        if let Some(problem) = self.problem.filter(|problem| !problem.quantities().is_empty()) {
            let rule = |last, cycle| Rule { last: Some(last), cycle, quantiles: true };
            let weekly = [4, 8, 16, 52]
                .map(|last| rule(last, self.cycle))
                .into_iter()
                .filter(|_| self.cycle.is_some());
            // Those who order go by the weekday.
            let plain = [7, 28].map(|last| rule(last, None)).into_iter();
            return weekly
                .chain(plain.filter(|_| self.cycle.is_none() || problem.stake(0).is_none()))
                .collect();
        }
        let rule = |last, cycle| Rule { last, cycle, quantiles: false };
        let plain = [Some(1), Some(7), Some(28), None].map(|last| rule(last, None));
        let weekly = [1, 4, 12].map(|last| rule(Some(last), self.cycle));
        plain.into_iter().chain(weekly.into_iter().filter(|rule| rule.cycle.is_some())).collect()
    }

    /// Whether at least half the items of `scenarios` have a past, without which there is no rule.
    /// Rows that only have the same number in their instances are not one item.
    pub fn apply_to(&self, scenarios: &[Scenario]) -> bool {
        let pasts = scenarios.iter().flat_map(|scenario| self.pasts(&scenario.instance, 0).0);
        let (all, known) = pasts
            .fold((0, 0), |(all, known), past| (all + 1, known + usize::from(!past.is_empty())));
        known > 0 && 2 * known >= all && scenarios.iter().all(|scenario| scenario.instance.is_named)
    }

    /// What `rule` forecasts for each item of `instance`, which must be one of those given.
    pub fn forecast(&self, rule: Rule, instance: &Instance) -> Vec<f64> {
        if rule.quantiles {
            return self.quantiles(rule, instance);
        }
        let ((pasts, stand_in), now) = (self.pasts(instance, 0), phase(&instance.when));
        let forecast = |past: &[Observation]| {
            let Some(count) = rule.last else { return Some(past.last()?.sum / past.len() as f64) };
            let mean = |cycle: Option<Cycle>| {
                let recent = past.iter().rev().take(REACH);
                let alike = recent.filter(|seen| cycle.is_none() || seen.phase == now).take(count);
                let (sum, count) =
                    alike.fold((0.0, 0.0), |all, seen| (all.0 + seen.value, all.1 + 1.0));
                (count > 0.0).then(|| sum / count)
            };
            mean(rule.cycle).or_else(|| mean(None))
        };
        pasts.into_iter().map(|past| forecast(past).unwrap_or(stand_in)).collect()
    }

    /// The quantiles of each of the problem's quantities, as they came out after the last such instances.
    fn quantiles(&self, rule: Rule, instance: &Instance) -> Vec<f64> {
        let (quantities, now) =
            (self.problem.map_or(&[][..], Problem::quantities), phase(&instance.when));
        let pasts: Vec<_> =
            quantities.iter().map(|quantity| self.pasts(instance, quantity.target)).collect();
        let mut all = Vec::new();
        for item in 0..instance.items.len() {
            for (&Quantity { ahead: [first, last], .. }, (pasts, stand_in)) in
                quantities.iter().zip(&pasts)
            {
                let values = |cycle: Option<Cycle>| -> Vec<f64> {
                    let runs = pasts[item].windows(last + 1).rev().take(REACH);
                    let alike = runs.filter(|run| cycle.is_none() || run[0].phase == now);
                    let mean = |run: &[Observation]| {
                        run[first..].iter().map(|seen| seen.value).sum::<f64>()
                            / (last - first + 1) as f64
                    };
                    alike.take(rule.last.unwrap_or(REACH)).map(mean).collect()
                };
                let found =
                    [rule.cycle, None].into_iter().map(values).find(|values| !values.is_empty());
                let mut values = found.unwrap_or(vec![*stand_in]);
                values.sort_by(f64::total_cmp);
                all.extend(LEVELS.map(|level| {
                    let rank = (level * (values.len() + 1) as f64 - 1.0)
                        .clamp(0.0, (values.len() - 1) as f64);
                    let [below, above] = [rank.floor(), rank.ceil()].map(|at| values[at as usize]);
                    below + rank.fract() * (above - below)
                }));
            }
        }
        all
    }

    /// What is known of each item's `target` when `instance` is due, and the mean of the last known instance.
    fn pasts<'s>(&'s self, instance: &'s Instance, target: usize) -> (Vec<&'s [Observation]>, f64) {
        let Some(&(series, at)) = self.places.get(instance.id()) else {
            return (vec![&[]; instance.items.len()], 0.0);
        };
        let series = &self.series[series];
        let known = series.ages.known(at, self.delay);
        let past = |item: &'s std::sync::Arc<str>| {
            let all = series
                .items
                .get(&(item.trim_end_matches(REPEAT), target))
                .map_or(&[][..], Vec::as_slice);
            &all[..all.partition_point(|seen| (seen.position as usize) < known)]
        };
        let stand_in = known.checked_sub(1).map_or(0.0, |last| series.means[last]);
        (instance.items.iter().map(past).collect(), stand_in)
    }
}
