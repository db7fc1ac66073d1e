//! A set of names that takes eight letters for each in a model file, and does not show them.

use serde::{Deserialize, Serialize};

use crate::ties::hash;

/// The most that a set keeps, which bounds the time to open a model.
pub(super) const MOST: usize = 100_000;

/// Sorted 32-bit hashes in hexadecimal, one after another.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprints(String);

fn fingerprint(name: &str) -> String {
    format!("{:08x}", hash(name) >> 32)
}

impl Fingerprints {
    pub(super) fn of(names: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut all: Vec<String> =
            names.take(MOST).map(|name| fingerprint(name.as_ref())).collect();
        all.sort_unstable();
        Self(all.concat())
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        let wanted = fingerprint(name);
        self.0
            .as_bytes()
            .as_chunks::<8>()
            .0
            .binary_search_by(|print| print[..].cmp(wanted.as_bytes()))
            .is_ok()
    }
}
