use serde::{Deserialize, Serialize};

/// What a decision came to, as costs to minimise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Realized {
    /// Its cost under the actual targets.
    pub cost: f64,
    /// The cost of deciding with those targets known.
    pub hindsight: f64,
    /// Whether both decisions were proven best for what they knew.
    pub proven: bool,
}

impl Realized {
    /// `cost − hindsight`. It is below 0 only where hindsight is no proven bound.
    pub fn regret(self) -> f64 {
        self.cost - self.hindsight
    }
}

/// Regret (the SPO loss) over a set of decisions: how much worse than the best possible they were.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Regret {
    /// The regret of each decision, in the target's units.
    pub each: Vec<f64>,
    /// Their sum.
    pub total: f64,
    /// The sum of the optimal objectives' absolute values.
    pub optimum: f64,
    /// How many of the decisions rest on a solve that failed, ran out of time or proved nothing,
    /// under the predictions or under the truth. Their regret may be too high or too low.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unproven: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Regret {
    /// Counts one more decision.
    pub fn push(&mut self, decision: Realized) {
        self.each.push(decision.regret());
        self.total += decision.regret();
        self.optimum += decision.hindsight.abs();
        self.unproven += usize::from(!decision.proven);
    }

    /// Counts all the decisions of `other`.
    pub fn merge(&mut self, other: &Self) {
        self.each.extend(&other.each);
        self.total += other.total;
        self.optimum += other.optimum;
        self.unproven += other.unproven;
    }

    /// Regret per decision; 0 when there are none.
    pub fn mean(&self) -> f64 {
        self.total / self.each.len().max(1) as f64
    }

    /// The total as a share of the summed absolute optima.
    ///
    /// `None` when every optimum is 0 and some regret is not, since no share describes that.
    pub fn normalized(&self) -> Option<f64> {
        if self.total == 0.0 {
            return Some(0.0);
        }
        (self.optimum > 0.0).then(|| self.total / self.optimum)
    }
}
