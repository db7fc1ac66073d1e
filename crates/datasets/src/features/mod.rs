//! Stage 3: columns become a predictor's inputs.

pub(crate) mod cadence;
mod decaying;
pub(crate) mod drivers;
pub(crate) mod encoding;
pub(crate) mod feature;
pub(crate) mod fill;
pub(crate) mod history;
pub(crate) mod holidays;
pub(crate) mod lags;
pub(crate) mod likeness;
mod moments;
pub(crate) mod outliers;
pub(crate) mod past;
mod slots;
pub(crate) mod standardised;
pub(crate) mod traces;
