#![doc = include_str!("../README.md")]

mod atgp;
mod definition;
mod filter;
mod recipe;
pub mod rows;
mod tanh;

pub use atgp::Atgp;
pub use definition::{atgp_loss, tgp_loss, total_group_preorder};
pub use filter::Filter;
pub use recipe::{Component, Recipe, Term};
