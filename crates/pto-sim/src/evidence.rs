//! What a model's decisions earned or cost, beside what the user would have done without it.

use pto_solvers::{Regret, Sense};
use serde::{Deserialize, Serialize};

use crate::{Account, Estimate, Support, Verdict};

/// The model's name among the methods.
pub const MODEL: &str = "apoc";

/// Regret, in the target's units.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegretSummary {
    /// Per instance, or per trip where there are trips.
    pub mean: f64,
    /// The sum.
    pub total: f64,
    /// The sum over that of the absolute optima; none if they are all 0 and the regret is not.
    pub normalized: Option<f64>,
    /// How many of the decisions, over all seeds, rest on a solve that failed, ran out of time or
    /// proved nothing.
    #[serde(default)]
    pub unproven: usize,
}

impl RegretSummary {
    /// The mean over `seeds`, each of which made the same decisions.
    pub fn over(seeds: &[Regret]) -> Self {
        let mut all = Regret::default();
        seeds.iter().for_each(|regret| all.merge(regret));
        Self {
            mean: all.mean(),
            total: all.total / seeds.len().max(1) as f64,
            normalized: all.normalized(),
            unproven: all.unproven,
        }
    }

    /// `shown`, followed by the count of unproven decisions if there are any.
    pub fn qualify(&self, shown: String) -> String {
        match self.unproven {
            0 => shown,
            count => format!("{shown} ({count} unproven)"),
        }
    }

    /// What [`Self::qualify`] means, if any of `regrets` has unproven decisions.
    pub fn footnote(regrets: impl IntoIterator<Item = Self>) -> Option<&'static str> {
        regrets.into_iter().any(|regret| regret.unproven > 0).then_some(
            "An unproven decision rests on a solve that failed, ran out of time or proved nothing, \
             so its regret may be too high or too low.",
        )
    }
}

impl From<&Regret> for RegretSummary {
    fn from(regret: &Regret) -> Self {
        Self::over(std::slice::from_ref(regret))
    }
}

/// The model beside its baselines on the same decisions, in the target's units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// Whether objectives are costs or earnings.
    pub sense: Sense,
    /// Whether they are counted from hindsight's, as regrets, because nothing more was recorded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_regret: bool,
    /// How many decisions each method made.
    pub decisions: usize,
    /// If that is one list, its rows, over which the intervals are then taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    /// The mean objective of the best decisions in hindsight.
    pub hindsight: f64,
    /// The mean objective of deciding at random, if that was needed to judge a baseline.
    pub chance: Option<f64>,
    /// The model, then its baselines.
    pub methods: Vec<Outcome>,
    /// The baseline that the conclusion is drawn against: the best of the rule and the user's
    /// forecasts, or l2 if none of those beats chance.
    pub against: Option<String>,
    /// Where the model fell furthest behind that baseline, if it ever did.
    pub worst_stretch: Option<Stretch>,
}

/// What came of deciding by one method.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// `apoc`, `l2`, `rule`, a policy's name, or a column of the user's.
    pub name: String,
    /// What kind of method it is.
    pub kind: MethodKind,
    /// Which rule it is, in words.
    pub about: Option<String>,
    /// What a decision earned or cost on average.
    pub objective: f64,
    /// What they all did.
    pub total: f64,
    /// Its regret.
    pub test: RegretSummary,
    /// Its mean cost less the model's, paired by decision: what the model saves against it.
    pub saving: Estimate,
    /// What that saving shows; none for the model itself.
    pub verdict: Option<Verdict>,
    /// What it did in its problem's own terms.
    #[serde(flatten)]
    pub usage: Usage,
}

/// What a method did with its orders or its battery.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// The share of the demand that it met.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub demand_met: Option<f64>,
    /// What an instance left over on average: waste, or with `carry` stock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<f64>,
    /// How many times its capacity it drew from the battery, in all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<f64>,
}

impl From<&Account> for Usage {
    fn from(account: &Account) -> Self {
        let met = |(sold, lost): (f64, f64)| if lost > 0.0 { sold / (sold + lost) } else { 1.0 };
        Self {
            demand_met: account.sum_of("sold").zip(account.sum_of("lost")).map(met),
            left: account.sum_of("left").map(|left| left / account.outcomes.len() as f64),
            cycles: account.sum_of("cycles"),
        }
    }
}

/// The kinds of method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MethodKind {
    /// The model.
    Model,
    /// A predictor that was trained for squared error.
    L2,
    /// The best simple rule.
    Rule,
    /// A column of the user's own forecasts.
    Forecast,
    /// A column of the decisions that the user really took.
    Decisions,
    /// A way of deciding that needs no forecast, such as self-consumption.
    Policy,
}

/// Some decisions in a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stretch {
    /// The first instance's id.
    pub first: String,
    /// The last one's.
    pub last: String,
    /// How many.
    pub decisions: usize,
    /// What the model lost over them against the baseline.
    pub loss: f64,
}

impl Evidence {
    /// That of a record that has only the mean regrets on this many `decisions`: of the `model`, of
    /// `l2` with the model's saving against it, and of `chance`.
    pub fn of_regrets(
        decisions: usize,
        model: RegretSummary,
        l2: Option<(RegretSummary, Estimate, Support)>,
        chance: Option<RegretSummary>,
    ) -> Self {
        let outcome = |name: &str, kind, test: RegretSummary, saving, verdict| {
            let (objective, total) = (test.mean, test.total);
            Outcome {
                name: name.into(),
                kind,
                about: None,
                objective,
                total,
                test,
                saving,
                verdict,
                usage: Usage::default(),
            }
        };
        let model = outcome(MODEL, MethodKind::Model, model, Estimate::new(&[[0.0]], 1), None);
        let l2 = l2.map(|(test, saving, support)| {
            outcome("l2", MethodKind::L2, test, saving, Some(Verdict::of(&saving, support)))
        });
        Self {
            sense: Sense::Min,
            is_regret: true,
            decisions,
            rows: None,
            hindsight: 0.0,
            chance: chance.map(|chance| chance.mean),
            against: l2.as_ref().map(|l2| l2.name.clone()),
            methods: [model].into_iter().chain(l2).collect(),
            worst_stretch: None,
        }
    }

    /// The method that [`Self::against`] names.
    pub fn baseline(&self) -> Option<&Outcome> {
        self.methods.iter().find(|method| Some(&method.name) == self.against.as_ref())
    }
}
