//! Reads a table, interprets every column and says how long that took.

use std::{error::Error, path::PathBuf, time::Instant};

use datasets::table::{Format, Kind, Table};

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: read_table FILE")?);
    let start = Instant::now();
    let table = Table::read(&path, &Format::default())?;
    let mut numbers = Vec::new();
    for column in table.columns() {
        let (name, kind) = (column.name(), column.kind());
        match kind {
            Kind::Text => println!("{name}: {} categories", column.labels().names().len()),
            Kind::Time => println!("{name}: {} dates", column.times()?.map_or(0, |t| t.len())),
            _ => numbers.push(column.numbers()?),
        }
    }
    println!("{} rows, {} columns of numbers, {:?}", table.rows(), numbers.len(), start.elapsed());
    Ok(())
}
