use pto_losses::Example;
use pto_solvers::ScheduleOptions;

use crate::support::*;

#[test]
fn a_faint_regulariser_gives_the_regret_over_a_week_of_quarter_hours() {
    let (mut rng, one_run) = (rng(7), ScheduleOptions::default().with_max_runs(1));
    for name in ["qptl", "intopt"] {
        for problems in [
            storage(672, battery()),
            storage(96, battery().with_max_cycles(3.0)),
            schedule(672, 12, one_run.clone()),
        ] {
            let (predicted, truth) = (truth(&mut rng, &problems), truth(&mut rng, &problems));
            let values = truth.sense().costs(predicted.costs());
            let relaxed =
                evaluate(&mut *named(name, 1e-7), Example::new(&truth), predicted.costs());
            assert_close(&[relaxed.0], &[truth.regret(&values).unwrap().total], 1e-3, name);
        }
    }
}
