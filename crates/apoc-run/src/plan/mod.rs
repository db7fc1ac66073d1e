//! A plan: decisions with all that a person or a system needs to act on them.

mod expectation;
mod file;
mod issued;
mod planner;

use std::collections::HashMap;

use datasets::{Guide, Layout, Schema, SlotTimes, Unavailable};
use pto_solvers::Sense;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Explanation;
use crate::decisions::shown_settings;
pub(crate) use expectation::Expectation;
pub(crate) use file::PlanFiles;
pub(crate) use issued::Issued;
pub(crate) use planner::{Planned, Planner};

const VERSION: u64 = 1;

#[derive(Serialize)]
pub(crate) struct Plan<'a> {
    version: u64,
    pub(crate) made: String,
    pub(crate) kind: &'static str,
    pub(crate) target: String,
    /// The table that it is for.
    pub(crate) table: &'a str,
    pub(crate) instances: Vec<Part<'a>>,
    pub(crate) rows: Vec<Line<'a>>,
    pub(crate) warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) layout: Layout,
}

/// One instance.
#[derive(Serialize)]
pub(crate) struct Part<'a> {
    pub(crate) instance: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<&'a str>,
    pub(crate) sense: Sense,
    /// What it should earn or cost.
    pub(crate) expected: Option<f64>,
    /// Each trip's arcs, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) routes: Vec<Path<'a>>,
    /// Its lines among the plan's.
    #[serde(skip)]
    pub(crate) lines: std::ops::Range<usize>,
    #[serde(skip)]
    pub(crate) planned: &'a Planned<'a>,
}

#[derive(Serialize)]
pub(crate) struct Path<'a> {
    pub(crate) trip: &'a str,
    pub(crate) items: Vec<&'a str>,
}

/// What to do with one item.
#[derive(Serialize)]
pub(crate) struct Line<'a> {
    pub(crate) instance: &'a str,
    pub(crate) item: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) start: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) end: Option<String>,
    pub(crate) decision: f64,
    /// What its kind of problem adds.
    #[serde(flatten)]
    pub(crate) details: Map<String, Value>,
    #[serde(flatten)]
    pub(crate) explanation: Option<&'a Explanation>,
}

impl<'a> Line<'a> {
    fn new(instance: &'a str, item: &'a str, decision: f64, times: Option<[String; 2]>) -> Self {
        let (start, end) = times.map(<(_, _)>::from).unzip();
        Self { instance, item, start, end, decision, details: Map::new(), explanation: None }
    }
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        (schema, table): (&'a Schema, &'a str),
        planned: &'a [Planned<'a>],
        (unavailable, times): (&'a [Unavailable], &SlotTimes),
        warnings: Vec<String>,
    ) -> Self {
        let Guide { name: kind, layout, .. } = schema.problem.guide();
        let mut gone = HashMap::<&str, Vec<&Unavailable>>::new();
        unavailable.iter().for_each(|item| gone.entry(&item.instance).or_default().push(item));
        let (mut instances, mut rows) = (Vec::new(), Vec::new());
        for planned in planned {
            let (instance, first) = (planned.instance, rows.len());
            rows.extend(lines(
                schema,
                planned,
                &gone.remove(instance.id()).unwrap_or_default(),
                times,
            ));
            let path = |(&trip, decision): (&usize, &pto_solvers::Decision)| Path {
                trip: &schema.trips()[trip].id,
                items: decision
                    .entries()
                    .iter()
                    .map(|&(item, _)| &*planned.items()[item])
                    .collect(),
            };
            instances.push(Part {
                instance: instance.id(),
                series: instance.series(),
                sense: instance.problems().first().map_or(Sense::Min, |problem| problem.sense()),
                expected: planned.objective,
                routes: instance.trips().iter().zip(&planned.decisions).map(path).collect(),
                lines: first..rows.len(),
                planned,
            });
        }
        let idle = unavailable.iter().filter(|item| gone.contains_key(&*item.instance));
        rows.extend(
            idle.map(|item| Line::new(&item.instance, &item.item, 0.0, times.of(item.row))),
        );
        let target = schema.columns.target.clone();
        Self {
            version: VERSION,
            made: SlotTimes::now(),
            kind,
            target,
            table,
            instances,
            rows,
            warnings,
            layout,
        }
    }
}

/// Those of one instance, with slots in the order of time.
fn lines<'a>(
    schema: &Schema,
    planned: &'a Planned,
    gone: &[&'a Unavailable],
    times: &SlotTimes,
) -> Vec<Line<'a>> {
    let (id, layout, mut lines) =
        (planned.instance.id(), schema.problem.guide().layout, Vec::new());
    let mut steps = vec![None; planned.items().len()];
    let is_route = layout == Layout::Route && planned.instance.trips().is_empty();
    let path =
        planned.decisions.iter().flat_map(|decision| decision.entries()).filter(|_| is_route);
    path.zip(1..).for_each(|(&(item, _), step): (_, usize)| steps[item] = Some(step));
    for (at, (amount, &row)) in
        planned.amounts(&schema.problem).into_iter().zip(planned.rows()).enumerate()
    {
        let mut line = Line::new(id, &planned.items()[at], amount, times.of(row));
        let battery = ["power", "level"]
            .into_iter()
            .filter_map(|name| Some((name.into(), planned.column(name)?[at].into())));
        line.details.extend(battery.chain(shown_settings(&schema.problem, &planned.settings, at)));
        line.details.extend(
            planned.holdings.iter().map(|(name, column)| ((*name).into(), column[at].into())),
        );
        line.details.extend(is_route.then(|| ("step".into(), steps[at].into())));
        line.explanation = planned.expectation.explanations.get(at);
        lines.push((times.instant(row), line));
    }
    for item in gone {
        let mut line = Line::new(id, &item.item, 0.0, times.of(item.row));
        line.details.extend(planned.column("power").map(|_| ("power".into(), 0.0.into())));
        lines.push((times.instant(item.row), line));
    }
    lines.sort_by_key(|line| line.0);
    let others = planned.others.iter().filter(|_| layout == Layout::Variables);
    lines
        .into_iter()
        .map(|line| line.1)
        .chain(others.map(|(name, value)| Line::new(id, name, *value, None)))
        .collect()
}
