//! Guards on the features and the lags of the instances to decide.

use super::column::{ColumnProfile, Role};
use super::finding::Finding;
use super::glance::Glance;
use super::{WarningCode, by_series};
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::features::feature::{Cells, Feature};
use crate::schema::inputs::Inputs;
use crate::table::Table;
use crate::{Result, Schema};

/// Whether `gaps` of the instance's cells make the column as good as empty.
pub(super) fn is_empty(usual: Option<&ColumnProfile>, group: &Group, gaps: usize) -> bool {
    let was_complete = usual.is_some_and(ColumnProfile::was_complete);
    gaps > 0 && (gaps == group.rows.len() || was_complete && 2 * gaps > group.rows.len())
}

/// That `name` is empty in `gaps` of the rows of `group`.
pub(super) fn empty_column(table: &Table, group: &Group, name: &str, gaps: usize) -> Finding {
    let words = format!("`{name}` is missing in {gaps} of {} rows; fill it in", group.rows.len());
    Finding::new(table, group, WarningCode::EmptyColumn, words).about(name)
}

/// That some `cells` of `group` have no value that training knew. `what` names them.
fn unknown_cells(table: &Table, group: &Group, cells: &Cells, what: &str) -> Finding {
    let unknown = group.rows.iter().copied().filter(|&row| cells.value(row).is_nan());
    let place = table.place(unknown.clone().min().unwrap_or(0));
    let share = format!("in {} of {} rows", unknown.count(), group.rows.len());
    let (code, words) = match cells {
        Cells::Levels { .. } => (
            WarningCode::NewCategories,
            format!(
                "{what} is empty or new to the model {share}; it counts as none of the known categories"
            ),
        ),
        _ => (
            WarningCode::MissingValues,
            format!("{what} is missing {share}; its training mean stands in"),
        ),
    };
    Finding { place, ..Finding::new(table, group, code, words) }
}

impl Schema {
    /// The gaps and the values of each feature in `groups`.
    pub(crate) fn guard_features(
        &self,
        arranged: &Arranged,
        groups: &[&Group],
    ) -> Result<Vec<Finding>> {
        let (series, mut found) = (by_series(groups), Vec::new());
        for (at, feature) in self.features.iter().enumerate() {
            self.guard_feature(arranged, (at, feature), &series, &mut found)?;
        }
        Ok(found)
    }

    fn guard_feature(
        &self,
        arranged: &Arranged,
        (at, feature): (usize, &Feature),
        series: &[Vec<&Group>],
        found: &mut Vec<Finding>,
    ) -> Result<()> {
        let (table, name, cells) = (&arranged.table, feature.column(), feature.cells(arranged)?);
        let column = table.column(name)?;
        let labels = matches!(cells, Cells::Levels { .. }).then(|| column.labels());
        let is_blank = |row: usize| match &labels {
            Some(labels) => labels.names()[labels.codes()[row] as usize].is_empty(),
            None => cells.value(row).is_nan(),
        };
        // A profile of format version 2, which has no counts, measured its runs across the series.
        let counts_runs = self.columns.series.is_none()
            || self.profile.as_ref().is_some_and(|profile| profile.pooled.target_counts.is_some());
        for groups in series {
            let usual = self.usual(groups[0]).and_then(|usual| usual.columns.get(at));
            let glances: Vec<Glance> =
                groups.iter().map(|group| Glance::of(group, |row| cells.value(row))).collect();
            let mut faults = vec![None; groups.len()];
            let standstills =
                usual.filter(|_| counts_runs).map(|usual| usual.standstills(&glances));
            for (run, fault) in standstills.into_iter().flatten() {
                faults[run].fill(Some(fault));
            }
            for ((group, glance), standstill) in groups.iter().zip(&glances).zip(faults) {
                if self.lacks(arranged, group, usual, glance) {
                    let blanks = group.rows.iter().filter(|&&row| is_blank(row)).count();
                    found.push(match is_empty(usual, group, blanks) {
                        true => empty_column(table, group, name, blanks),
                        false => {
                            unknown_cells(table, group, &cells, &format!("`{name}`")).about(name)
                        }
                    });
                }
                let fault = usual.and_then(|usual| usual.fault(glance, Role::Feature));
                let worst = fault.into_iter().chain(standstill).min_by_key(|fault| fault.code);
                found.extend(worst.map(|fault| Finding::in_column(table, group, name, fault)));
            }
        }
        Ok(())
    }

    /// Whether `group` has more gaps than were `usual`, or than a change of the clock explains.
    pub(super) fn lacks(
        &self,
        arranged: &Arranged,
        group: &Group,
        usual: Option<&ColumnProfile>,
        glance: &Glance,
    ) -> bool {
        glance.gaps > 0
            && usual.is_none_or(|usual| usual.is_lacking(glance))
            && glance.gaps > self.clock_slack(arranged, group)
    }

    /// The gaps in each lag of `groups`. Those that are `upcoming` must have all their lags, while
    /// the oldest instances of a table cannot.
    pub(crate) fn guard_lags(
        &self,
        arranged: &Arranged,
        inputs: &Inputs,
        groups: &[&Group],
        upcoming: impl Fn(&Group) -> bool,
    ) -> Vec<Finding> {
        let (table, target, mut found) = (&arranged.table, &self.columns.target, Vec::new());
        let lags = self.columns.lags.iter().flat_map(|lags| lags.list());
        for (at, &lag) in (self.features.len()..).zip(lags) {
            let (cells, what) = (&inputs.cells[at], format!("lag {lag} of `{target}`"));
            for &group in groups {
                let usual = self.usual(group).and_then(|usual| usual.columns.get(at));
                let glance = Glance::of(group, |row| cells.value(row));
                // Slots differ from day to day with the clock, and the history's guard counts them.
                let is_counted = glance.count > 0 && self.timing.extent.is_some();
                if is_counted || !self.lacks(arranged, group, usual, &glance) {
                    continue;
                }
                let finding = match glance.count == 0 && upcoming(group) {
                    true => {
                        let words = format!(
                            "{what} is missing in {0} of {0} rows; add that instance to the \
                             history, with the same items",
                            glance.gaps
                        );
                        Finding::new(table, group, WarningCode::PartialHistory, words)
                    }
                    false => unknown_cells(table, group, cells, &what),
                };
                found.push(finding.about(target));
            }
        }
        found
    }
}
