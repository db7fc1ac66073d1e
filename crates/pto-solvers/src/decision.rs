/// A decision vector `z`, stored as its non-zero entries.
///
/// `z` lives in the space of the predicted quantity, so that the objective is `costs · z`.
/// Entries keep the order in which the solver gave them: a path lists its arcs from source to
/// destination, and a selection lists its items in ascending order.
#[derive(Debug, Default, PartialEq)]
pub struct Decision {
    entries: Vec<(usize, f64)>,
}

impl Clone for Decision {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone() }
    }

    // Unlike the derived one, this keeps the allocation.
    fn clone_from(&mut self, source: &Self) {
        self.entries.clone_from(&source.entries);
    }
}

impl Decision {
    /// The decision that takes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes nothing again, keeping the allocation.
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Takes `amount` of `item`, which must not be in the decision yet.
    pub fn push(&mut self, item: usize, amount: f64) {
        self.entries.push((item, amount));
    }

    /// Becomes the items below `size` for which `choice` gives `(true, amount)`.
    pub(crate) fn select(&mut self, size: usize, mut choice: impl FnMut(usize) -> (bool, f64)) {
        // Writing every item and advancing past the chosen ones leaves no branch to mispredict.
        self.entries.resize(size, (0, 0.0));
        let (entries, mut count) = (&mut self.entries[..], 0);
        for item in 0..size {
            let (chosen, amount) = choice(item);
            entries[count] = (item, amount);
            count += usize::from(chosen);
        }
        self.entries.truncate(count);
    }

    /// Reverses the order of the entries.
    pub(crate) fn reverse(&mut self) {
        self.entries.reverse();
    }

    /// The `(item, amount)` pairs.
    pub fn entries(&self) -> &[(usize, f64)] {
        &self.entries
    }

    /// The objective `costs · z`. Items beyond the end of `costs` cost nothing.
    pub fn dot(&self, costs: &[f64]) -> f64 {
        self.entries.iter().map(|&(item, amount)| costs.get(item).map_or(0.0, |c| c * amount)).sum()
    }

    /// `dense += scale × z`. Items beyond the end of `dense` are passed over.
    pub fn add_to(&self, dense: &mut [f64], scale: f64) {
        for &(item, amount) in &self.entries {
            if let Some(entry) = dense.get_mut(item) {
                *entry += scale * amount;
            }
        }
    }

    /// `z` with its zeros, for a problem of `size` items.
    pub fn to_dense(&self, size: usize) -> Vec<f64> {
        let mut dense = vec![0.0; size];
        self.add_to(&mut dense, 1.0);
        dense
    }
}
