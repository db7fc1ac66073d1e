//! Turns the published files of the paper's three benchmarks into ordinary tables.
//!
//! Each type reads local files and writes CSV text; downloading is left to the caller. Needs the
//! `benchmarks` feature.

mod archive;
mod error;
mod scheduling;
mod sem_o;
#[cfg(test)]
mod tests;
mod twitter;
mod wiki;

pub use error::Error;
pub use scheduling::Scheduling;
pub use sem_o::SemO;
pub use twitter::Twitter;
pub use wiki::Wiki;
