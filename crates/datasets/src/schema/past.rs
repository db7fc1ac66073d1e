//! What a schema reads of earlier instances.

use crate::arrange::Arranged;
use crate::features::drivers;
use crate::features::feature::Feature;
use crate::features::outliers::Fences;
use crate::features::past::Past;
use crate::{Result, Schema};

impl Schema {
    /// The past of the instances of `arranged`, which an `earlier` table may hold.
    pub(crate) fn past<'a>(
        &self,
        arranged: &'a Arranged,
        earlier: Option<&'a Arranged>,
    ) -> Result<Past<'a>> {
        let cadence = self.profile.as_ref().and_then(|profile| profile.cadence.as_ref());
        Past::new(arranged, earlier, &self.columns)?.on_calendar(cadence, &self.columns)
    }

    /// The features from history of each row of the table, if it has any. Only these `rows` are filled in.
    pub(super) fn history(&self, past: &Past, rows: &[usize]) -> Result<Vec<f64>> {
        let Some(history) = &self.columns.history else { return Ok(Vec::new()) };
        let mut wanted = vec![false; past.arranged.table.rows()];
        rows.iter().for_each(|&row| wanted[row] = true);
        let none = Fences::default();
        let fences_of =
            |name: &String| match self.feature_position(name).map(|at| &self.features[at]) {
                Some(Feature::Number { fences, .. }) => fences,
                _ => &none,
            };
        let fences: Vec<_> = history.drivers.iter().map(fences_of).collect();
        history.features(past, &self.columns, (&self.target_fences, &fences), &wanted)
    }

    pub(super) fn feature_position(&self, column: &str) -> Option<usize> {
        self.features.iter().position(|feature| feature.column() == column)
    }

    /// The features that history also reads against their own past, going by these `rows`.
    pub(super) fn choose_drivers(
        &self,
        arranged: &Arranged,
        rows: &[usize],
    ) -> Result<Vec<String>> {
        let Some(history) = &self.columns.history else { return Ok(Vec::new()) };
        let mut is_learned = vec![false; arranged.table.rows()];
        rows.iter().for_each(|&row| is_learned[row] = true);
        let learned =
            arranged.groups.iter().filter(|group| group.all().any(|member| is_learned[member.0]));
        let (learned, mut chosen): (Vec<_>, _) = (learned.collect(), Vec::new());
        let adds_rows = self.columns.filling().is_some();
        for (_, name) in self.number_features() {
            let numbers = arranged.table.column(name)?.numbers()?;
            let is_driver = match drivers::differs_within(&learned, |row| numbers[row]) {
                // An added row copies its item's last value, so no change would give its target away.
                true => {
                    !adds_rows
                        && (history.standardised || drivers::changes(&learned, |row| numbers[row]))
                }
                // What all items share moves their level, which only distributions are measured from.
                false => history.standardised,
            };
            chosen.extend(is_driver.then(|| name.to_owned()));
            if chosen.len() == drivers::MOST {
                break;
            }
        }
        Ok(chosen)
    }
}
