/// A decision vector `z`, stored as its non-zero entries.
///
/// `z` lives in the space of the predicted quantity, so that the objective is `costs · z`.
/// Entries keep the order in which the solver gave them: a path lists its arcs from source to
/// destination, and a selection lists its items in ascending order.
///
/// Where part of the objective is known beforehand and so is not predicted, a decision also carries
/// what it pays there: its *fixed cost*.
#[derive(Debug, Default, PartialEq)]
pub struct Decision {
    entries: Vec<(usize, f64)>,
    fixed_cost: f64,
    /// What else its problem has settled, such as a battery's band, in a layout of that problem's.
    pub(crate) settings: Vec<f64>,
}

impl Clone for Decision {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone(), settings: self.settings.clone(), ..*self }
    }

    // Unlike the derived one, this keeps the allocation.
    fn clone_from(&mut self, source: &Self) {
        self.entries.clone_from(&source.entries);
        self.fixed_cost = source.fixed_cost;
        self.settings.clone_from(&source.settings);
    }
}

impl Decision {
    /// The decision that takes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The decision that takes these `amounts`, one for each item.
    pub fn of_amounts(amounts: &[f64]) -> Self {
        let mut decision = Self::new();
        decision.select(amounts.len(), |item| (amounts[item] != 0.0, amounts[item]));
        decision
    }

    /// Takes nothing again, keeping the allocation.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.settings.clear();
        self.fixed_cost = 0.0;
    }

    /// Takes `amount` of `item`, which must not be in the decision yet.
    pub fn push(&mut self, item: usize, amount: f64) {
        self.entries.push((item, amount));
    }

    /// The part of the objective that no item accounts for, as a cost: negated for a profit.
    pub fn fixed_cost(&self) -> f64 {
        self.fixed_cost
    }

    /// Sets [`Self::fixed_cost`]. If it differs between a problem's decisions, the problem must
    /// say so in [`crate::Problem::ignores_scale`].
    pub fn set_fixed_cost(&mut self, cost: f64) {
        self.fixed_cost = cost;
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
        self.fixed_cost = 0.0;
    }

    /// Reverses the order of the entries.
    pub(crate) fn reverse(&mut self) {
        self.entries.reverse();
    }

    /// The `(item, amount)` pairs.
    pub fn entries(&self) -> &[(usize, f64)] {
        &self.entries
    }

    /// The objective `costs · z`, plus the fixed cost. Items beyond the end of `costs` cost nothing.
    pub fn dot(&self, costs: &[f64]) -> f64 {
        let cost = |&(item, amount): &(usize, f64)| costs.get(item).map_or(0.0, |c| c * amount);
        self.entries.iter().map(cost).sum::<f64>() + self.fixed_cost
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
