//! The tasks that fill `datasets/`.

mod error;
mod files;
mod generate;
mod http;
mod joined;
mod manifest;
mod nasdaq;
mod store;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use datasets::benchmarks::{Scheduling, SemO, Twitter};

use error::Error;
use files::write_table;
pub use generate::Generate;
use manifest::{Manifest, Pinned};
use store::Store;

/// Arguments of `fetch-data`.
#[derive(clap::Args)]
#[command(after_help = "Quandl comes from Nasdaq Data Link if NASDAQ_DATA_LINK_API_KEY is set, \
                        and otherwise from a public copy (244 MB).")]
pub struct FetchData {
    /// What to prepare [default: all]
    sources: Vec<Source>,
    /// Read the published files from this folder, and never use the network
    #[arg(long, env = "APOC_MIRROR", value_name = "DIR")]
    mirror: Option<PathBuf>,
    /// Where tables and downloads go
    #[arg(long, value_name = "DIR", default_value_os_t = default_out())]
    out: PathBuf,
    /// With quandl, also write portfolio-daily.csv (1.4 million rows)
    #[arg(long)]
    daily: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Source {
    /// Irish electricity prices
    SemO,
    /// Shortest paths on a Twitter ego network
    Twitter,
    /// US stock prices, for the portfolio task
    Quandl,
    /// Hourly electricity prices in the eastern US, as published
    Pjm,
    /// Hourly Nordic electricity prices, as published
    NordPool,
    /// The carbon intensity of British electricity, as published
    Carbon,
    /// Hourly bicycle hires in Washington, as published
    Bikes,
    /// Hourly traffic on a Minnesota motorway, as published
    Traffic,
    /// A restaurant's daily demand for seven ingredients
    Restaurant,
    /// A year of a Californian home's load, solar panels and tariff
    Home,
}

impl Source {
    fn name(self) -> String {
        self.to_possible_value().expect("no source is hidden").get_name().to_owned()
    }
}

impl FetchData {
    /// Prepares each source, carrying on past those that fail.
    pub fn run(&self) -> Result<(), Error> {
        let store = match &self.mirror {
            Some(folder) => Store::Mirror(folder.clone()),
            None => Store::Network {
                cache: self.out.join("downloads"),
                client: http::Client::new(),
                key: nasdaq::Key::from_env(),
            },
        };
        self.run_with(&Manifest::pinned(), &store)
    }

    fn run_with(&self, manifest: &Manifest, store: &Store) -> Result<(), Error> {
        let mut failed = Vec::new();
        for &source in Source::value_variants() {
            if (self.sources.is_empty() || self.sources.contains(&source))
                && let Err(error) = self.prepare(source, manifest, store)
            {
                eprintln!("error: {}: {error}", source.name());
                failed.push(source.name());
            }
        }
        if failed.is_empty() { Ok(()) } else { Err(Error::Incomplete(failed)) }
    }

    fn prepare(&self, source: Source, manifest: &Manifest, store: &Store) -> Result<(), Error> {
        let table = |name| self.out.join(name);
        let copy = |pinned: &Pinned| {
            let published = store.file(pinned)?;
            let write = |out: &mut dyn Write| io::copy(&mut File::open(published)?, out).map(drop);
            write_table(&self.out.join(&pinned.file), write)
        };
        match source {
            Source::SemO => {
                let archive = store.file(&manifest.sem_o)?;
                let prices = SemO::read(&archive)?;
                write_table(&table("sem-o.csv"), |out| prices.write(out))?;
                write_table(&table("sem-o-knapsack.csv"), |out| prices.write_knapsack(out))?;
                write_table(&table("sem-o-scheduling.csv"), |out| prices.write_scheduling(out))?;
                (1..=3).try_for_each(|load| {
                    let tasks = Scheduling::read(&archive, load)?;
                    let path = self.out.join(format!("scheduling-{load}.lp"));
                    write_table(&path, |out| tasks.write_lp(out))
                })
            }
            Source::Twitter => {
                let network = Twitter::read(&store.file(&manifest.twitter)?)?;
                write_table(&table("twitter.csv"), |out| network.write_arcs(out))?;
                write_table(&table("twitter-trips.csv"), |out| network.write_trips(out))
            }
            Source::Quandl => {
                let stocks = store.stocks(&manifest.quandl)?;
                let (found, listed) = (stocks.tickers().count(), manifest.quandl.tickers().len());
                eprintln!("{found} of the {listed} listed tickers have prices");
                write_table(&table("portfolio.csv"), |out| stocks.write_monthly(out))?;
                if self.daily {
                    write_table(&table("portfolio-daily.csv"), |out| stocks.write_daily(out))?;
                }
                Ok(())
            }
            Source::Restaurant => {
                let [days, demand] = &manifest.restaurant;
                let (days, demand) = (store.file(days)?, store.file(demand)?);
                write_table(&table("restaurant.csv"), |out| joined::restaurant(&days, &demand, out))
            }
            Source::Home => {
                let [meter, tariff] = &manifest.home;
                let (meter, tariff) = (store.file(meter)?, store.file(tariff)?);
                write_table(&table("home.csv"), |out| joined::home(&meter, &tariff, out))
            }
            Source::Pjm => copy(&manifest.pjm),
            Source::NordPool => copy(&manifest.nord_pool),
            Source::Carbon => copy(&manifest.carbon),
            Source::Bikes => copy(&manifest.bikes),
            Source::Traffic => copy(&manifest.traffic),
        }
    }
}

/// The workspace's `datasets/`, wherever in it the task is started.
fn default_out() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("datasets")
}
