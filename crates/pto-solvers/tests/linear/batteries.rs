//! Sites and stores that carry their level, against the whole period as one integer program.

use std::fmt::Write;

use pto_solvers::{
    CarriedStorage, Decision, LinearModel, LinearOptions, LinearProgram, Problem, Series, Site,
    SiteSeries, StorageOptions, Truth,
};
use rand::RngExt;

use crate::families::{pick, rng};

/// A slot's net load, and its prices to buy and to sell.
type Slot = [f64; 3];

/// The least bill, where a slot either charges or discharges, and either imports or exports.
fn least_bill(
    slots: &[Slot],
    [capacity, power, efficiency, wear, reserve]: [f64; 5],
    options: &LinearOptions,
) -> f64 {
    let [mut objective, mut rows, mut bounds, mut binaries] = [(); 4].map(|()| String::new());
    for (t, [net, buy, sell]) in slots.iter().enumerate() {
        let (eta, next) = (efficiency.sqrt(), t + 1);
        write!(objective, " {buy:+} i{t} {:+} e{t} {wear:+} d{t}", -sell).unwrap();
        writeln!(
            rows,
            "l{next} - l{t} - {eta} c{t} + {} d{t} = 0\ni{t} - e{t} - c{t} + d{t} = {net}",
            1.0 / eta
        )
        .unwrap();
        writeln!(rows, "c{t} - {power} y{t} <= 0\nd{t} + {power} y{t} <= {power}\ni{t} - 20 z{t} <= 0\ne{t} + 20 z{t} <= 20").unwrap();
        writeln!(bounds, "{reserve} <= l{next} <= {capacity}").unwrap();
        write!(binaries, " y{t} z{t}").unwrap();
    }
    let text =
        format!("min\n{objective}\nst\n{rows}l0 = {reserve}\nbounds\n{bounds}bin\n{binaries}\nend");
    LinearProgram::new(LinearModel::parse(&text).unwrap(), &[""; 0], options)
        .unwrap()
        .solve(&[])
        .unwrap()
        .objective
}

fn hindsight_is_the_optimum(solver: &LinearOptions, rounds: usize) {
    let rng = &mut rng(0);
    for round in 0..rounds {
        let (is_site, capacity) = (round % 3 > 0, pick(rng, &[1.0, 4.0, 6.4]));
        let battery = [
            capacity,
            pick(rng, &[0.7, 2.0, 5.0]),
            pick(rng, &[0.6, 0.9, 1.0]),
            pick(rng, &[0.0, 0.0, 3.0]),
            capacity * pick(rng, &[0.0, 0.0, 0.25]),
        ];
        let options = StorageOptions::new(capacity, battery[1])
            .with_efficiency(battery[2])
            .with_wear_cost(battery[3])
            .with_reserve(battery[4]);
        let count = rng.random_range(1..=6);
        let mut slot = |_| {
            let [net, buy, sell] = [-30..30, -150..400, -150..250]
                .map(|range| f64::from(rng.random_range(range)) / 10.0);
            if is_site { [net, buy, sell] } else { [0.0, buy, buy] }
        };
        let slots: Vec<Slot> = (0..count).map(&mut slot).collect();
        let truth = |day: &[Slot]| {
            let (hours, column) = (vec![1.0; day.len()], |at: usize| {
                day.iter().map(|slot| slot[at]).collect::<Vec<_>>()
            });
            let generation = Series::Known(vec![0.0; day.len()]);
            let series = SiteSeries {
                load: Series::Target(0),
                generation,
                buy_price: Series::Known(column(1)),
                sell_price: Series::Known(column(2)),
            };
            match is_site {
                true => {
                    Truth::single(&column(0), Site::new(&hours, series, &options).unwrap()).unwrap()
                }
                false => Truth::single(&column(1), CarriedStorage::new(&hours, &options).unwrap())
                    .unwrap(),
            }
        };
        let mut days: Vec<Truth> = slots.chunks(pick(rng, &[1, 2, 6])).map(truth).collect();
        Truth::in_sequence(&mut days.iter_mut().collect::<Vec<_>>()).unwrap();
        let (found, least) = (
            days.iter().map(|day| day.tasks()[0].cost()).sum::<f64>(),
            least_bill(&slots, battery, solver),
        );
        assert!(
            (found - least).abs() < 1e-5 * (1.0 + least.abs()),
            "{battery:?}, {slots:?}: {found} for {least}"
        );
    }
}

#[test]
fn hindsight_matches_the_integer_program_at_negative_and_crossed_prices() {
    hindsight_is_the_optimum(&LinearOptions::default(), 300);
}

#[cfg(feature = "highs")]
#[test]
fn hindsight_matches_highs_at_negative_and_crossed_prices() {
    hindsight_is_the_optimum(
        &LinearOptions::default().with_solver(pto_solvers::LinearSolver::Highs),
        150,
    );
}

#[test]
fn a_band_buys_cheaply_for_a_dear_evening_and_follows_the_meter_then() {
    let known = |values: [f64; 3]| Series::Known(values.into());
    let series = SiteSeries {
        load: Series::Target(0),
        generation: known([0.0; 3]),
        buy_price: known([0.1, 0.5, 0.5]),
        sell_price: known([0.0; 3]),
    };
    let (home, mut plan) =
        (Site::new(&[1.0; 3], series, &StorageOptions::new(4.0, 5.0)).unwrap(), Decision::new());
    home.decide(&[0.0, 2.0, 2.0], &home.start(), &mut plan).unwrap();
    // The load comes at another hour than forecast, and is still met from the battery.
    assert!(
        (home.realize(&plan, &[0.0, 0.5, 3.5], &mut home.start()) - 0.4).abs() < 1e-12,
        "{plan:?}"
    );
}
