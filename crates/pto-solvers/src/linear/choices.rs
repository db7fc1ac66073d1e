//! A direct search for programs that choose one option from each group, within capacities.
//!
//! Assignment, timetabling and scheduling models have this form. While the capacities seldom bind,
//! the search ends long before a simplex solver would have set up its first basis.

use std::time::{Duration, Instant};

use super::answer::Answer;
use super::program::Program;

/// The search recurses once per group.
const MAX_GROUPS: usize = 256;
/// The first attempt may read each coefficient this many times over, and each restart half as
/// much again.
const FIRST_PASSES: usize = 20;
/// About a second's work.
const MAX_READS: usize = 1 << 30;
/// A branch must promise to gain this much, in costs whose largest is about a thousand.
const GAIN: f64 = 1e-8;

#[derive(Debug)]
pub(super) struct Choices {
    /// The groups' variables. Those that use the most come first, since they have the least choice.
    groups: Vec<Vec<usize>>,
    /// Each variable's `(capacity, amount)` pairs; no amount is negative.
    uses: Vec<Vec<(usize, f64)>>,
    capacities: Vec<f64>,
    nonzeros: usize,
}

impl Choices {
    /// `None` unless every variable is binary and in exactly one row `Σ x = 1`, and all other rows
    /// are capacities.
    pub(super) fn recognise(program: &Program) -> Option<Self> {
        let variables = &program.variables;
        if variables.is_empty()
            || !variables
                .iter()
                .all(|variable| variable.integer && variable.lower == 0.0 && variable.upper >= 1.0)
        {
            return None;
        }
        let (mut groups, mut capacities) = (Vec::<Vec<usize>>::new(), Vec::new());
        let (mut uses, mut shares) =
            (vec![Vec::new(); variables.len()], vec![0.0; variables.len()]);
        for row in &program.rows {
            if row.lower == row.upper && row.terms.iter().all(|term| term.1 == row.upper) {
                groups.push(row.terms.iter().map(|term| term.0).collect());
                continue;
            }
            let sign = row.terms.first()?.1.signum();
            let (floor, capacity) =
                if sign > 0.0 { (row.lower, row.upper) } else { (-row.upper, -row.lower) };
            if floor > 0.0 || capacity < 0.0 || row.terms.iter().any(|term| sign * term.1 < 0.0) {
                return None;
            }
            for &(position, coefficient) in &row.terms {
                uses[position].push((capacities.len(), sign * coefficient));
                shares[position] += sign * coefficient / capacity;
            }
            capacities.push(capacity * (1.0 + 1e-12));
        }
        let mut members = groups.concat();
        members.sort_unstable();
        if groups.len() > MAX_GROUPS || !members.into_iter().eq(0..variables.len()) {
            return None;
        }
        let share = |group: &[usize]| {
            group.iter().map(|&option| shares[option]).sum::<f64>() / group.len() as f64
        };
        groups.sort_by(|a, b| share(b).total_cmp(&share(a)));
        Some(Self { groups, uses, capacities, nonzeros: program.nonzeros() })
    }

    /// The optimum, unless there is none or `passes` over the coefficients do not prove it.
    pub(super) fn solve(
        &self,
        costs: &[f64],
        passes: usize,
        limit: Option<Duration>,
    ) -> Option<Answer> {
        let start = Instant::now();
        let rank = |options: &Vec<usize>| {
            let mut options = options.clone();
            options.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
            options
        };
        let ranked: Vec<_> = self.groups.iter().map(rank).collect();
        let count = ranked.len();
        let mut search = DepthFirst {
            uses: &self.uses,
            costs,
            ranked: &ranked,
            order: (0..count).collect(),
            pushed: vec![false; count],
            room: Vec::new(),
            saved: Vec::new(),
            first: vec![0; count * (count + 1)],
            chosen: vec![0; count],
            best: None,
            to_beat: f64::INFINITY,
            budget: 0,
        };
        // Equal options of groups that stand in nobody's way multiply the work below them, so
        // each restart moves the groups that were pushed off their cheapest option to the front.
        let allowed = MAX_READS.min(passes.saturating_mul(self.nonzeros));
        let (mut budget, mut left) = (FIRST_PASSES * self.nonzeros, allowed);
        loop {
            search.order.sort_by_key(|&group| (!search.pushed[group], group));
            search.room.clone_from(&self.capacities);
            search.saved.clear();
            (search.budget, left) = (budget, left.checked_sub(budget)?);
            if search.descend(0, 0.0).is_some() {
                break;
            }
            if limit.is_some_and(|limit| start.elapsed() > limit) {
                return None;
            }
            budget += budget / 2;
        }
        let mut point = vec![0.0; costs.len()];
        search.best?.into_iter().for_each(|option| point[option] = 1.0);
        let reads = allowed - left - search.budget;
        let work = 1000.0 + 10.0 * (self.nonzeros + costs.len()) as f64 + reads as f64;
        Some(Answer { point, proven: true, work })
    }
}

/// Depth-first branch and bound. The bound gives each open group its cheapest option that fits.
struct DepthFirst<'a> {
    uses: &'a [Vec<(usize, f64)>],
    costs: &'a [f64],
    /// Each group's options, cheapest first.
    ranked: &'a [Vec<usize>],
    /// The group to decide at each depth.
    order: Vec<usize>,
    /// Whether each group has had to take a dearer option.
    pushed: Vec<bool>,
    room: Vec<f64>,
    /// Earlier values of `room`, since adding an amount back would not undo its rounding.
    saved: Vec<f64>,
    /// For each depth and later depth, the rank before which no option fits.
    first: Vec<usize>,
    chosen: Vec<usize>,
    best: Option<Vec<usize>>,
    to_beat: f64,
    budget: usize,
}

impl DepthFirst<'_> {
    /// `None` once the budget is spent.
    fn fits(&mut self, option: usize) -> Option<bool> {
        let uses = &self.uses[option];
        self.budget = self.budget.checked_sub(uses.len() + 1)?;
        Some(uses.iter().all(|&(capacity, amount)| amount <= self.room[capacity]))
    }

    /// Chooses for the groups from `depth` on, having `spent` on those before.
    fn descend(&mut self, depth: usize, spent: f64) -> Option<()> {
        let (count, ranked, uses) = (self.ranked.len(), self.ranked, self.uses);
        if depth == count {
            (self.best, self.to_beat) = (Some(self.chosen.clone()), spent - GAIN);
            return Some(());
        }
        let mut rest = 0.0;
        for later in depth..count {
            let options = &ranked[self.order[later]];
            let before = self.first[depth * count + later];
            let mut rank = before;
            while rank < options.len() && !self.fits(options[rank])? {
                rank += 1;
            }
            let cost = |rank| options.get(rank).map_or(f64::INFINITY, |&item| self.costs[item]);
            self.pushed[self.order[later]] |= cost(rank) > cost(before);
            self.first[(depth + 1) * count + later] = rank;
            rest += if later > depth { cost(rank) } else { 0.0 };
        }
        for &option in &ranked[self.order[depth]][self.first[(depth + 1) * count + depth]..] {
            let spent = spent + self.costs[option];
            if spent + rest >= self.to_beat {
                break;
            }
            if self.fits(option)? {
                let mark = self.saved.len();
                for &(capacity, amount) in &uses[option] {
                    self.saved.push(self.room[capacity]);
                    self.room[capacity] -= amount;
                }
                self.chosen[depth] = option;
                self.descend(depth + 1, spent)?;
                for (&(capacity, _), room) in uses[option].iter().zip(self.saved.drain(mark..)) {
                    self.room[capacity] = room;
                }
            }
        }
        Some(())
    }
}
