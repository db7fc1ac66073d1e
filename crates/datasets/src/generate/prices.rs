//! Made-up hourly electricity prices.

use std::f64::consts::TAU;
use std::io::{BufWriter, Write};

use libm::{cos, exp, pow, tanh};

use super::draws::Draws;
use super::{Error, require};

/// About the least-squares slope of the price in the net load.
const LINEAR_SLOPE: f64 = 0.6;

/// Made-up hourly electricity prices, with three traits of real markets.
///
/// - A daily level, set by the gas price and the temperature, holds most of the variance and has
///   no bearing on which hours to pick.
/// - The shape within a day is a non-linear function of the load left after wind and sun.
/// - About one hour in a hundred has a heavy-tailed spike that no feature foretells.
///
/// The columns are `day,hour,gas_price,temperature,load_forecast,wind_forecast,solar_forecast,price`.
/// Days count from 1 and hours from 0 to 23.
#[derive(Debug, Clone)]
#[must_use]
pub struct Prices {
    seed: u64,
    days: usize,
    swing: f64,
    has_forecast: bool,
}

impl Prices {
    /// 365 days.
    pub fn new(seed: u64) -> Self {
        Self { seed, days: 365, swing: 1.0, has_forecast: false }
    }

    /// Number of days.
    pub fn days(self, days: usize) -> Self {
        Self { days, ..self }
    }

    /// Multiplies how far the price follows the load, wind and sun within a day.
    pub fn swing(self, swing: f64) -> Self {
        Self { swing, ..self }
    }

    /// Adds a last column, `price_forecast`, such as a vendor might sell. It knows the daily level
    /// and the load, wind and sun, but takes the price as linear in them.
    pub fn with_forecast(self) -> Self {
        Self { has_forecast: true, ..self }
    }

    /// Writes the table as CSV.
    pub fn write(&self, out: impl Write) -> Result<(), Error> {
        require((0.0..=100.0).contains(&self.swing), "swing", self.swing, "from 0 to 100")?;
        let mut draws = Draws::new(self.seed);
        let [mut fuel, mut warmth, mut breeze] = std::array::from_fn(|_| draws.normal());
        let mut out = BufWriter::new(out);
        let last = if self.has_forecast { ",price_forecast" } else { "" };
        writeln!(
            out,
            "day,hour,gas_price,temperature,load_forecast,wind_forecast,solar_forecast,price{last}"
        )?;
        for day in 1..=self.days {
            fuel = drift(fuel, 0.6, &mut draws);
            warmth = drift(warmth, 0.6, &mut draws);
            let gas = 35.0 * exp(0.3 * fuel);
            let temperature = 11.0 + 6.0 * warmth;
            let sunshine = draws.unit();
            let expected = 15.0 + 2.6 * gas - 1.2 * temperature;
            let level = expected + 3.0 * draws.normal();
            for hour in 0..24 {
                let time = f64::from(hour);
                breeze = drift(breeze, 0.93, &mut draws);
                let load = demand(time) * (1.0 - 0.04 * warmth) + 0.8 * draws.normal();
                let wind = 11.0 * (1.0 + tanh(0.7 * breeze));
                let solar = 20.0 * sunshine * (-cos(TAU * (time - 0.5) / 24.0)).max(0.0);
                let net_load = load - wind - solar + 1.5 * draws.normal();
                let price = level + self.swing * merit_order(net_load) + spike(&mut draws);
                write!(
                    out,
                    "{day},{hour},{gas:.2},{temperature:.1},{load:.2},{wind:.2},{solar:.2},{price:.2}"
                )?;
                if self.has_forecast {
                    write!(
                        out,
                        ",{:.2}",
                        expected + self.swing * LINEAR_SLOPE * (load - wind - solar - 24.0)
                    )?;
                }
                writeln!(out)?;
            }
        }
        Ok(out.flush()?)
    }
}

/// One step of an autoregression whose stationary law is the standard normal.
fn drift(state: f64, memory: f64, draws: &mut Draws) -> f64 {
    memory * state + (1.0 - memory * memory).sqrt() * draws.normal()
}

/// Demand in GW: a night trough, a morning peak and a higher evening peak.
fn demand(time: f64) -> f64 {
    let peak = |centre: f64, width: f64| exp(-0.5 * pow((time - centre) / width, 2.0));
    36.0 + 11.0 * peak(8.5, 2.0) + 8.0 * peak(13.0, 3.0) + 15.0 * peak(18.5, 2.2)
}

/// The premium over the daily level: gentle in mid-range, steep under glut and under scarcity.
fn merit_order(net_load: f64) -> f64 {
    let tightness = (net_load - 29.0) / 10.0;
    5.0 * tightness + 4.0 * pow(tightness.max(0.0), 2.0) - 2.0 * pow(tightness.min(0.0), 2.0)
}

/// Usually zero, otherwise Pareto with index 3, up to a price cap such as markets have.
fn spike(draws: &mut Draws) -> f64 {
    if draws.unit() >= 0.01 {
        return 0.0;
    }
    (120.0 * pow(1.0 - draws.unit(), -1.0 / 3.0) - 70.0).min(400.0)
}
