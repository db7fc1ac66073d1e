//! A portfolio task on Quandl's WIKI stock prices.

mod calendar;
mod features;
mod quotes;

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use jiff::civil::{Date, date};

use super::{Error, archive};
use calendar::{Calendar, Period};
use quotes::Quote;

/// Daily prices of US stocks, from Quandl's public-domain WIKI table.
///
/// Both tables have the columns `date,ticker,close,return_1w,return_1m,return_3m,return_6m,`
/// `volatility_1m,volatility_6m,relative_volume,next_return`, and cover July 2004 to December 2016.
/// Every feature comes from its own day or earlier.
#[derive(Debug, Clone)]
pub struct Wiki {
    calendar: Calendar,
    /// By ticker, each with one entry per day of the calendar.
    stocks: BTreeMap<String, Vec<Option<Quote>>>,
}

impl Wiki {
    /// The first day that is read. Earlier rows are skipped, so that all sources give one table.
    pub const FIRST_DAY: Date = date(2004, 1, 1);
    /// The last day that is read.
    pub const LAST_DAY: Date = date(2017, 12, 31);

    /// Reads a Nasdaq Data Link export: a zip of one CSV, in any order of rows.
    ///
    /// Only `tickers` are kept, so an export of the whole table takes no more memory. Its `BRK_B`
    /// is read as `BRK.B`.
    pub fn read_export(archive: &Path, tickers: &[&str]) -> Result<Self, Error> {
        let stocks = archive::parse_member(archive, ".csv", |csv| quotes::export(csv, tickers))?;
        Self::align(stocks).map_err(|cause| Error::malformed(archive, cause))
    }

    /// Reads `TICKER.csv` in `folder` for each of `tickers`. A file may hold only its header.
    pub fn read_folder(folder: &Path, tickers: &[&str]) -> Result<Self, Error> {
        let mut stocks = BTreeMap::new();
        for &ticker in tickers {
            let path = folder.join(format!("{ticker}.csv"));
            let history = quotes::single(&mut archive::open(&path)?)
                .map_err(|cause| Error::malformed(&path, cause))?;
            stocks.insert(ticker.to_owned(), history);
        }
        Self::align(stocks).map_err(|cause| Error::malformed(folder, cause))
    }

    /// The tickers that have prices, in alphabetical order.
    pub fn tickers(&self) -> impl Iterator<Item = &str> {
        self.stocks.keys().map(String::as_str)
    }

    /// Writes one instance per month end. Its items are the stocks with a price at the six
    /// previous month ends, this one and the next, and `next_return` is next month's.
    pub fn write_monthly(&self, out: impl Write) -> io::Result<()> {
        self.write(out, &self.calendar.monthly())
    }

    /// Writes one instance per trading day. A month is then 21 trading days, and `next_return` is
    /// the next day's.
    pub fn write_daily(&self, out: impl Write) -> io::Result<()> {
        self.write(out, &self.calendar.daily())
    }

    fn align(mut histories: BTreeMap<String, quotes::History>) -> Result<Self, String> {
        histories.retain(|_, history| !history.is_empty());
        if histories.is_empty() {
            return Err("none of the wanted tickers has a price from 2004 to 2017".into());
        }
        let calendar = Calendar::new(histories.values().flatten().map(|&(day, _)| day));
        let mut stocks = BTreeMap::new();
        for (ticker, history) in histories {
            let mut quotes = vec![None; calendar.days.len()];
            for (day, quote) in history {
                if let Ok(index) = calendar.days.binary_search(&day)
                    && quotes[index].replace(quote).is_some()
                {
                    return Err(format!("{ticker} has two rows for {day}"));
                }
            }
            stocks.insert(ticker, quotes);
        }
        Ok(Self { calendar, stocks })
    }

    fn write(&self, out: impl Write, periods: &[Period]) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        writeln!(out, "date,ticker,close,{},next_return", features::NAMES.join(","))?;
        for period in periods {
            let day = self.calendar.days[period.today];
            for (ticker, quotes) in &self.stocks {
                // The features are shown nothing later than today.
                let (Some(today), Some(next), Some(features)) = (
                    quotes[period.today],
                    quotes[period.next],
                    features::of(&quotes[..=period.today], period.months_ago),
                ) else {
                    continue;
                };
                write!(out, "{day},{ticker},{}", today.close)?;
                for feature in features {
                    write!(out, ",{feature:.6}")?;
                }
                writeln!(out, ",{:.8}", next.return_since(today))?;
            }
        }
        out.flush()
    }
}
