//! States each instance's problem. One that cannot be stated does not stop the rest.

use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::warning::and_more;
use crate::{Columns, Error, Instance, Result, Schema};

/// A warning names at most this many instances.
const NAMED: usize = 5;

/// An instance that cannot be decided, and why.
pub(super) struct Fault<'a> {
    pub(super) group: &'a Group,
    pub(super) error: Error,
}

/// What became of some groups.
#[derive(Default)]
pub(super) struct Posing<'a> {
    /// The instances have no features yet.
    pub(super) posed: Vec<(&'a Group, Instance)>,
    pub(super) faults: Vec<Fault<'a>>,
    pub(super) warnings: Vec<String>,
}

impl Schema {
    /// Poses those of `groups` that have an item to choose.
    pub(super) fn pose<'a>(&self, arranged: &Arranged, groups: &[&'a Group]) -> Result<Posing<'a>> {
        let (table, mut posing) = (&arranged.table, Posing::default());
        if groups.is_empty() {
            return Ok(posing);
        }
        let Columns { item, period, ordered, .. } = &self.columns;
        let mut factory = self.problem.kind().factory(table, &self.columns, groups)?;
        let mut notes = std::collections::BTreeMap::<String, (&Group, usize)>::new();
        let (empty, groups): (Vec<&Group>, Vec<_>) = groups.iter().partition(|g| g.rows.is_empty());
        for group in groups {
            let posed = match factory(group) {
                Ok(posed) => posed,
                Err(error) => {
                    posing.faults.push(self.fault(arranged, group, error));
                    continue;
                }
            };
            posed.notes.into_iter().for_each(|note| notes.entry(note).or_insert((group, 0)).1 += 1);
            let instance = Instance {
                id: group.id.clone(),
                when: group.when.clone(),
                delay: self.columns.delay(),
                items: group.items.clone(),
                is_named: (item.is_some() || period.is_some() || *ordered) && group.share.is_none(),
                is_list: group.share.is_some(),
                elapsed: 0,
                features: Vec::new(),
                history_widths: Default::default(),
                codes: Vec::new(),
                forecasts: Vec::new(),
                decisions: Vec::new(),
                problems: posed.problems,
                rows: group.rows.clone(),
                trips: posed.trips,
                positions: (group.slots.as_ref())
                    .filter(|slots| self.columns.ordered || slots.step.is_some())
                    .map_or(Vec::new(), |slots| slots.positions.clone()),
            };
            posing.posed.push((group, instance));
        }
        let untold = notes.len().saturating_sub(2 * NAMED);
        for (note, (first, count)) in notes.into_iter().take(2 * NAMED) {
            posing.warnings.push(format!("{}{}: {note}", first.place(table), and_more(count - 1)));
        }
        if untold > 0 {
            posing
                .warnings
                .push(format!("{}: there are {untold} more such warnings", table.name()));
        }
        if !empty.is_empty() {
            let ids = listed(empty.iter().map(|group| group.id.as_str()));
            let name = table.name();
            posing
                .warnings
                .push(format!("{name}: no item is available in {ids}, so none is chosen"));
        }
        Ok(posing)
    }

    /// The fault that `error` is a symptom of. An instance that lacks slots is no reason to loosen
    /// the problem.
    pub(super) fn fault<'a>(
        &self,
        arranged: &Arranged,
        group: &'a Group,
        error: Error,
    ) -> Fault<'a> {
        let Error::Problem { place, source } = error else { return Fault { group, error } };
        let shortfall = arranged.shortfall(group, &self.timing, self.columns.period);
        let cause = shortfall.or(arranged.miscut.map(|miscut| miscut.to_string()));
        let source = match (source, cause) {
            (pto_solvers::Error::Invalid(said), Some(cause)) => {
                let symptom = said.rsplit_once("; ").map_or(&*said, |parts| parts.0);
                pto_solvers::Error::Invalid(format!("{symptom}: {cause}"))
            }
            (pto_solvers::Error::Infeasible(said), Some(cause)) => {
                pto_solvers::Error::Infeasible(format!("{said} ({cause})"))
            }
            (source, _) => source,
        };
        Fault { group, error: Error::Problem { place, source } }
    }
}

/// "instance `a`", or "7 instances: `a`, `b`, `c`, `d`, `e` (and 2 more)".
pub(super) fn listed<'a>(ids: impl ExactSizeIterator<Item = &'a str>) -> String {
    let count = ids.len();
    let named: Vec<String> = ids.take(NAMED).map(|id| format!("`{id}`")).collect();
    match count {
        1 => format!("instance {}", named[0]),
        _ => format!("{count} instances: {}{}", named.join(", "), and_more(count - named.len())),
    }
}
