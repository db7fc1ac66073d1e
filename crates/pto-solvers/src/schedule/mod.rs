//! Running something in the best of a day's slots.

mod options;
mod paced;
mod relaxation;
mod table;
mod windows;

use std::cell::RefCell;
use std::sync::OnceLock;

pub use options::ScheduleOptions;

use self::paced::Pace;
use self::table::RunTable;
use self::windows::Windows;
use crate::error::check_values;
use crate::{Decision, Error, Polytope, Problem, Relaxation, Result, Sense, TopK, headroom};

/// The table of this many states takes 256 MB.
const MAX_STATES: usize = 1 << 25;
/// About the most nanoseconds for one solve.
const MAX_EFFORT: f64 = 2e9;

/// Run in exactly `length` of the slots, under limits on the *runs*: the unbroken stretches.
///
/// The decision is 1 for a slot that runs. The cost of the starts is its
/// [fixed cost](Decision::fixed_cost), and counts against the objective in either sense.
///
/// ```
/// use pto_solvers::{Problem, Schedule, ScheduleOptions, Sense};
///
/// // The cheapest three hours in a row.
/// let unbroken = ScheduleOptions::default().with_max_runs(1);
/// let machine = Schedule::new(6, 3, Sense::Min, &unbroken)?;
/// let best = machine.solve(&[10.0, 50.0, 21.0, 22.0, 23.0, 60.0])?;
/// assert_eq!((best.objective, best.decision.entries()), (66.0, &[(2, 1.0), (3, 1.0), (4, 1.0)][..]));
/// # Ok::<(), pto_solvers::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Schedule {
    limits: RunLimits,
    sense: Sense,
    method: Method,
    polytope: OnceLock<Option<Polytope>>,
}

/// The limits, less those that cannot bind.
#[derive(Debug, Clone)]
struct RunLimits {
    /// For each slot, the longest run that can end with it.
    reach: Vec<usize>,
    length: usize,
    min_run: usize,
    max_runs: Option<usize>,
    start_cost: f64,
}

#[derive(Debug, Clone)]
enum Method {
    /// Runs do not matter.
    Slots(TopK),
    /// There is one run.
    Window,
    Table,
    /// A run or a pause has a longest length.
    Paced(Pace),
}

#[derive(Default)]
struct Scratch {
    costs: Vec<f64>,
    windows: Windows,
    table: RunTable,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Schedule {
    /// Runs in `length` of `size` slots, which are in time order.
    pub fn new(
        size: usize,
        length: usize,
        sense: Sense,
        options: &ScheduleOptions,
    ) -> Result<Self> {
        let mut limits = options.limits(size, length)?;
        let is_free = limits.min_run == 1 && limits.max_runs.is_none() && limits.start_cost == 0.0;
        let method = if let Some(pace) = options.pace(&limits)? {
            if Pace::states(&limits) > MAX_STATES || pace.effort(&limits) > MAX_EFFORT {
                return Err(Error::Invalid(format!(
                    "choosing {length} of {size} slots with max_run or max_pause passes the limit on its work; decide shorter periods or longer slots"
                )));
            } else if !pace.solve(&limits, &vec![0.0; size], 0.0, &mut Decision::new()) {
                return Err(options.conflict(&limits));
            }
            Method::Paced(pace)
        } else if length == 0 || is_free {
            Method::Slots(TopK::new(size, length, sense)?)
        } else if limits.max_runs == Some(1) || length / 2 < limits.min_run {
            limits.min_run = length;
            Method::Window
        } else if limits.states() <= MAX_STATES {
            Method::Table
        } else {
            return Err(Error::Invalid(format!(
                "choosing {length} of {size} slots takes {} states, which passes the limit of \
                 {MAX_STATES}; decide shorter periods or longer slots, or lower max_runs",
                limits.states()
            )));
        };
        Ok(Self { limits, sense, method, polytope: OnceLock::new() })
    }
}

impl RunLimits {
    fn size(&self) -> usize {
        self.reach.len()
    }

    fn states(&self) -> usize {
        let layer = (self.length + 1).saturating_mul(self.size() - self.length + 1);
        layer.saturating_mul(self.max_runs.unwrap_or(1))
    }

    /// The count of runs in a decision whose slots ascend.
    fn runs(&self, decision: &Decision) -> usize {
        let slots = decision.entries();
        let joins =
            |pair: &&[(usize, f64)]| pair[0].0 + 1 == pair[1].0 && self.reach[pair[1].0] > 1;
        slots.len() - slots.windows(2).filter(joins).count()
    }
}

impl Problem for Schedule {
    fn size(&self) -> usize {
        self.limits.size()
    }

    fn sense(&self) -> Sense {
        self.sense
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        let limits = &self.limits;
        if let Method::Slots(top_k) = &self.method {
            return top_k.minimize(costs, decision);
        }
        check_values(costs, self.size())?;
        SCRATCH.with_borrow_mut(|Scratch { costs: scaled, windows, table }| {
            let factor = headroom::factor(costs, limits.start_cost);
            scaled.clear();
            scaled.extend(costs.iter().map(|cost| factor * cost));
            if let Method::Paced(pace) = &self.method {
                pace.solve(limits, scaled, factor * limits.start_cost, decision);
                return;
            }
            let sums = windows.sums(scaled, limits);
            if let Method::Window = self.method {
                let last = windows::cheapest(sums);
                decision.clear();
                (last + 1 - limits.length..=last).for_each(|slot| decision.push(slot, 1.0));
            } else {
                table.solve(limits, scaled, sums, factor * limits.start_cost, decision);
            }
        });
        if limits.start_cost > 0.0 {
            decision.set_fixed_cost(limits.start_cost * limits.runs(decision) as f64);
        }
        Ok(true)
    }

    fn adopt(&self, amounts: &[f64], _: &crate::State) -> Result<Decision> {
        let mut decision = Decision::of_amounts(amounts);
        decision.set_fixed_cost(self.limits.start_cost * self.limits.runs(&decision) as f64);
        Ok(decision)
    }

    fn ignores_offset(&self) -> bool {
        true
    }

    fn ignores_scale(&self) -> bool {
        self.limits.start_cost == 0.0 || !matches!(self.method, Method::Table | Method::Paced(_))
    }

    fn effort(&self) -> f64 {
        let (size, layers) = (self.size() as f64, self.limits.max_runs.unwrap_or(1) as f64);
        match &self.method {
            Method::Slots(top_k) => top_k.effort(),
            Method::Window => 100.0 + 4.5 * size,
            Method::Paced(pace) => pace.effort(&self.limits),
            Method::Table => {
                200.0 + size * (25.0 + 15.0 * layers) + 0.5 * self.limits.states() as f64
            }
        }
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        let build = || match &self.method {
            Method::Window => relaxation::one_run(&self.limits),
            _ => relaxation::runs(&self.limits),
        };
        match &self.method {
            Method::Slots(top_k) => top_k.relaxation(),
            Method::Paced(_) => None,
            _ => Some(Relaxation::Linear {
                polytope: self.polytope.get_or_init(build).as_ref()?,
                unit: 1.0,
            }),
        }
    }
}
