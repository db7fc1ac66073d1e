//! Stage 3: columns become a predictor's inputs.

pub(crate) mod encoding;
pub(crate) mod feature;
pub(crate) mod lags;
pub(crate) mod likeness;
