//! Predictors, the training loop and the model file.
