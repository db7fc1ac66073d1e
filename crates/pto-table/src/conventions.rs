use serde::{Deserialize, Serialize};

use crate::{DateOrder, DecimalMark, Table, numbers, times};

/// How one table proved to write numbers and dates, for reading a shorter one that proves nothing.
///
/// Unlike a setting, a convention gives way to what the later table shows of itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Conventions {
    pub(crate) decimal: Option<DecimalMark>,
    pub(crate) date_order: Option<DateOrder>,
}

impl Table {
    /// What its cells prove of the decimal mark and the order of dates.
    pub fn conventions(&self) -> Conventions {
        Conventions {
            decimal: unanimous(numbers::proven_marks(&self.sheet)),
            date_order: unanimous(times::proven_orders(&self.sheet)),
        }
    }

    /// The same table, which follows `conventions` where its own cells read two ways.
    pub fn with_conventions(mut self, conventions: Conventions) -> Self {
        self.columns.iter_mut().for_each(|column| column.conventions = conventions);
        self
    }
}

pub(crate) fn unanimous<T: Copy + PartialEq>(proofs: &[T]) -> Option<T> {
    proofs.first().copied().filter(|first| proofs.iter().all(|proof| proof == first))
}
