//! The two CSV layouts of the WIKI prices.

use std::collections::BTreeMap;
use std::io::Read;

use csv::StringRecord;
use jiff::civil::Date;

use super::Wiki;

/// One stock on one day.
#[derive(Debug, Clone, Copy)]
pub(super) struct Quote {
    /// What a share cost on the day.
    pub close: f64,
    /// Adjusted for later splits and dividends, like the volume: only ratios are free of hindsight.
    pub adjusted_close: f64,
    pub adjusted_volume: f64,
}

impl Quote {
    pub fn return_since(self, earlier: Self) -> f64 {
        self.adjusted_close / earlier.adjusted_close - 1.0
    }
}

pub(super) type History = Vec<(Date, Quote)>;

/// Reads a table of many stocks and keeps the wanted ones.
pub(super) fn export(
    csv: &mut dyn Read,
    tickers: &[&str],
) -> Result<BTreeMap<String, History>, String> {
    let mut stocks: BTreeMap<_, _> =
        tickers.iter().map(|&ticker| (ticker.to_owned(), History::new())).collect();
    let names = ["ticker", "date", "close", "adj_close", "adj_volume"];
    for_each_row(csv, names, |[ticker, cells @ ..]| {
        if let Some(history) = stocks.get_mut(&ticker.replace('_', ".")) {
            history.extend(parse(cells)?);
        }
        Ok(())
    })?;
    Ok(stocks)
}

/// Reads the table of one stock.
pub(super) fn single(csv: &mut dyn Read) -> Result<History, String> {
    let mut history = History::new();
    for_each_row(csv, ["Date", "Close", "Adj. Close", "Adj. Volume"], |cells| {
        history.extend(parse(cells)?);
        Ok(())
    })?;
    Ok(history)
}

fn for_each_row<const N: usize>(
    csv: &mut dyn Read,
    names: [&str; N],
    mut visit: impl FnMut([&str; N]) -> Result<(), String>,
) -> Result<(), String> {
    let mut reader = csv::Reader::from_reader(csv);
    let header = reader.headers().map_err(|error| error.to_string())?;
    let mut columns = [0; N];
    for (column, name) in columns.iter_mut().zip(names) {
        *column = (header.iter().position(|cell| cell == name))
            .ok_or_else(|| format!("there is no column `{name}`"))?;
    }
    let mut record = StringRecord::new();
    while reader.read_record(&mut record).map_err(|error| error.to_string())? {
        let line = record.position().map_or(0, csv::Position::line);
        visit(columns.map(|column| &record[column]))
            .map_err(|cause| format!("line {line}: {cause}"))?;
    }
    Ok(())
}

/// `None` for a day that is out of range or has no price. An empty volume counts as zero.
fn parse([day, close, adjusted, volume]: [&str; 4]) -> Result<Option<(Date, Quote)>, String> {
    let day: Date = day.parse().map_err(|_| format!("`{day}` is not a date"))?;
    if !(Wiki::FIRST_DAY..=Wiki::LAST_DAY).contains(&day) {
        return Ok(None);
    }
    let amount = |cell: &str| match cell.parse::<f64>() {
        Ok(value) if value.is_finite() && value >= 0.0 => Ok(value),
        _ if cell.is_empty() => Ok(0.0),
        _ => Err(format!("`{cell}` is not a price or a volume")),
    };
    let quote = Quote {
        close: amount(close)?,
        adjusted_close: amount(adjusted)?,
        adjusted_volume: amount(volume)?,
    };
    Ok((quote.close > 0.0 && quote.adjusted_close > 0.0).then_some((day, quote)))
}
