//! Stage 3: columns become a predictor's inputs.

pub(crate) mod encoding;
pub(crate) mod feature;
pub(crate) mod history;
pub(crate) mod inputs;
pub(crate) mod lags;
pub(crate) mod likeness;
pub(crate) mod past;
pub(crate) mod sorted;
pub(crate) mod source;
pub(crate) mod wild;
