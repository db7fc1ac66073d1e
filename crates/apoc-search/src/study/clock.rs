//! Deadlines, and timing the solver. Without a deadline, no result depends on anything here.

use std::thread;
use std::time::{Duration, Instant};

use pto_solvers::Decision;

use crate::Study;

/// The solver is timed this often, or until it has taken this long.
const TIMED_SOLVES: usize = 5;
const ENOUGH: Duration = Duration::from_millis(50);
/// A solve this quick mostly times the filling of the processor's caches.
const TOO_SHORT: Duration = Duration::from_micros(20);

impl Study {
    /// The same study, whose jobs end by `deadline` with the best that they have. An earlier
    /// deadline of its own still holds. Results then depend on the machine.
    pub fn with_deadline(&self, deadline: Instant) -> Self {
        let mut study = self.clone();
        study.halt.deadline =
            Some(self.halt.deadline.map_or(deadline, |earlier| earlier.min(deadline)));
        study
    }

    /// The same study with `share` of the time that it has left, if it has a deadline.
    pub fn with_time_share(&self, share: f64) -> Self {
        let end = |left: Duration| Instant::now() + left.mul_f64(share.clamp(0.0, 1.0));
        let left = self.time_left().filter(|_| !share.is_nan());
        left.map_or_else(|| self.clone(), |left| self.with_deadline(end(left)))
    }

    /// The time until its deadline, which is zero once that has passed.
    pub fn time_left(&self) -> Option<Duration> {
        self.halt.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The same study, less the time that scoring a final model on the validation data will take.
    pub(crate) fn sparing_validation(&self) -> Self {
        let Some(left) = self.time_left() else { return self.clone() };
        // A model that has not trained at all is not worth scoring.
        let left =
            left.saturating_sub(self.time_of_solves(self.folds.validation_tasks())).max(left / 2);
        self.with_deadline(Instant::now() + left)
    }

    /// How long `count` solves take on the threads at hand.
    pub(crate) fn time_of_solves(&self, count: usize) -> Duration {
        self.solve_time().mul_f64(count.div_ceil(cores()) as f64)
    }

    /// The median time of a few solves under true costs.
    pub(crate) fn solve_time(&self) -> Duration {
        *self.solve_time.get_or_init(|| {
            let (mut times, mut decision) = (Vec::new(), Decision::new());
            for truth in
                self.folds.validation().iter().map(|scenario| &scenario.truth).take(TIMED_SOLVES)
            {
                let started = Instant::now();
                // A solver that fails will do so again in a trial, which reports it.
                let problem = truth.tasks()[0].problem();
                _ = problem.decide(&truth.values(), &problem.start(), &mut decision);
                times.push(started.elapsed());
                if times.iter().sum::<Duration>() > ENOUGH {
                    break;
                }
            }
            times.sort();
            let median = times[(times.len() - 1) / 2];
            let claimed = || Duration::from_nanos(self.budget().work_per_solve() as u64);
            if median < TOO_SHORT { median.min(claimed()) } else { median }
        })
    }
}

/// The threads that can work at once. With a cluster, there are far more that only wait.
pub(crate) fn cores() -> usize {
    rayon::current_num_threads().min(thread::available_parallelism().map_or(1, usize::from))
}
