use serde::{Deserialize, Serialize};

use super::{DateOrder, DecimalMark, Table, numbers, times};

/// How one table proved to write numbers and dates, for reading a shorter one that proves nothing.
///
/// Unlike a setting, a habit gives way to what the later table shows of itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Habits {
    pub(super) decimal: Option<DecimalMark>,
    pub(super) date_order: Option<DateOrder>,
}

impl Table {
    pub(crate) fn habits(&self) -> Habits {
        Habits {
            decimal: unanimous(numbers::proven_marks(&self.sheet)),
            date_order: unanimous(times::proven_orders(&self.sheet)),
        }
    }

    pub(crate) fn with_habits(mut self, habits: Habits) -> Self {
        self.columns.iter_mut().for_each(|column| column.habits = habits);
        self
    }
}

pub(super) fn unanimous<T: Copy + PartialEq>(proofs: &[T]) -> Option<T> {
    proofs.first().copied().filter(|first| proofs.iter().all(|proof| proof == first))
}
