//! The caller's code that builds a network of their own.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use datasets::Encoding;

use crate::{Backend, Result};

type Build = dyn Fn(&Encoding, u64) -> Result<Box<dyn Backend>> + Send + Sync;

/// The wrapper keeps a [`PredictorSpec`] unwind-safe, as plain data is.
pub(crate) struct Builder(AssertUnwindSafe<Arc<Build>>);

impl Builder {
    pub(crate) fn new(build: Arc<Build>) -> Self {
        Self(AssertUnwindSafe(build))
    }

    pub(crate) fn build(&self, encoding: &Encoding, seed: u64) -> Result<Box<dyn Backend>> {
        (self.0.0)(encoding, seed)
    }
}

impl Clone for Builder {
    fn clone(&self) -> Self {
        Self::new(self.0.0.clone())
    }
}

impl PartialEq for Builder {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Builder")
    }
}
