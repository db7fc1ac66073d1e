//! Where candidates come from: a portfolio of good guesses, and the paper's Algorithm 1 over a space
//! of losses.

pub(crate) mod portfolio;
mod rounds;
pub(crate) mod space;

pub(crate) use rounds::Rounds;
