//! Features that place an item within its instance.

use serde::{Deserialize, Serialize};

use crate::features::moments::Moments;

/// The neighbours whose relative features an item sees.
const NEIGHBOURS: [isize; 4] = [-2, -1, 1, 2];

/// A decision only compares the items of one instance, which a predictor that sees one item at a
/// time cannot do. Context gives it each feature's z-score within the instance and, where items
/// are ordered, the item's position and its neighbours' z-scores.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Context {
    /// The scaled columns that get z-scores.
    pub(super) columns: Vec<usize>,
    pub(super) ordered: bool,
    /// How many of the last `columns` an item does not see its neighbours' z-scores of.
    #[serde(default)]
    pub(super) own_only: usize,
}

impl Context {
    pub(super) fn width(&self) -> usize {
        let along = if self.ordered { 1 + NEIGHBOURS.len() * self.shared() } else { 0 };
        self.columns.len() + along
    }

    fn shared(&self) -> usize {
        self.columns.len().saturating_sub(self.own_only)
    }

    /// Fills the last [`Self::width`] columns of `rows`, each `width` long, from the earlier ones.
    pub(super) fn fill(&self, rows: &mut [f32], width: usize) {
        let (items, start, count) = (rows.len() / width, width - self.width(), self.columns.len());
        for (slot, &column) in self.columns.iter().enumerate() {
            let moments = Moments::of(rows.chunks(width).map(|row| f64::from(row[column])));
            let Some(spread) = moments.spread() else { continue };
            for row in rows.chunks_mut(width) {
                row[start + slot] = ((f64::from(row[column]) - moments.mean) / spread) as f32;
            }
        }
        if !self.ordered {
            return;
        }
        let shared = self.shared();
        for item in 0..items {
            for (slot, offset) in NEIGHBOURS.into_iter().enumerate() {
                let from = item.saturating_add_signed(offset).min(items - 1) * width + start;
                rows.copy_within(from..from + shared, item * width + start + count + slot * shared);
            }
            // Uniform on ±√3, so that it has the variance of the other columns.
            let position = (2 * item + 1) as f32 / items as f32 - 1.0;
            rows[(item + 1) * width - 1] = position * 3f32.sqrt();
        }
    }
}
