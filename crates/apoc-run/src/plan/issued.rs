//! The plans that were really issued, read back to be scored.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use datasets::table::{Kind, Table, normalize_name};
use datasets::{Instance, ProblemSpec, Scenario};
use pto_sim::{Account, Simulator};
use pto_solvers::{Decision, Details, Problem, State};
use serde::Deserialize;

use super::VERSION;
use crate::{Cells, Error, Result, files, tables};

/// A line's cells by their column, as a CSV has them.
type Line = HashMap<String, String>;

/// The newest line for each instance and item.
pub(crate) struct Issued<'a> {
    lines: HashMap<(String, String), Line>,
    spec: &'a ProblemSpec,
}

impl<'a> Issued<'a> {
    /// Those in the files that `path` stands for.
    pub(crate) fn read(path: &Path, spec: &'a ProblemSpec) -> Result<Self> {
        let mut lines = HashMap::<_, Line>::new();
        for file in tables::paths(path)?
            .into_iter()
            .filter(|file| file.extension().is_none_or(|end| end != "html"))
        {
            for (number, line) in (1..).zip(read(&file)?) {
                let has_decision =
                    line.get("decision").is_some_and(|cell| cell.parse().is_ok_and(f64::is_finite));
                let Some((instance, item)) =
                    line.get("instance").zip(line.get("item")).filter(|_| has_decision)
                else {
                    let message = format!(
                        "its row {number} lacks `instance`, `item` or a number as `decision`; give plans as `apoc decide` wrote them"
                    );
                    return Err(Error::Input(message).within(&file));
                };
                let key = key(instance, item);
                if lines.get(&key).is_none_or(|earlier| earlier.get("made") <= line.get("made")) {
                    lines.insert(key, line);
                }
            }
        }
        Ok(Self { lines, spec })
    }

    /// The line of each of its items, if every one has one.
    fn of(&self, instance: &Instance) -> Option<Vec<&Line>> {
        instance.items().iter().map(|item| self.lines.get(&key(instance.id(), item))).collect()
    }

    /// Keeps the `scenarios` from the first plan to the last, and gives a warning about those that have none.
    pub(crate) fn keep_to(&self, scenarios: &mut Vec<Scenario>) -> Result<Option<String>> {
        let has_plan = |scenario: &Scenario| self.of(&scenario.instance).is_some();
        let Some((first, last)) =
            scenarios.iter().position(has_plan).zip(scenarios.iter().rposition(has_plan))
        else {
            return Err(Error::Input(format!(
                "no instance that has its targets, such as `{}`, has a whole plan, and the plans are for `{}` onwards; give the rows that they were for, and plans whose dates no spreadsheet has rewritten",
                scenarios.last().map_or("", |last| last.instance.id()),
                self.lines.keys().min().map_or("", |first| &first.0)
            )));
        };
        *scenarios = scenarios[first..=last].to_vec();
        let missed: Vec<String> = scenarios
            .iter()
            .filter(|scenario| !has_plan(scenario))
            .map(|scenario| scenario.instance.id().into())
            .collect();
        // Doing nothing is a decision for a battery or an order, but it would make other costs vanish.
        let may_idle = matches!(
            self.spec,
            ProblemSpec::Storage(_) | ProblemSpec::Site(_) | ProblemSpec::Order(_)
        );
        scenarios.retain(|scenario| may_idle || has_plan(scenario));
        self.open(scenarios);
        let effect = if may_idle { "count as doing nothing" } else { "are left out" };
        Ok(missed.first().map(|id| {
            format!(
                "{} instances had no whole plan, the first being `{id}`; they {effect}",
                missed.len()
            )
        }))
    }

    /// Has each series of `scenarios` start with the level or the stock that its first plan was made for.
    fn open(&self, scenarios: &mut [Scenario]) {
        let mut series = HashSet::new();
        for Scenario { instance, truth, .. } in scenarios {
            let (true, Some(lines)) = (series.insert(instance.series()), self.of(instance)) else {
                continue;
            };
            let problem = truth.tasks()[0].problem();
            let column = |name: &str| -> Option<Vec<f64>> {
                lines
                    .iter()
                    .map(|line| {
                        line.get(name)?.parse().ok().filter(|held| (0.0..1e100).contains(held))
                    })
                    .collect()
            };
            let holdings = problem
                .holdings(&problem.start())
                .into_iter()
                .map(|(name, _)| Some((name, column(name)?)));
            if let Some(holdings) =
                holdings.collect::<Option<Details>>().filter(|holdings| !holdings.is_empty())
            {
                truth.open_with(problem.state_with(&holdings));
            }
        }
    }

    /// What following them came to.
    pub(crate) fn play(
        &self,
        simulator: &Simulator,
        scenarios: &[Scenario],
    ) -> pto_sim::Result<Account> {
        simulator.follow(scenarios, |position, problem, state| {
            self.decision(&scenarios[position].instance, problem, state)
        })
    }

    fn decision(
        &self,
        instance: &Instance,
        problem: &dyn Problem,
        state: &State,
    ) -> pto_solvers::Result<Decision> {
        let Some(lines) = self.of(instance) else { return Ok(Decision::new()) };
        let column = |name: &str| -> Vec<f64> {
            lines
                .iter()
                .map(|line| {
                    line.get(name).map_or(f64::NAN, |cell| self.spec.read_setting(unguarded(cell)))
                })
                .collect()
        };
        let amount = |line: &&Line| {
            line["decision"].parse().unwrap_or(0.0) / instance.problems().len() as f64
        };
        let mut decision = problem.adopt(&lines.iter().map(amount).collect::<Vec<_>>(), state)?;
        let settings =
            problem.settings(&decision).into_iter().map(|(name, _)| (name, column(name))).collect();
        problem.adopt_settings(&mut decision, &settings);
        Ok(decision)
    }
}

/// A cell without the apostrophe that [`Cells::Guarded`] may have put before it.
fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| Cells::Guarded.text(rest) == cell).unwrap_or(cell)
}

fn key(instance: &str, item: &str) -> (String, String) {
    (unguarded(instance).into(), unguarded(item).into())
}

/// A plan's table, however a spreadsheet has saved its numbers.
fn lines(table: &Table) -> Result<Vec<Line>> {
    let mut lines = vec![Line::new(); table.rows()];
    for column in table.columns() {
        let name = normalize_name(column.name());
        let is_amount =
            column.kind() == Kind::Number && !["instance", "item", "role"].contains(&&*name);
        let (labels, numbers) = (
            column.labels(),
            is_amount.then(|| column.numbers()).transpose().map_err(datasets::Error::from)?,
        );
        for (row, line) in lines.iter_mut().enumerate() {
            let cell = numbers.as_ref().map_or_else(
                || labels.names()[labels.codes()[row] as usize].clone(),
                |numbers| numbers[row].to_string(),
            );
            line.insert(name.clone(), cell);
        }
    }
    Ok(lines)
}

fn read(path: &Path) -> Result<Vec<Line>> {
    #[derive(Deserialize)]
    struct Json {
        made: String,
        rows: Vec<serde_json::Map<String, serde_json::Value>>,
    }
    if path.extension().is_none_or(|end| !end.eq_ignore_ascii_case("json")) {
        return lines(&tables::read(path, &Default::default())?);
    }
    let bytes =
        files::read(path, files::MAX_SAVED_BYTES, "a plan").map_err(|error| error.within(path))?;
    let damaged = |cause: &dyn std::fmt::Display| {
        format!("this is not a whole plan ({cause}); give plans as `apoc decide` wrote them")
    };

    let Json { made, rows } = files::parse_versioned(&bytes, VERSION, |cause| damaged(&cause))
        .map_err(|error| error.within(path))?;
    let line = |row: serde_json::Map<_, _>| {
        let cells = row.into_iter().map(|(name, value)| (name, Cells::Verbatim.value(&value)));
        cells.chain([("made".into(), made.clone())]).collect()
    };
    Ok(rows.into_iter().map(line).collect())
}
