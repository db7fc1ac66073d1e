//! Half-hourly prices of the Irish electricity market.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use jiff::civil::Date;

use super::scheduling::ENERGY;
use super::{Error, archive};
use crate::generate::draws::Draws;

const SLOTS: usize = 48;

/// The published name and ours of each column that is kept. The actual wind and load are left
/// out, since they are known only afterwards.
const COLUMNS: [(&str, &str); 9] = [
    ("HolidayFlag", "holiday"),
    ("DayOfWeek", "day_of_week"),
    ("WeekOfYear", "week_of_year"),
    ("Month", "month"),
    ("ForecastWindProduction", "wind_forecast"),
    ("SystemLoadEA", "load_forecast"),
    ("SMPEA", "price_forecast"),
    ("CO2Intensity", "co2_intensity"),
    ("SMPEP2", "price"),
];
const CO2: usize = 7;

/// SEM-O electricity prices and forecasts (Simonis et al., CSPLib problem 059).
#[derive(Debug, Clone)]
pub struct SemO {
    rows: Vec<Row>,
}

#[derive(Debug, Clone)]
struct Row {
    day: Date,
    slot: usize,
    /// In the order of [`COLUMNS`]; NaN where missing.
    values: [f64; COLUMNS.len()],
}

impl SemO {
    /// Reads `ICON_data.zip`, interpolates missing CO₂ intensities linearly, and drops the days
    /// that still have a gap.
    pub fn read(archive: &Path) -> Result<Self, Error> {
        let mut rows = archive::parse_member(archive, "prices2013.dat", parse)?;
        rows.sort_by_key(|row| (row.day, row.slot));
        interpolate_co2(&mut rows);
        let complete = |day: &&[Row]| {
            day.iter().map(|row| row.slot).eq(0..SLOTS)
                && day.iter().flat_map(|row| row.values).all(f64::is_finite)
        };
        let rows: Vec<Row> =
            rows.chunk_by(|a, b| a.day == b.day).filter(complete).flatten().cloned().collect();
        if rows.is_empty() {
            return Err(Error::malformed(archive, "no day has all 48 half-hours"));
        }
        Ok(Self { rows })
    }

    /// Writes `day,slot,holiday,day_of_week,week_of_year,month,wind_forecast,load_forecast,`
    /// `price_forecast,co2_intensity,price`, oldest first.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        self.write_table(out, "", None)
    }

    /// Writes the same table with a last column, `weight`: one fixed draw from {3, 5, 7} per slot,
    /// summing to 240 over a day.
    pub fn write_knapsack(&self, out: impl Write) -> io::Result<()> {
        self.write_table(out, "", Some(slot_weights()))
    }

    /// Writes the same table with each slot named after its energy variable in a
    /// [`Scheduling`](super::Scheduling) model.
    pub fn write_scheduling(&self, out: impl Write) -> io::Result<()> {
        self.write_table(out, ENERGY, None)
    }

    fn write_table(
        &self,
        out: impl Write,
        slot_prefix: &str,
        weights: Option<[u32; SLOTS]>,
    ) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let names = COLUMNS.map(|(_, ours)| ours).join(",");
        writeln!(out, "day,slot,{names}{}", weights.map_or("", |_| ",weight"))?;
        for row in &self.rows {
            write!(out, "{},{slot_prefix}{}", row.day, row.slot)?;
            for value in row.values {
                write!(out, ",{value}")?;
            }
            if let Some(weights) = &weights {
                write!(out, ",{}", weights[row.slot])?;
            }
            writeln!(out)?;
        }
        out.flush()
    }
}

/// Draws until the total is the literature's 240, so that its capacities mean the same here.
fn slot_weights() -> [u32; SLOTS] {
    let mut draws = Draws::new(0);
    loop {
        let weights = std::array::from_fn(|_| 3 + 2 * draws.below(3));
        if weights.iter().sum::<u32>() == 240 {
            return weights;
        }
    }
}

fn parse(text: &mut dyn Read) -> Result<Vec<Row>, String> {
    let mut lines = BufReader::new(text).lines();
    let header = lines.next().ok_or("it is empty")?.map_err(|error| error.to_string())?;
    let header = cells(header.trim_start_matches('#'));
    let mut rows = Vec::new();
    for (line, number) in lines.zip(2..) {
        let located = |cause: String| format!("line {number}: {cause}");
        let line = line.map_err(|error| located(error.to_string()))?;
        if !line.trim().is_empty() {
            rows.push(parse_row(&header, &cells(&line)).map_err(located)?);
        }
    }
    Ok(rows)
}

fn parse_row(header: &[&str], cells: &[&str]) -> Result<Row, String> {
    fn field<T: std::str::FromStr>(
        header: &[&str],
        cells: &[&str],
        name: &str,
    ) -> Result<T, String> {
        let position = header.iter().position(|column| *column == name);
        let cell = cells[position.ok_or_else(|| format!("there is no column {name}"))?];
        cell.parse().map_err(|_| format!("`{cell}` is not a valid {name}"))
    }

    if cells.len() != header.len() {
        return Err(format!("{} cells where the header has {}", cells.len(), header.len()));
    }
    let day = Date::new(
        field(header, cells, "Year")?,
        field(header, cells, "Month")?,
        field(header, cells, "Day")?,
    );
    let mut values = [0.0; COLUMNS.len()];
    for (value, (name, _)) in values.iter_mut().zip(COLUMNS) {
        *value = field(header, cells, name)?;
    }
    let slot = field(header, cells, "PeriodOfDay")?;
    Ok(Row { day: day.map_err(|error| error.to_string())?, slot, values })
}

/// Splits at runs of spaces, keeping each quoted string whole.
fn cells(line: &str) -> Vec<&str> {
    let mut cells = Vec::new();
    for (index, part) in line.split('"').enumerate() {
        if index % 2 == 1 {
            cells.push(part);
        } else {
            cells.extend(part.split_whitespace());
        }
    }
    cells
}

/// A missing intensity is published as 0 or as NaN. Those at either end stay missing.
fn interpolate_co2(rows: &mut [Row]) {
    let mut last_known: Option<usize> = None;
    for end in 0..rows.len() {
        let right = rows[end].values[CO2];
        if right == 0.0 || right.is_nan() {
            rows[end].values[CO2] = f64::NAN;
        } else if let Some(start) = last_known.replace(end) {
            let left = rows[start].values[CO2];
            for (step, row) in rows[start..end].iter_mut().enumerate().skip(1) {
                let value = left + (right - left) * step as f64 / (end - start) as f64;
                row.values[CO2] = (value * 1e4).round() / 1e4;
            }
        }
    }
}
