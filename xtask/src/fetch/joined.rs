//! The tables that are published as two files with the same rows.

use std::fs::read_to_string;
use std::io::{self, Write};
use std::path::Path;

use jiff::{SignedDuration, civil};

/// The home's panels, in kW. Its file gives the Wh of each.
const PANELS: f64 = 4.0;

/// A row per day, with a column `demand_NAME` for each ingredient.
pub fn restaurant(days: &Path, demand: &Path, out: &mut dyn Write) -> io::Result<()> {
    let (days, demand) = (read_to_string(days)?, read_to_string(demand)?);
    let mut lines = days.lines().zip(demand.lines());
    for (days, demand) in lines.by_ref().take(1) {
        writeln!(out, "{days},demand_{}", demand.replace(',', ",demand_"))?;
    }
    lines.try_for_each(|(day, demand)| writeln!(out, "{day},{demand}"))
}

/// `time,load,solar,price` for each hour. The files have no dates, and start an hour before August.
pub fn home(meter: &Path, tariff: &Path, out: &mut dyn Write) -> io::Result<()> {
    let column = |path: &Path, name: &str| -> io::Result<Vec<f64>> {
        let text = read_to_string(path)?;
        let position =
            text.lines().next().and_then(|header| header.split(',').position(|cell| cell == name));
        let numbers = text.lines().skip(2).map(|line| line.split(',').nth(position?)?.parse().ok());
        numbers.collect::<Option<_>>().ok_or_else(|| {
            io::Error::other(format!("{} has no numbers as `{name}`", path.display()))
        })
    };
    let (loads, sun) = (column(meter, "non_shiftable_load")?, column(meter, "solar_generation")?);
    writeln!(out, "time,load,solar,price")?;
    for (hour, ((load, sun), price)) in
        (0..).zip(loads.iter().zip(sun).zip(column(tariff, "electricity_pricing")?))
    {
        let time = civil::date(2016, 8, 1).at(0, 0, 0, 0) + SignedDuration::from_hours(hour);
        writeln!(out, "{time},{load:.4},{:.4},{price}", sun * PANELS / 1000.0)?;
    }
    Ok(())
}
