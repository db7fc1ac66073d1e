//! The `generate` task.

use std::io;
use std::path::PathBuf;

use datasets::generate::{Grid, Knapsack};

use super::{Error, default_out, write_table};

/// 1000 for training, 250 for validation and 1000 for testing.
const INSTANCES: usize = 2250;

/// Arguments of `generate`.
#[derive(clap::Args)]
pub struct Generate {
    /// Seed of every table
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where the tables go
    #[arg(long, value_name = "DIR", default_value_os_t = default_out())]
    out: PathBuf,
}

impl Generate {
    /// Writes the three grids and the knapsack.
    pub fn run(&self) -> Result<(), Error> {
        for degree in [1, 4, 8] {
            let grid = Grid::new(self.seed).size(5).degree(degree).noise(0.5).instances(INSTANCES);
            let path = self.out.join(format!("grid-{degree}.csv"));
            write_table(&path, |out| grid.write(out).map_err(io::Error::other))?;
        }
        let knapsack = Knapsack::new(self.seed).items(48).degree(4).noise(0.5).instances(INSTANCES);
        let path = self.out.join("knapsack.csv");
        write_table(&path, |out| knapsack.write(out).map_err(io::Error::other))
    }
}
