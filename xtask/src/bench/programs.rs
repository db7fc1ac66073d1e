//! Generated linear and integer programs in the LP format, each a cost to minimise.

use std::f64::consts::TAU;
use std::fmt::{Result, Write};

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

pub struct Program {
    pub text: String,
    /// The variables whose costs change, with their usual costs.
    pub items: Vec<(String, f64)>,
}

type Written = std::result::Result<Program, std::fmt::Error>;

/// Two peaks a day, around 40.
fn daily(slot: usize, per_day: usize) -> f64 {
    let day = TAU * slot as f64 / per_day as f64;
    40.0 - 10.0 * day.cos() - 15.0 * (2.0 * day - 1.0).cos()
}

fn row(text: &mut String, terms: impl Iterator<Item = (f64, String)>, side: String) -> Result {
    terms.into_iter().try_for_each(|(factor, name)| write!(text, "{factor:+} {name} "))?;
    writeln!(text, "{side}")
}

/// A battery of four hours, which buys `n` more than it sells in each slot.
pub fn battery(slots: usize, per_hour: usize) -> Written {
    let (mut rows, mut bounds) = (String::new(), String::new());
    for t in 0..slots {
        let before = if t > 0 { format!("- l{}", t - 1) } else { String::new() };
        writeln!(rows, "l{t} {before} - 0.95 b{t} + 1.05 s{t} = 0\nn{t} - b{t} + s{t} = 0")?;
        writeln!(rows, "b{t} + s{t} <= {}", 1.0 / per_hour as f64)?;
        writeln!(bounds, "l{t} <= 4\nn{t} free")?;
    }
    let items = (0..slots).map(|t| (format!("n{t}"), daily(t, 24 * per_hour))).collect();
    Ok(Program { text: format!("min\n0 l0\nst\n{rows}bounds\n{bounds}end\n"), items })
}

/// Power stations with start costs, least outputs, ramps and least run times meet a day's demand.
/// Up to 60 more may be bought at each hour's price.
pub fn unit_commitment(rng: &mut Rng, units: usize) -> Written {
    let [mut costs, mut rows, mut bounds, mut binary] = std::array::from_fn(|_| String::new());
    let mut capacity = 0.0;
    for u in 0..units {
        let [most, fuel, start, run] = [(60, 200), (20, 50), (300, 1500), (2, 7)]
            .map(|(from, to): (usize, _)| rng.random_range(from..to));
        capacity += most as f64;
        for t in 0..24 {
            let (power, on, up) = (format!("p{u}_{t}"), format!("on{u}_{t}"), format!("up{u}_{t}"));
            writeln!(costs, "+ {fuel} {power} + {most} {on} + {start} {up}")?;
            writeln!(rows, "{power} - {most} {on} <= 0\n{power} - {} {on} >= 0", most * 2 / 5)?;
            let starts = (t + 1_usize).saturating_sub(run)..=t;
            row(&mut rows, starts.map(|s| (1.0, format!("up{u}_{s}"))), format!("- {on} <= 0"))?;
            if let Some(s) = t.checked_sub(1) {
                writeln!(rows, "{on} - on{u}_{s} - {up} <= 0\n{power} - p{u}_{s} <= {}", most / 2)?;
            }
            writeln!(binary, "{on} {up}")?;
        }
    }
    for t in 0..24 {
        let demand = format!("+ buy{t} = {:.0}", capacity * daily(t, 24) / 75.0);
        row(&mut rows, (0..units).map(|u| (1.0, format!("p{u}_{t}"))), demand)?;
        writeln!(bounds, "buy{t} <= 60")?;
    }
    Ok(Program {
        text: format!("min\n{costs}st\n{rows}bounds\n{bounds}binary\n{binary}end\n"),
        items: (0..24).map(|t| (format!("buy{t}"), daily(t, 24))).collect(),
    })
}

/// Each customer is served whole by one of the depots that are opened, within their capacities.
pub fn facility_location(rng: &mut Rng, depots: usize, customers: usize) -> Written {
    let [mut costs, mut rows, mut binary] = std::array::from_fn(|_| String::new());
    let demands: Vec<f64> = (0..customers).map(|_| rng.random_range(5..35).into()).collect();
    let mut items = Vec::new();
    for d in 0..depots {
        writeln!(costs, "+ {} open{d}", rng.random_range(150..300))?;
        let served = demands.iter().enumerate().map(|(c, &demand)| (demand, format!("x{d}_{c}")));
        row(&mut rows, served, format!("- {} open{d} <= 0", 50 * customers / depots))?;
        items.extend((0..customers).map(|c| (format!("x{d}_{c}"), rng.random_range(10.0..80.0))));
        writeln!(binary, "open{d}")?;
    }
    for c in 0..customers {
        row(&mut rows, (0..depots).map(|d| (1.0, format!("x{d}_{c}"))), "= 1".into())?;
    }
    items.iter().try_for_each(|item| writeln!(binary, "{}", item.0))?;
    Ok(Program { text: format!("min\n{costs}st\n{rows}binary\n{binary}end\n"), items })
}

/// The cheapest sets that cover every element. Each set has about a twentieth of them.
pub fn set_cover(rng: &mut Rng, elements: usize, sets: usize) -> Written {
    let mut rows = String::new();
    for element in 0..elements {
        let covering = (0..sets).filter(|&set| set == element % sets || rng.random_bool(0.05));
        row(&mut rows, covering.map(|set| (1.0, format!("x{set}"))), ">= 1".into())?;
    }
    let items: Vec<_> = (0..sets).map(|set| (format!("x{set}"), 10.0)).collect();
    let binary: String = items.iter().map(|item| format!("{}\n", item.0)).collect();
    Ok(Program { text: format!("min\n0 x0\nst\n{rows}binary\n{binary}end\n"), items })
}
