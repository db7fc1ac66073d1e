use std::path::Path;
use std::time::Instant;

use datasets::generate::Prices;

use crate::prepare::{Prepared, loader, read_stream};
use crate::{Config, Error, Job, Result, Summary};

/// A year to learn from, and many days to test on, since price spikes make earnings noisy.
const DAYS: usize = 2000;
const DATA: &str = r#"
[data]
path = "generated prices"
instance = "day"
item = "hour"
target = "price"
ordered = true
forecasts = ["price_forecast"]
split = [300, 100, 1600]

[search]
effort = "quick"

[problem]
"#;
const BATTERY: &str = "kind = 'storage'\ncapacity = 4\npower = 1\nefficiency = 0.88\nwear_cost = 5";
/// The decision for those who set its keys.
const CHEAPEST_HOURS: &str = "kind = 'top-k'\nk = 4\nsense = 'min'";

impl Job<'_> {
    /// [`Self::search`] on generated hourly prices, for a battery of 4 MWh and 1 MW.
    /// The job's seed also seeds the prices. `overrides` are as in [`Config::load`], and with
    /// `problem.k`, `problem.sense` or `problem.kind` they change a choice of the four cheapest hours.
    pub fn demo(&self, overrides: &[String]) -> Result<Summary> {
        let started = Instant::now();
        let is_top_k = |setting: &String| {
            let key = setting.split('=').next().unwrap_or_default().trim();
            ["problem.k", "problem.sense", "problem.kind"].contains(&key)
        };
        let problem = if overrides.iter().any(is_top_k) { CHEAPEST_HOURS } else { BATTERY };
        let config = Config::parse(&[DATA, problem].concat(), Path::new("demo"), overrides)?;
        let mut text = Vec::new();
        let prices = Prices::new(self.seed).days(DAYS).swing(3.0).with_forecast();
        prices.write(&mut text).map_err(|error| Error::Failed(error.to_string()))?;
        let table = read_stream(&config, "generated prices", &text[..])?;
        self.search_in(&config, &Prepared::new(&config, table, &loader(&config, None)?)?, started)
    }
}
