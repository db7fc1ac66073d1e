//! From the bytes of a million rows to solved and split scenarios.

use std::fmt::Write;
use std::time::Instant;

use datasets::table::{Format, Table};
use datasets::{Columns, Loader, Period, ProblemSpec, Split, TopKSpec};
use pto_solvers::Sense;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Rows;
use super::rig::{Contest, Rig};
use crate::Outcome;
use crate::measure::Timing;

const ROWS: i64 = 1_000_000;

/// Quarter-hours of each of `areas` in turn, with `suffix` after each time.
fn prices(areas: i64, suffix: &str) -> Outcome<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut text = String::from("time,area,load,wind,sun,price\n");
    for row in 0..ROWS {
        let time = jiff::Timestamp::from_second(820_454_400 + 900 * (row / areas))?;
        let [load, wind, sun, price] = [(); 4].map(|()| random.random_range(0.0..100.0));
        let (time, area) = (time.strftime("%Y-%m-%d %H:%M"), row % areas);
        writeln!(text, "{time}{suffix},A{area},{load:.1},{wind:.1},{sun:.1},{price:.2}")?;
    }
    Ok(text)
}

pub fn million_rows(rig: &Rig) -> Outcome<Rows> {
    let mut plain = Columns::new("time", "price");
    plain.period = Some(Period::Day);
    plain.features = Some(["time", "load", "wind", "sun"].map(String::from).into());
    let mut zoned = plain.clone();
    zoned.clock.zone = Some("Europe/Berlin".parse()?);
    let mut apart = zoned.clone();
    apart.series = Some("area".into());
    let sides = [
        ("One area, as written", prices(1, "")?, plain),
        ("One area, from UTC to a zone", prices(1, "Z")?, zoned),
        ("Ten areas as series, from UTC to a zone", prices(10, "Z")?, apart),
    ];
    let mut contest = Contest::new("Loading a million rows");
    for (side, text, columns) in sides.iter().cycle().take(sides.len() * rig.repeats) {
        let problem = ProblemSpec::TopK(TopKSpec::new(4, Sense::Min));
        let started = Instant::now();
        let table = Table::from_bytes("prices.csv", text.as_bytes(), &Format::default())?;
        std::hint::black_box(
            Loader::new(columns.clone(), problem).load(&table, &Split::default())?,
        );
        let seconds = started.elapsed().as_secs_f64();
        contest.add(side, Timing { seconds, regret: None, megabytes: 0.0 });
    }
    Ok(Contest::table(&[contest]))
}
