//! Seeded generators of synthetic tables.
//!
//! Each writes CSV text with one row per item. A seed gives the same bytes on every platform, and
//! asking for more instances only appends rows.
//!
//! ```
//! use datasets::generate::Grid;
//!
//! let mut table = Vec::new();
//! Grid::new(7).size(5).degree(8).noise(0.5).instances(10).write(&mut table)?;
//! assert!(table.starts_with(b"instance,arc,from,to,x1,x2,x3,x4,x5,cost\n"));
//! # Ok::<(), datasets::generate::Error>(())
//! ```

pub(crate) mod draws;
mod grid;
mod knapsack;
mod polynomial;
mod prices;
#[cfg(test)]
mod tests;

pub use grid::Grid;
pub use knapsack::Knapsack;
pub use prices::Prices;

/// Why a table could not be generated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range. Nothing was written.
    #[error("the generator's `{name}` is {value}; choose {allowed}")]
    #[non_exhaustive]
    Setting {
        /// The builder method that set it.
        name: &'static str,
        /// What it was set to.
        value: String,
        /// The values that work.
        allowed: &'static str,
    },
    /// The writer failed.
    #[error("cannot write the generated table: {0}")]
    Write(#[from] std::io::Error),
}

fn require(
    holds: bool,
    name: &'static str,
    value: impl ToString,
    allowed: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting { name, value: value.to_string(), allowed }) }
}
