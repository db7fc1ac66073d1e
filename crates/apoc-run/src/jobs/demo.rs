use std::path::Path;
use std::time::Instant;

use datasets::generate::Prices;

use crate::prepare::{Prepared, loader};
use crate::{Config, Error, Job, Result, Summary};

/// Few days to learn from, as is usual, and many to test on, since price spikes make regret noisy.
const DAYS: usize = 2000;
const CONFIG: &str = r#"
[data]
path = "generated prices"
instance = "day"
item = "hour"
target = "price"
ordered = true
split = [120, 60, 1820]

[problem]
kind = "top-k"
k = 4
sense = "min"

[model]
hidden = [32]

[train]
epochs = 40
"#;

impl Job<'_> {
    /// [`Self::search`] on generated hourly prices, to buy in each day's four cheapest hours.
    /// The job's seed also seeds the prices. `overrides` are as in [`Config::load`].
    pub fn demo(&self, overrides: &[String]) -> Result<Summary> {
        let started = Instant::now();
        let config = Config::parse(CONFIG, Path::new("demo"), overrides)?;
        let mut text = Vec::new();
        Prices::new(self.seed)
            .days(DAYS)
            .write(&mut text)
            .map_err(|error| Error::Failed(error.to_string()))?;
        self.search_in(
            &config,
            &Prepared::from_stream(
                &config,
                "generated prices",
                &text[..],
                &loader(&config, None)?,
            )?,
            started,
        )
    }
}
