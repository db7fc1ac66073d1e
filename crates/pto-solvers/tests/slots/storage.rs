use std::fmt::Write;

use pto_solvers::{
    Error, LinearModel, LinearOptions, LinearProgram, Problem, Solution, Storage, StorageOptions,
};
use rand::RngExt;

use crate::families::{Rng, pick, prices, rng};

/// A store's limits, with what they mean written out plainly.
#[derive(Debug, Clone)]
pub struct Battery {
    pub hours: Vec<f64>,
    capacity: f64,
    power: f64,
    charge_power: f64,
    efficiency: f64,
    wear_cost: f64,
    start: f64,
    end: f64,
    max_cycles: f64,
}

impl Battery {
    pub fn random(rng: &mut Rng, most_slots: usize) -> Self {
        let (steps, size) = (pick(rng, &[[1.0; 2], [0.25; 2], [0.25, 1.0]]), 1..=most_slots);
        let capacity = pick(rng, &[0.0, 0.3, 2.0, 4.0, 5.77, 40.0]);
        let power = pick(rng, &[0.1, 1.0, 1.31, 7.0]);
        let level = |rng: &mut Rng| capacity * pick(rng, &[0.0, 0.0, 0.3, 1.0]);
        Self {
            hours: (0..rng.random_range(size)).map(|_| pick(rng, &steps)).collect(),
            capacity,
            power,
            charge_power: power * pick(rng, &[0.5, 1.0, 1.0, 3.0]),
            efficiency: pick(rng, &[0.3, 0.85, 0.9, 1.0]),
            wear_cost: pick(rng, &[0.0, 0.0, 2.0, 10.0]),
            start: level(rng),
            end: level(rng),
            max_cycles: pick(rng, &[0.0, 0.4, 1.0, 2.0, 1e4, 1e4, 1e4, 1e4]),
        }
    }

    pub fn pose(&self) -> Result<Storage, Error> {
        let options = StorageOptions::new(self.capacity, self.power)
            .with_charge_power(self.charge_power)
            .with_efficiency(self.efficiency)
            .with_wear_cost(self.wear_cost)
            .with_start(self.start)
            .with_end(self.end)
            .with_max_cycles(self.max_cycles);
        Storage::new(&self.hours, &options)
    }

    /// The best objective, from the same rules as an LP file.
    fn linear_optimum(&self, prices: &[f64]) -> Result<f64, Error> {
        let Self { capacity, power, charge_power, wear_cost, start, end, .. } = self;
        let (eta, size) = (self.efficiency.sqrt(), self.hours.len());
        let [mut objective, mut rows, mut drawn, mut bounds, mut binaries] =
            [(); 5].map(|()| String::new());
        for (t, (hours, price)) in self.hours.iter().zip(prices).enumerate() {
            write!(objective, " {:+} s{t} {:+} b{t}", price - wear_cost, -price).unwrap();
            writeln!(rows, "l{} - l{t} - {eta} b{t} + {} s{t} = 0", t + 1, 1.0 / eta).unwrap();
            writeln!(
                rows,
                "b{t} - {0} z{t} <= 0\ns{t} + {1} z{t} <= {1}",
                charge_power * hours,
                power * hours
            )
            .unwrap();
            // Doing both cannot pay at a higher price.
            if *price < 0.0 {
                write!(binaries, " z{t}").unwrap();
            }
            write!(drawn, " + {} s{t}", 1.0 / eta).unwrap();
            writeln!(bounds, "l{} <= {capacity}\nz{t} <= 1", t + 1).unwrap();
        }
        let text = format!(
            "max\n{objective}\nst\n{rows}l0 = {start}\nl{size} >= {end}\n{drawn} <= {}\nbounds\n{bounds}bin\n{binaries}\nend",
            self.max_cycles * capacity
        );
        let (model, no_items) = (LinearModel::parse(&text).unwrap(), &[""; 0]);
        Ok(LinearProgram::new(model, no_items, &LinearOptions::default())?.solve(&[])?.objective)
    }

    /// Checks that the solution keeps to every limit, and that its parts agree.
    fn check(&self, solution: &Solution) {
        let (size, eta, close) = (self.hours.len(), self.efficiency.sqrt(), 1e-9);
        let other = |name: &str, slot: usize| {
            let name = format!("{name}_{slot}");
            solution.others.iter().find(|other| other.0 == name).unwrap().1
        };
        let (net, mut level, mut all_sold) = (solution.decision.to_dense(size), self.start, 0.0);
        for (slot, hours) in self.hours.iter().enumerate() {
            let (bought, sold) = (other("bought", slot), other("sold", slot));
            level += eta * bought - sold / eta;
            all_sold += sold;
            let holds = bought.min(sold) == 0.0
                && bought / self.charge_power + sold / self.power <= hours + close
                && (0.0..=self.capacity).contains(&other("level", slot))
                && (level - other("level", slot)).abs() <= close
                && net[slot] == sold - bought;
            assert!(holds, "{self:?}, slot {slot}: {solution:?}");
        }
        assert!(level >= self.end - close, "{self:?}");
        assert!(all_sold / eta <= self.max_cycles * self.capacity + close, "{self:?}");
        assert!((solution.decision.fixed_cost() - self.wear_cost * all_sold).abs() <= close);
    }
}

#[test]
fn matches_the_linear_program_and_refuses_exactly_the_impossible() {
    let (rng, mut solved) = (&mut rng(0), 0);
    for round in 0..1500 {
        let battery = Battery::random(rng, if round % 50 == 0 { 100 } else { 10 });
        let mut prices = prices(rng, battery.hours.len());
        // Each negative price is a binary variable of the reference.
        prices.iter_mut().skip(8).for_each(|price| *price = price.abs());
        let (problem, optimum) = (battery.pose(), battery.linear_optimum(&prices));
        assert_eq!(problem.is_ok(), optimum.is_ok(), "{battery:?}: {optimum:?}");
        let (Ok(problem), Ok(optimum)) = (problem, optimum) else { continue };
        let solution = problem.solve(&prices).unwrap();
        battery.check(&solution);
        let close = (solution.objective - optimum).abs() <= 1e-6 * (1.0 + optimum.abs());
        assert!(solution.proven && close, "{battery:?}, {prices:?}: {optimum}, {solution:?}");
        assert_eq!(problem.ignores_scale(), battery.wear_cost == 0.0);
        solved += 1;
    }
    assert!((1000..1500).contains(&solved), "{solved}");
}

#[test]
fn extreme_prices_give_a_feasible_decision() {
    let (rng, extremes) = (&mut rng(1), [f64::MAX, f64::MIN, 5e-324, -5e-324, 0.0, 1.0, -1e16]);
    for _ in 0..2000 {
        let battery = Battery::random(rng, 12);
        let Ok(problem) = battery.pose() else { continue };
        let prices: Vec<f64> = battery.hours.iter().map(|_| pick(rng, &extremes)).collect();
        battery.check(&problem.solve(&prices).unwrap());
    }
}

fn trades(options: &StorageOptions, prices: &[f64]) -> Vec<f64> {
    let problem = Storage::new(&vec![1.0; prices.len()], options).unwrap();
    problem.solve(prices).unwrap().decision.to_dense(prices.len())
}

#[test]
fn a_trade_that_gains_nothing_is_not_made() {
    let half_full = StorageOptions::new(4.0, 1.0).with_start(2.0);
    for price in [0.0, 7.3] {
        assert_eq!(trades(&half_full, &[price; 6]), [0.0; 6]);
    }
    assert_eq!(trades(&half_full.with_wear_cost(5.0), &[10.0, 15.0, 10.0, 15.0]), [0.0; 4]);
}

#[test]
fn rounding_leaves_no_crumbs() {
    let rng = &mut rng(2);
    for _ in 0..200 {
        let sold = trades(&StorageOptions::new(0.3, 0.1), &prices(rng, 48));
        assert!(sold.iter().all(|amount| [-0.1, 0.0, 0.1].contains(amount)), "{sold:?}");
    }
}

#[test]
fn a_limit_far_out_of_reach_costs_no_precision() {
    let prices = [10.0, 30.0, 20.0, 50.0];
    assert_eq!(trades(&StorageOptions::new(0.7, 1e30), &prices), [-0.7, 0.7, -0.7, 0.7]);
    let vast = StorageOptions::new(1e30, 0.7);
    assert_eq!(trades(&vast, &prices), [-0.7, 0.7, -0.7, 0.7]);
    assert_eq!(trades(&vast.with_start(5e29), &prices), [-0.7, 0.7, -0.7, 0.7]);
}

#[test]
fn a_full_store_must_sell_in_one_slot_to_buy_in_the_next() {
    let full = StorageOptions::new(1.0, 4.0).with_start(1.0).with_efficiency(0.25);
    assert_eq!(trades(&full, &[-10.0]), [0.0]);
    assert_eq!(trades(&full, &[-10.0, -10.0]), [0.5, -2.0]);
}

#[test]
fn it_never_discharges_below_its_reserve() {
    let options = StorageOptions::new(4.0, 9.0).with_reserve(1.0);
    assert_eq!(trades(&options, &[50.0, 10.0, 90.0]), [0.0, -3.0, 3.0]);
    assert_eq!(trades(&options.with_start(0.5), &[50.0, 10.0, 90.0]), [0.0, -3.5, 3.0]);
}

#[test]
fn impossible_limits_are_named() {
    let battery = || StorageOptions::new(4.0, 1.0);
    for (options, named) in [
        (
            battery().with_end(3.0),
            "end is 3, but from start = 0, power = 1 reaches only 2 in the 2",
        ),
        (battery().with_end(2.0).with_charge_power(0.5), "charge_power = 0.5 reaches only 1"),
        (battery().with_start(50.0), "start is 50, which is more than the capacity of 4"),
        (battery().with_reserve(5.0), "reserve is 5, which is more than the capacity"),
        (battery().with_efficiency(90.0), "such as 0.9 for 90%"),
        (battery().with_efficiency(0.0), "efficiency is 0"),
        (battery().with_wear_cost(-1.0), "wear_cost is -1"),
        (battery().with_max_cycles(f64::NAN), "max_cycles is NaN"),
        (StorageOptions::new(f64::INFINITY, 1.0), "capacity is inf"),
    ] {
        let message = Storage::new(&[1.0; 2], &options).unwrap_err().to_string();
        assert!(message.contains(named), "{message}");
    }
}
