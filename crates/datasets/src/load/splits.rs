use std::sync::Arc;

use super::gaps::Segment;
use crate::error::invalid;
use crate::table::Table;
use crate::{Fold, Result, Scenario, Schema};

/// Scenarios in their three parts, and in the gaps that a delay above 1 leaves between those.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Splits {
    /// Fits the weights and the scaling.
    pub train: Vec<Scenario>,
    /// Still unknown when the first validation decision is due, but known by the first test decision.
    pub train_gap: Vec<Scenario>,
    /// Chooses between models.
    pub validation: Vec<Scenario>,
    /// Still unknown when the first test decision is due. It is only the past of later ones.
    pub validation_gap: Vec<Scenario>,
    /// Only ever reported on. It may be empty.
    pub test: Vec<Scenario>,
}

impl Splits {
    /// Every scenario whose targets are known when the first test decision is due.
    pub fn known(&self) -> impl Iterator<Item = &Scenario> + Clone {
        self.train.iter().chain(&self.train_gap).chain(&self.validation)
    }

    /// Every scenario, with those in the gaps.
    pub fn all(&self) -> impl Iterator<Item = &Scenario> + Clone {
        self.known().chain(&self.validation_gap).chain(&self.test)
    }

    /// Puts each of `scenarios` in its segment. Trips that carry a fold override those.
    pub(super) fn gather(
        scenarios: Vec<Scenario>,
        segments: &[Segment],
        schema: &Schema,
        table: &Table,
    ) -> Result<Self> {
        let (count, mut splits) = (scenarios.len(), Self::default());
        let is_by_trip = schema.is_split_by_trip();
        for (scenario, &segment) in scenarios.into_iter().zip(segments) {
            if !is_by_trip {
                splits.segment(segment).push(scenario);
                continue;
            }
            let trips = scenario.instance.trips();
            for fold in [Fold::Train, Fold::Validation, Fold::Test] {
                let truth =
                    scenario.truth.select(|task| schema.trips()[trips[task]].fold == Some(fold));
                let part = splits.segment(fold.into());
                part.extend(truth.map(|truth| Scenario { truth, ..scenario.clone() }));
            }
        }
        if count == 1 && schema.columns.instance.is_empty() {
            invalid!(
                "{}: without data.instance the table is one decision, which `solve` can make but \
                 nothing can be learned from; set data.instance to the column that tells past \
                 decisions apart",
                table.name()
            );
        }
        let gaps = match splits.train_gap.len() + splits.validation_gap.len() {
            0 => String::new(),
            count => format!(", as data.delay keeps {count} between the parts"),
        };
        for (part, name) in [(&splits.train, "training"), (&splits.validation, "validation")] {
            if part.is_empty() {
                invalid!(
                    "{}: the split of its {count} instances leaves none for {name}{gaps}; \
                     add instances or change data.split",
                    table.name()
                );
            }
        }
        Ok(splits)
    }

    /// Leaves no test part. The instances keep their order, and the newest are the validation data.
    pub(super) fn absorb_test(&mut self) {
        let Self { train, validation, test, .. } = self;
        // A split by trip has the same instances in each part, and no order between the parts.
        let first = &validation[0].instance;
        if train.iter().any(|scenario| Arc::ptr_eq(&scenario.instance, first)) {
            return train.append(test);
        }
        let held_out = validation.len();
        train.append(validation);
        train.append(test);
        *validation = train.split_off(train.len() - held_out);
    }

    fn segment(&mut self, segment: Segment) -> &mut Vec<Scenario> {
        match segment {
            Segment::Train => &mut self.train,
            Segment::TrainGap => &mut self.train_gap,
            Segment::Validation => &mut self.validation,
            Segment::ValidationGap => &mut self.validation_gap,
            Segment::Test => &mut self.test,
        }
    }
}
