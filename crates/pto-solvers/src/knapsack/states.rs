//! Lists of partial solutions, none heavier than another without being more profitable
//! (Nemhauser & Ullmann, 1969).

/// A set of changes to the base solution, by its net effect.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct State {
    pub weight: f64,
    pub profit: f64,
    /// How far the changes lower the upper bound.
    pub loss: f64,
    /// Their last link in the [`Trail`].
    pub link: usize,
}

/// Taking one item that the base solution leaves, or dropping one that it takes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Change {
    pub index: usize,
    /// Negative for a drop, as is the profit.
    pub weight: f64,
    pub profit: f64,
    pub loss: f64,
}

/// Which items each state changes, as linked lists that share their tails. Link 0 is the empty set.
#[derive(Debug, Default)]
pub(super) struct Trail(Vec<(usize, usize)>);

impl Trail {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The set `link` with the item `index` as well.
    pub fn extend(&mut self, link: usize, index: usize) -> usize {
        self.0.push((index, link));
        self.0.len()
    }

    /// Applies the changes of `link` to `taken`.
    pub fn apply(&self, mut link: usize, taken: &mut [bool]) {
        while link > 0 {
            let (index, rest) = self.0[link - 1];
            taken[index] ^= true;
            link = rest;
        }
    }
}

/// What a state must stay within to be of any further use.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ceiling {
    pub loss: f64,
    pub weight: f64,
}

impl Ceiling {
    fn admits(&self, state: &State) -> bool {
        (state.loss < self.loss) & (state.weight <= self.weight)
    }
}

/// Overwrites `changed` with the `states` after `change` that stay under `ceiling`.
///
/// They keep their old links, since most are about to be dropped.
pub(super) fn shift(states: &[State], change: &Change, ceiling: Ceiling, changed: &mut Vec<State>) {
    changed.resize(states.len(), State::default());
    let mut count = 0;
    for state in states {
        let state = State {
            weight: state.weight + change.weight,
            profit: state.profit + change.profit,
            loss: state.loss + change.loss,
            link: state.link,
        };
        changed[count] = state;
        count += usize::from(ceiling.admits(&state));
    }
    changed.truncate(count);
}

/// The most profitable pair, one state from each list, that weighs at most `room` and gains more
/// than `to_beat`.
pub(super) fn best_pair(
    first: &[State],
    second: &[State],
    room: f64,
    mut to_beat: f64,
    tie: f64,
) -> Option<(State, State)> {
    let (mut i, mut j, mut best) = (0, second.len(), None);
    while i < first.len() && j > 0 {
        let (a, b) = (&first[i], &second[j - 1]);
        let fits = a.weight + b.weight <= room;
        // Whether a pair fits is a coin toss, which a branch would mispredict.
        let profit = std::hint::select_unpredictable(fits, a.profit + b.profit, f64::MIN);
        if profit > to_beat {
            to_beat = profit + tie;
            best = Some((*a, *b));
        }
        i += usize::from(fits);
        j -= usize::from(!fits);
    }
    best
}

/// Overwrites `merged` with the undominated states of `old` and `changed` under `ceiling`,
/// recording that the latter change the item `index`.
pub(super) fn merge(
    old: &[State],
    changed: &mut [State],
    index: usize,
    ceiling: Ceiling,
    trail: &mut Trail,
    merged: &mut Vec<State>,
) {
    for state in changed.iter_mut().filter(|state| ceiling.admits(state)) {
        state.link = trail.extend(state.link, index);
    }
    merged.resize(old.len() + changed.len(), State::default());
    let (mut count, mut record) = (0, f64::NEG_INFINITY);
    // A state over the ceiling still sets the record: whatever it dominates is no more use than it.
    let mut offer = |state: &State| {
        merged[count] = *state;
        count += usize::from((state.profit > record) & ceiling.admits(state));
        record = if state.profit > record { state.profit } else { record };
    };
    let (mut i, mut j) = (0, 0);
    while i < old.len() && j < changed.len() {
        let (a, b) = (&old[i], &changed[j]);
        let old_first = (a.weight < b.weight) | ((a.weight == b.weight) & (a.profit >= b.profit));
        offer(std::hint::select_unpredictable(old_first, a, b));
        i += usize::from(old_first);
        j += usize::from(!old_first);
    }
    old[i..].iter().chain(&changed[j..]).for_each(offer);
    merged.truncate(count);
}
