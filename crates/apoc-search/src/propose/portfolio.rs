//! The predictors, inputs and losses that race. Each is the best on some kind of table.

use atgp_loss::{Component, Recipe, Term};
use datasets::HistoryUse;
use pto_train::PredictorSpec;

use crate::{Candidate, Effort, Error, Result, Study};

const TREES: &str = "trees";
/// Trees with more and smaller leaves, for tables with little noise.
const DEEP: &str = "deep trees";
/// Deep ones that learn slowly, and stop on their loss.
const SLOW: &str = "slow trees";
/// The same in half the rounds.
const BRISK: &str = "brisk trees";
/// Trees of the default size that stop on their loss.
const SMOOTH: &str = "smooth trees";
const FOREST: &str = "quantile forest";
const NETWORK: &str = "mlp";
const LINEAR: &str = "linear";
const DRAWS: usize = 4;

/// The losses that a predictor can start with.
#[derive(Clone, Copy)]
enum Loss {
    L2,
    Pairs,
    /// Pairs that count by what a mistake costs, which suits targets with a heavy tail.
    CostlyPairs,
    /// Pairs, and comparisons of whole decisions.
    Mixed,
    SpoPlus,
    /// For a skewed target.
    Poisson,
    /// The quantile loss with this focus.
    Pinball(f64),
}

impl Loss {
    fn applies(self, study: &Study) -> bool {
        match self {
            Self::Mixed | Self::SpoPlus => study.can_solve(),
            Self::Poisson => study.folds.is_linear() && study.folds.is_skewed(),
            _ => true,
        }
    }

    fn recipe(self, study: &Study) -> Recipe {
        let rows = |rows| Term::new(rows).with_gamma(1.5).with_gap(0.4);
        let decisions = Component::decisions(DRAWS, 0.35, study.budget().solve_share(DRAWS));
        match self {
            Self::L2 => Recipe::baseline("l2", None),
            Self::Pairs => Recipe::new([rows(Component::pairs(6)).weighted(1.0)]),
            Self::Mixed => Recipe::new(
                [Component::pairs(6), decisions].map(|family| rows(family).weighted(0.5)),
            ),
            Self::CostlyPairs => {
                Recipe::new([Term::new(Component::pairs(6)).with_gap(1.0).weighted(1.0)])
            }
            Self::SpoPlus => Recipe::baseline("spo-plus", None),
            Self::Poisson => Recipe::baseline("poisson", None),

            Self::Pinball(focus) => Recipe::baseline("pinball", Some(focus)),
        }
    }
}

/// A predictor of this `kind` that takes the items' names as a category, and so takes new items.
fn predictor(
    kind: &str,
    context: bool,
    ramps: bool,
    history: HistoryUse,
    study: &Study,
) -> PredictorSpec {
    let deep =
        || PredictorSpec::new(TREES).with("leaves", 63).with("leaf_items", 10).with("bins", 255);
    let long = |rounds: usize| {
        deep().with("rounds", rounds).with("instance_share", 0.8).with("stops_on_loss", true)
    };
    let mut spec = match kind {
        DEEP => deep(),
        SLOW => long(1000),
        BRISK => long(500),
        SMOOTH => PredictorSpec::new(TREES).with("stops_on_loss", true),
        FOREST => PredictorSpec::new(TREES)
            .with("bagged", true)
            .with("leaves", 128)
            .with("leaf_items", 15)
            .with("feature_share", 0.5),
        _ => PredictorSpec::new(kind),
    };
    let inputs = &mut spec.inputs;
    (inputs.context, inputs.ramps, inputs.items) =
        (Some(context), Some(ramps), Some(!study.folds.is_list()));
    (inputs.per_item, inputs.history) = (
        Some(false),
        (study.folds.has_history() || history == HistoryUse::MeansAlone).then_some(history),
    );
    spec
}

/// The candidates for the first fold, in the order in which a time limit should try them. There are
/// none if the study has a single predictor.
pub(crate) fn starts(study: &Study, effort: Effort) -> Vec<Candidate> {
    use Effort::{Normal, Quick};
    use HistoryUse::{All, MeansAlone, None, Relative};
    let for_distributions = [
        (Quick, TREES, false, false, All, Loss::Pinball(1.0), 0.07),
        (Quick, NETWORK, true, false, All, Loss::Pinball(1.0), 0.002),
        (Quick, TREES, false, false, All, Loss::L2, 0.07),
        (Normal, FOREST, false, false, All, Loss::Pinball(1.0), 0.07),
        (Normal, NETWORK, false, true, All, Loss::Pinball(1.0), 0.002),
        (Normal, TREES, true, false, All, Loss::Pinball(1.0), 0.04),
        (Normal, LINEAR, false, true, All, Loss::Pinball(1.0), 0.005),
        (Normal, NETWORK, false, false, None, Loss::Pinball(1.0), 0.002),
    ];
    let for_lists = [
        (Quick, TREES, false, false, All, Loss::L2, 0.04),
        (Quick, NETWORK, false, false, All, Loss::L2, 0.002),
        (Quick, LINEAR, false, true, All, Loss::L2, 0.005),
        (Normal, NETWORK, false, true, All, Loss::Pairs, 0.002),
        (Normal, TREES, false, false, All, Loss::Pairs, 0.05),
        (Normal, DEEP, false, false, All, Loss::L2, 0.05),
    ];
    let (long, long_rate) = if effort == Quick { (BRISK, 0.1) } else { (SLOW, 0.06) };
    let for_values = [
        (Quick, long, false, false, All, Loss::L2, long_rate),
        (Quick, NETWORK, true, true, Relative, Loss::Pairs, 0.002),
        (Quick, NETWORK, true, true, All, Loss::L2, 0.002),
        (Quick, NETWORK, false, true, Relative, Loss::Pairs, 0.002),
        (Normal, TREES, true, false, All, Loss::Pairs, 0.07),
        (Normal, NETWORK, true, false, All, Loss::Mixed, 0.002),
        (Normal, NETWORK, false, true, None, Loss::Pairs, 0.002),
        (Normal, SMOOTH, false, false, All, Loss::L2, 0.07),
        (Normal, DEEP, true, false, Relative, Loss::SpoPlus, 0.07),
        (Normal, NETWORK, true, true, All, Loss::Poisson, 0.002),
        (Quick, LINEAR, false, true, Relative, Loss::Pairs, 0.005),
        (Quick, LINEAR, false, false, MeansAlone, Loss::Pairs, 0.02),
    ];
    let mut starts = Vec::new();
    let all: &[_] = if study.folds.has_distributions() {
        &for_distributions
    } else if study.folds.is_list() {
        &for_lists
    } else {
        &for_values
    };
    for &(least, kind, context, ramps, history, loss, rate) in all {
        if least <= effort
            && (history != MeansAlone
                || study.folds.has_history()
                || study.folds.has_recurring_items())
        {
            let spec = predictor(kind, context, ramps, history, study);
            let rate = study.options().learning_rate.unwrap_or(rate);
            let start =
                narrow(study, &Candidate::new(loss.recipe(study), rate).with_predictor(spec));
            if start.predictor.is_some() && loss.applies(study) && !starts.contains(&start) {
                starts.push(start);
            }
        }
    }
    starts
}

/// `candidate` within what the `[model]` keys and the data allow.
fn narrow(study: &Study, candidate: &Candidate) -> Candidate {
    let mut narrowed = candidate.clone();
    match (&study.learners.open, &mut narrowed.predictor) {
        (_, None) => {}
        (None, Some(_)) => {
            (narrowed.predictor, narrowed.learning_rate) = (None, study.learning_rate())
        }
        (Some(model), Some(spec)) => {
            if spec.inputs.history != Some(HistoryUse::MeansAlone) {
                spec.inputs.context = model.context.or(spec.inputs.context);
            }
            if let Some(hidden) = model.hidden.clone().filter(|_| spec.kind == NETWORK) {
                *spec = spec.clone().with("hidden", hidden);
            }
        }
    }
    narrowed
}

/// The `parts` of an earlier search's blend, narrowed to `study`. Those that become one share a share.
pub(crate) fn narrow_blend(study: &Study, parts: &[Candidate]) -> Result<Vec<Candidate>> {
    let mut narrowed: Vec<Candidate> = Vec::new();
    for part in parts.iter().map(|part| narrow(study, part)) {
        let history = part.predictor.as_ref().and_then(|spec| spec.inputs.history);
        if history.is_some_and(|history| matches!(history, HistoryUse::All | HistoryUse::Relative))
            && !study.folds.has_history()
        {
            return Err(Error::Invalid(
                "the search of loss.from used history; give the same [data] keys as it had, data.history among them".into(),
            ));
        }
        match narrowed
            .iter_mut()
            .find(|known| **known == Candidate { share: known.share, ..part.clone() })
        {
            Some(known) => {
                known.share = known.share.zip(part.share).map(|(a, b)| f64::min(a + b, 1.0))
            }
            None => narrowed.push(part),
        }
    }
    Ok(narrowed)
}

pub(crate) fn is_network(candidate: &Candidate) -> bool {
    candidate.predictor.as_ref().is_some_and(|spec| spec.kind == NETWORK)
}

/// Whether it is a network or trees with a loss from the search's space, other than l2.
pub(crate) fn learns_decisions(candidate: &Candidate) -> bool {
    let decides = |term: &Term| !matches!(&term.component, Component::Baseline { kind, .. } if kind != "spo-plus");
    candidate.predictor.as_ref().is_some_and(|spec| spec.kind != LINEAR)
        && candidate.recipe.terms.iter().any(decides)
}

/// Other losses for the predictor that leads, and for the best `network`.
pub(crate) fn variations(
    study: &Study,
    leader: &Candidate,
    network: &Candidate,
    effort: Effort,
) -> Vec<Candidate> {
    let mut more = Vec::new();
    if study.folds.has_distributions() {
        let has_level = study.folds.scenarios[0].truth.tasks()[0].problem().stake(0).is_some();
        more.extend(
            (effort >= Effort::Normal && has_level).then_some((network, Loss::Pinball(0.4))),
        );
    } else if effort >= Effort::Thorough {
        more.extend([Loss::CostlyPairs, Loss::SpoPlus].map(|loss| (network, loss)));
    }
    if !study.folds.has_distributions() && effort >= Effort::Thorough && leader != network {
        more.extend([Loss::Pairs, Loss::Mixed, Loss::SpoPlus].map(|loss| (leader, loss)));
    }
    let vary = |(base, loss): (&Candidate, Loss)| {
        loss.applies(study).then(|| Candidate { recipe: loss.recipe(study), ..base.clone() })
    };
    more.into_iter().filter_map(vary).collect()
}
