//! Every method's realised cost on every decision. All the evidence is worked out from it.

use datasets::Scenario;
use pto_solvers::Sense;
use serde::{Deserialize, Serialize};

use crate::{
    Account, Estimate, Evidence, MODEL, MethodKind, Outcome, Result, Simulator, Support, Verdict,
};

/// Whether this `difference` between two costs near `cost` is only rounding.
pub fn is_rounding(difference: f64, cost: f64) -> bool {
    difference.abs() <= 1e-9 * cost.abs()
}

/// The distinct times of `scenarios`. The series of one time share its luck, so only times count as
/// samples.
pub fn times(scenarios: &[Scenario]) -> usize {
    scenarios.chunk_by(|a, b| a.instance.time() == b.instance.time()).count()
}

/// The name of a decision.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DecisionId {
    /// Its instance's id.
    pub instance: String,
    /// Its trip's id, where there is a trips table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trip: Option<String>,
}

/// One way of deciding, and its account.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Method {
    /// Its name, which is unique in a ledger.
    pub name: String,
    /// What kind of method it is.
    pub kind: MethodKind,
    /// Which rule it is, in words.
    pub about: Option<String>,
    /// What its decisions cost.
    pub account: Account,
    /// Whether it had too little training to be a fair baseline.
    pub hardly_trained: bool,
}

impl Method {
    /// The method that has this `account`.
    pub fn new(name: &str, kind: MethodKind, account: Account) -> Self {
        Self { name: name.into(), kind, about: None, account, hardly_trained: false }
    }
}

/// A model and its baselines on the same decisions.
#[derive(Debug, Clone)]
pub struct Ledger {
    pub(crate) sense: Sense,
    pub(crate) ids: Vec<DecisionId>,
    /// Each decision's year and month.
    pub(crate) months: Vec<Option<(i16, i8)>>,
    /// The model, then its baselines.
    pub(crate) methods: Vec<Method>,
    times: usize,
    samples: usize,
    rows: Option<crate::list::Rows>,
    /// The account of deciding at random, which a baseline must beat to count.
    pub chance: Option<Account>,
    /// Whether the model learned from some of the decisions.
    pub is_learned: bool,
}

impl Ledger {
    /// The decisions of `scenarios`, on which the `model` has this account.
    pub fn new(scenarios: &[Scenario], model: Account) -> Self {
        let instances = || {
            scenarios
                .iter()
                .flat_map(|scenario| scenario.truth.tasks().iter().map(|_| &scenario.instance))
        };
        Self {
            sense: scenarios.first().map_or(Sense::Min, |first| first.truth.sense()),
            ids: instances()
                .map(|instance| DecisionId { instance: instance.id().into(), trip: None })
                .collect(),
            months: instances().map(|instance| instance.month()).collect(),
            methods: vec![Method::new(MODEL, MethodKind::Model, model)],
            times: times(scenarios),
            samples: times(scenarios),
            rows: crate::list::Rows::of(scenarios),
            chance: None,
            is_learned: false,
        }
    }

    /// The same ledger with these `ids` for its decisions, of which this many `samples` are
    /// independent. That is all of them where trips were held out, and not times.
    pub fn with_ids(self, ids: Vec<DecisionId>, samples: usize) -> Self {
        Self { ids, samples, ..self }
    }

    /// Adds a baseline, in place of any that has its name.
    pub fn push(&mut self, baseline: Method) {
        self.methods.retain(|method| method.name != baseline.name);
        self.methods.push(baseline);
    }

    /// The decisions' names, oldest first.
    pub fn ids(&self) -> &[DecisionId] {
        &self.ids
    }

    /// The model, then its baselines.
    pub fn methods(&self) -> &[Method] {
        &self.methods
    }

    /// The model's account.
    pub fn model(&self) -> &Account {
        &self.methods[0].account
    }

    /// What the model saves per decision against `other`.
    pub fn saving(&self, other: &Account) -> Estimate {
        match &self.rows {
            Some(rows) => rows.saving(self.model(), other),
            None => Estimate::difference(&[other.costs()], &[self.model().costs()], self.times),
        }
    }

    /// Plays chance on its `scenarios` if any baseline seems beaten, and so must be checked against it.
    pub fn add_chance_if_needed(
        &mut self,
        simulator: &Simulator,
        scenarios: &[Scenario],
        seed: u64,
    ) -> Result<()> {
        let is_beaten = |method: &Method| self.saving(&method.account).interval[0] > 0.0;
        if self.chance.is_none() && self.methods.iter().any(is_beaten) {
            self.chance = Some(simulator.chance(scenarios, seed)?);
        }
        Ok(())
    }

    /// A cost in the user's terms, as an objective.
    pub fn objective(&self, cost: f64) -> f64 {
        // Adding 0 turns −0 into 0.
        self.sense.sign() * cost + 0.0
    }

    /// The model's saving on each decision against `baseline`, with 0 for mere rounding.
    pub(crate) fn savings<'a>(&'a self, baseline: &'a Method) -> impl Iterator<Item = f64> {
        baseline.account.decisions.iter().zip(&self.model().decisions).map(|(other, model)| {
            let saving = other.cost - model.cost;
            if is_rounding(saving, model.hindsight) { 0.0 } else { saving }
        })
    }

    fn is_poor(&self, baseline: &Method) -> bool {
        let is_beaten_by = |chance: &Account| baseline.account.total() > chance.total();
        // What people really do is an alternative, however poor.
        let is_real = matches!(baseline.kind, MethodKind::Decisions | MethodKind::Policy);
        baseline.hardly_trained || !is_real && self.chance.as_ref().is_some_and(is_beaten_by)
    }

    /// The baseline that a conclusion is drawn against. Of the user's alternatives it is the one
    /// that did best, so the pick never flatters the model.
    pub fn against(&self) -> Option<&Method> {
        let rank = |method: &Method| (self.is_poor(method), method.kind == MethodKind::L2);
        let by_cost = |a: &Method, b: &Method| a.account.total().total_cmp(&b.account.total());
        self.methods[1..].iter().min_by(|a, b| rank(a).cmp(&rank(b)).then(by_cost(a, b)))
    }

    /// What it all comes to.
    pub fn evidence(&self) -> Evidence {
        let count = self.ids.len() as f64;
        let outcome = |method: &Method| {
            let (saving, total) =
                (self.saving(&method.account), self.objective(method.account.total()));
            let differences = match &self.rows {
                Some(rows) => rows.differences(self.model(), &method.account),
                None => self.savings(method).collect(),
            };
            let support = Support {
                samples: self.rows.as_ref().map_or(self.samples, |rows| rows.count()),
                differing: differences.into_iter().filter(|&difference| difference != 0.0).count(),
                is_baseline_poor: self.is_poor(method),
                is_learned: self.is_learned,
            };
            Outcome {
                name: method.name.clone(),
                kind: method.kind,
                about: method.about.clone(),
                objective: total / count,
                total,
                test: (&method.account.regret()).into(),
                saving,
                verdict: (method.kind != MethodKind::Model).then(|| Verdict::of(&saving, support)),
                usage: (&method.account).into(),
            }
        };
        let hindsight = self.model().decisions.iter().map(|decision| decision.hindsight).sum();
        Evidence {
            sense: self.sense,
            is_regret: false,
            decisions: self.ids.len(),
            rows: self.rows.as_ref().map(|rows| rows.count()),
            hindsight: self.objective(hindsight) / count,
            chance: self.chance.as_ref().map(|chance| self.objective(chance.total()) / count),
            methods: self.methods.iter().map(outcome).collect(),
            against: self.against().map(|baseline| baseline.name.clone()),
            worst_stretch: self.against().and_then(|baseline| self.worst_stretch(baseline)),
        }
    }
}
