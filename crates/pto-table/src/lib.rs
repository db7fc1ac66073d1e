#![doc = include_str!("../README.md")]

// Each module imports only from those above it.
mod error;
mod format;
pub mod limits;

mod cell;

mod store;

mod read;

mod column;

mod table;

#[doc(hidden)]
pub use cell::date::short_month;
pub use column::{Column, Labels, Stamp};
pub use error::TableError;
pub use format::{Conventions, DateOrder, DecimalMark, Format};
pub use read::decode;
#[cfg(feature = "npz")]
#[doc(hidden)]
pub use read::npy;
pub use store::Kind;
pub use table::{NewColumn, Table};
#[doc(hidden)]
pub use table::{Source, normalize_name};
