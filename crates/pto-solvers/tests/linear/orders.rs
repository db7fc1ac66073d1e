//! Orders, against every amount that could be ordered.

use pto_solvers::{Decision, LEVELS, Limit, Order, OrderItem, OrderOptions, Problem};
use rand::RngExt;

use crate::families::{Rng, pick, rng};

/// No demand is above this, tails included.
const MOST: usize = 14;

/// Many equally likely demands, from a rising line through `quantiles`.
fn draws(quantiles: &[f64]) -> Vec<f64> {
    let ends =
        [(0.0, 2.0 * quantiles[0] - quantiles[1]), (1.0, 2.0 * quantiles[12] - quantiles[11])];
    let knots: Vec<(f64, f64)> = [ends[0]]
        .into_iter()
        .chain(LEVELS.into_iter().zip(quantiles.iter().copied()))
        .chain([ends[1]])
        .collect();
    let draw = |at: u16| {
        let level = (f64::from(at) + 0.5) / 4000.0;
        let next = knots.partition_point(|knot| knot.0 < level);
        let (from, to) = (knots[next - 1], knots[next]);
        from.1 + (to.1 - from.1) * (level - from.0) / (to.0 - from.0)
    };
    (0..4000).map(draw).collect()
}

fn quantiles(rng: &mut Rng) -> Vec<f64> {
    let (highest, step) = (pick(rng, &[2.0, 5.0, 9.0_f64]), pick(rng, &[0.01, 1.0]));
    let mut quantiles: Vec<f64> =
        LEVELS.iter().map(|_| (rng.random_range(0.0..highest) / step).round() * step).collect();
    quantiles.sort_by(f64::total_cmp);
    quantiles[12] = quantiles[12].min(quantiles[11] + 2.0);
    quantiles
}

#[test]
fn the_expected_cost_is_the_least_under_any_limits_and_packs() {
    let (rng, mut bound) = (&mut rng(0), 0);
    for _ in 0..500 {
        let size = rng.random_range(1..=3);
        let stated: Vec<[f64; 3]> = (0..size)
            .map(|_| {
                [
                    pick(rng, &[0.5, 3.0, 9.0]),
                    pick(rng, &[0.5, 1.0, 4.0]),
                    pick(rng, &[1.0, 1.0, 2.0, 3.0]),
                ]
            })
            .collect();
        let predicted: Vec<Vec<f64>> = (0..size).map(|_| quantiles(rng)).collect();
        let limit = |rng: &mut Rng| {
            let weights = pick(rng, &[[1.0; 3], [0.0, 1.0, 1.0], [0.0, 1.5, 4.0]]);
            let (lower, upper) =
                (pick(rng, &[0.0, 0.0, 0.0, 6.0]), pick(rng, &[6.0, 7.0, 11.0, 99.0]));
            (Vec::from_iter((0..size).map(|_| pick(rng, &weights))), lower, upper)
        };
        let limits: Vec<(Vec<f64>, f64, f64)> =
            (0..rng.random_range(0..=2)).map(|_| limit(rng)).collect();
        let expected = |(&[shortage, surplus, _], quantiles): (&[f64; 3], &Vec<f64>)| {
            let demands = draws(quantiles);
            let cost = |amount: f64| {
                demands
                    .iter()
                    .map(|demand| (shortage * (demand - amount)).max(surplus * (amount - demand)))
                    .sum::<f64>()
            };
            (0..=MOST).map(|amount| cost(amount as f64) / demands.len() as f64).collect::<Vec<_>>()
        };
        let costs: Vec<Vec<f64>> = stated.iter().zip(&predicted).map(expected).collect();
        let cost = |amounts: &[f64]| {
            let holds = |(weights, lower, upper): &(Vec<f64>, f64, f64)| {
                (*lower..=*upper).contains(
                    &weights.iter().zip(amounts).map(|(weight, amount)| weight * amount).sum(),
                )
            };
            let is_feasible = limits.iter().all(holds)
                && amounts.iter().zip(&stated).all(|(amount, item)| amount % item[2] == 0.0);
            is_feasible.then(|| {
                amounts
                    .iter()
                    .zip(&costs)
                    .map(|(&amount, costs)| costs[amount as usize])
                    .sum::<f64>()
            })
        };
        let decode = |code: usize| {
            Vec::from_iter(
                (0..size).map(|item| (code / (MOST + 1).pow(item as u32) % (MOST + 1)) as f64),
            )
        };
        let least = (0..(MOST + 1).pow(size as u32))
            .filter_map(|code| cost(&decode(code)))
            .reduce(f64::min);

        let items = stated
            .iter()
            .map(|&[shortage, surplus, pack]| OrderItem::new(shortage, surplus).in_packs_of(pack));
        let mut options = OrderOptions::default();
        options.limits = limits
            .iter()
            .map(|(weights, lower, upper)| {
                Limit::sum("a limit", weights.iter().copied().enumerate())
                    .at_least(*lower)
                    .at_most(*upper)
            })
            .collect();
        let order = Order::new(items.clone().collect(), &options);
        assert_eq!(order.is_ok(), least.is_some(), "{stated:?}, {limits:?}");
        let (Ok(order), Some(least)) = (order, least) else { continue };
        let (mut decision, mut free) = (Decision::new(), Decision::new());
        assert!(order.decide(&predicted.concat(), &order.start(), &mut decision).unwrap());
        let found = cost(&decision.to_dense(size));
        assert!(
            found.is_some_and(|found| found <= least + 1e-4),
            "{stated:?}, {limits:?}, {predicted:?}: {decision:?}, {found:?} for {least}"
        );
        Order::new(items.collect(), &OrderOptions::default())
            .unwrap()
            .decide(&predicted.concat(), &order.start(), &mut free)
            .unwrap();
        bound += usize::from(free != decision);
    }
    assert!(bound > 100, "{bound}");
}

#[test]
fn continuous_amounts_share_a_budget_at_one_price() {
    // Both demands are uniform from 0 to 100, so a unit more of `x` gains `shortage − (shortage + surplus) x / 100`.
    let items = [(3.0, 1.0), (6.0, 2.0)]
        .map(|(shortage, surplus)| OrderItem::new(shortage, surplus).continuous());
    let uniform = LEVELS.map(|level| 100.0 * level).repeat(2);
    for (limit, best) in [
        (Limit::count("the oven", 0..2).at_most(90.0), [35.0, 55.0]),
        (Limit::count("the contract", 0..2).at_least(180.0), [95.0, 85.0]),
    ] {
        let (mut options, mut decision) = (OrderOptions::default(), Decision::new());
        options.limits.push(limit);
        Order::new(items.into(), &options)
            .unwrap()
            .decide(&uniform, &Vec::new(), &mut decision)
            .unwrap();
        assert!(
            decision
                .to_dense(2)
                .iter()
                .zip(best)
                .all(|(amount, best)| (amount - best).abs() < 0.01),
            "{decision:?}"
        );
    }
}
