use std::collections::HashMap;
use std::collections::hash_map::Entry;

use pto_solvers::Task;

/// What a loss remembers between calls, for each problem object and owner.
///
/// A problem is known by its address, but only as an identity: the map is never iterated, and it
/// keeps the problem alive so that the address cannot pass to another.
#[derive(Default)]
pub(crate) struct PerProblem<T> {
    slots: HashMap<(usize, usize), (Task, T)>,
    spare: T,
}

impl<T: Default> PerProblem<T> {
    /// The slot of `owner` for the problem of `task`, and whether an earlier call filled it.
    ///
    /// Without an owner, or with `limit` slots in use, it lends a spare that holds stale contents.
    pub(crate) fn slot(
        &mut self,
        owner: Option<usize>,
        task: &Task,
        limit: usize,
    ) -> (&mut T, bool) {
        let has_room = self.slots.len() < limit;
        match owner.map(|owner| self.slots.entry((owner, task.identity()))) {
            Some(Entry::Occupied(slot)) => (&mut slot.into_mut().1, true),
            Some(Entry::Vacant(slot)) if has_room => {
                (&mut slot.insert((task.clone(), T::default())).1, false)
            }
            _ => (&mut self.spare, false),
        }
    }
}
