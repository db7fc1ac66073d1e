//! What a ledger makes of realised costs.

use std::sync::Arc;

use datasets::{Instance, Scenario};
use pto_sim::{Estimate, Ledger, Method, MethodKind, Paired, Simulator, Support, Verdict};
use pto_solvers::{Decision, Problem, Result, Sense, State};

fn days(problem: impl Problem + 'static, actual: &[f64]) -> Vec<Scenario> {
    let problem = Arc::new(problem);
    let day = |day: usize| Instance::new(day.to_string(), vec![], problem.clone()).unwrap();
    (0..12).map(|at| Scenario::new(day(at), actual).unwrap()).collect()
}

/// A heuristic that takes the second of two items only if it looks far better.
#[derive(Debug)]
struct Timid;

impl Problem for Timid {
    fn size(&self) -> usize {
        2
    }

    fn sense(&self) -> Sense {
        Sense::Max
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        decision.clear();
        decision.push(usize::from(costs[1] < costs[0] - 10.0), 1.0);
        Ok(false)
    }
}

#[test]
fn a_decision_that_beats_an_unproven_optimum_keeps_what_it_earned() {
    let (days, simulator) = (days(Timid, &[3.0, 5.0]), Simulator::default());
    let play = |values: [f64; 2]| simulator.play(&days, &vec![values.to_vec(); 12]).unwrap();
    let mut ledger = Ledger::new(&days, play([0.0, 100.0]));
    ledger.push(Method::new("exact", MethodKind::Forecast, play([3.0, 5.0])));
    let evidence = ledger.evidence();
    assert_eq!((evidence.hindsight, evidence.methods[0].total), (3.0, 60.0));
    assert_eq!((evidence.methods[0].test.mean, evidence.methods[1].saving.mean), (-2.0, 2.0));
}

/// Buys a site's load less its sun beforehand, at 1. What is short costs 3.
#[derive(Debug)]
struct NetLoad;

impl Problem for NetLoad {
    fn size(&self) -> usize {
        1
    }

    fn sense(&self) -> Sense {
        Sense::Min
    }

    fn targets(&self) -> usize {
        2
    }

    fn is_linear(&self) -> bool {
        false
    }

    fn decide(&self, predicted: &[f64], _: &State, decision: &mut Decision) -> Result<bool> {
        decision.clear();
        decision.push(0, predicted[0] - predicted[1]);
        Ok(true)
    }

    fn realize(&self, decision: &Decision, actual: &[f64], _: &mut State) -> f64 {
        let bought = decision.entries()[0].1;
        bought + 3.0 * (actual[0] - actual[1] - bought).max(0.0)
    }
}

#[test]
fn an_item_may_have_several_targets() {
    let days = days(NetLoad, &[7.0, 2.0]);
    let account = Simulator::default().play(&days, &vec![vec![7.0, 3.0]; 12]).unwrap();
    assert_eq!((account.total(), account.regret().mean()), (12.0 * 7.0, 2.0));
    let error = Simulator::default().play(&days, &vec![vec![7.0]; 12]).unwrap_err();
    assert!(error.to_string().starts_with("instance `0`"), "{error}");
}

#[test]
fn a_gain_needs_an_interval_above_zero_and_enough_behind_it() {
    let sound = Support { samples: 12, differing: 6, is_baseline_poor: false, is_learned: false };
    let of = |savings: [f64; 4], support| Verdict::of(&Estimate::new(&[savings], 4), support);
    let (ahead, behind) = ([4.0, 6.0, 4.0, 6.0], [-4.0, -6.0, -4.0, -6.0]);
    // Mean 5, standard error √(1/3), and t = 3.182 with three degrees of freedom.
    assert!((Estimate::new(&[ahead], 4).interval[0] - 3.163).abs() < 1e-3);
    assert!((Paired::new(&ahead, &[0.0; 4]).error - (1.0_f64 / 3.0).sqrt()).abs() < 1e-12);
    assert_eq!([ahead, behind].map(|savings| of(savings, sound)), [Verdict::Gain, Verdict::Loss]);
    assert_eq!(
        [[9.0, -1.0, 9.0, -1.0], [0.0; 4]].map(|savings| of(savings, sound)),
        [Verdict::Unclear; 2]
    );
    for (support, verdict) in [
        (Support { samples: 11, ..sound }, Verdict::TooFew),
        (Support { differing: 5, ..sound }, Verdict::TooFew),
        (Support { is_baseline_poor: true, ..sound }, Verdict::PoorBaseline),
        (Support { is_learned: true, ..sound }, Verdict::Learned),
    ] {
        assert_eq!(of(ahead, support), verdict);
    }
}
