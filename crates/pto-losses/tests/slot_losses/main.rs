//! The losses' shared tests, on schedules and storage.

#[path = "../losses/gradients.rs"]
mod gradients;
#[path = "../losses/learning.rs"]
mod learning;
mod relaxations;
mod support;
