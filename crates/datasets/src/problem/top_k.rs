use std::collections::HashMap;
use std::sync::Arc;

use pto_solvers::{Problem, Sense, TopK};
use serde::{Deserialize, Serialize};

use super::{Factory, Form, Guide, Key, Posed, ProblemKind, Setting};
use crate::arrange::group::Group;
use crate::table::Table;
use crate::{Columns, Error, Result};

pub(super) const GUIDE: Guide = Guide {
    guess: |clues| vec![("k", clues.per_instance(&["k"]))],
    ..Guide::new(
        "top-k",
        &[
            Key::needed(
                "k",
                Form::Slots,
                "4",
                "How many items to choose each time: a count, a time or a share like 5%",
            ),
            Key::SENSE,
        ],
    )
};

/// `kind = "top-k"`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TopKSpec {
    /// How many items to choose: a whole number, a share, or the time that they last.
    pub k: Setting<f64>,
    /// Whether the smallest or the largest targets are best.
    pub sense: Sense,
}

impl TopKSpec {
    /// Chooses `k` items in every instance.
    pub fn new(k: usize, sense: Sense) -> Self {
        Self { k: Setting::Value(k as f64), sense }
    }
}

impl ProblemKind for TopKSpec {
    fn columns(&self) -> Vec<&str> {
        self.k.column().into_iter().collect()
    }

    fn takes_lists(&self) -> bool {
        true
    }

    fn counts_slots(&self) -> bool {
        !self.k.is_duration()
    }

    fn factory<'a>(
        &'a self,
        table: &'a Table,
        _: &'a Columns,
        _: &[&Group],
    ) -> Result<Factory<'a>> {
        let k = self.k.slots(table, "k")?;
        let mut known: HashMap<(usize, usize), Arc<dyn Problem>> = HashMap::new();
        Ok(Box::new(move |group| {
            let (size, k) = (group.rows.len(), k(group)?);
            let note = (group.share.is_some() && k > size)
                .then(|| format!("k is {k}, so all {size} rows of the list are chosen"));
            let key = (size, if note.is_some() { size } else { k });
            let problem = TopK::new(key.0, key.1, self.sense)
                .map_err(|source| Error::Problem { place: group.place(table), source })?;
            Ok(Posed {
                notes: Vec::from_iter(note),
                ..known.entry(key).or_insert_with(|| Arc::new(problem)).clone().into()
            })
        }))
    }
}
