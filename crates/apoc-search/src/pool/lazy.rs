use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A value that the first thread to need it computes, while the others wait. Unlike in a
/// `OnceLock`, a computation that fails or is interrupted leaves it for the next caller.
///
/// A computation must not use rayon: its thread could take on a job that waits for this very value.
#[derive(Debug)]
pub(super) struct Lazy<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Lazy<T> {
    pub(super) fn get<E>(&self, compute: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        fill(self.0.lock().unwrap_or_else(PoisonError::into_inner), compute)
    }

    /// Each of `cells`' values. Threads that call this together share the work.
    pub(super) fn get_all<E>(
        cells: &[Self],
        compute: impl Fn(usize) -> Result<T, E>,
    ) -> Result<Vec<Arc<T>>, E> {
        for (position, cell) in cells.iter().enumerate() {
            if let Ok(free) = cell.0.try_lock() {
                fill(free, || compute(position))?;
            }
        }
        cells.iter().enumerate().map(|(position, cell)| cell.get(|| compute(position))).collect()
    }
}

fn fill<T, E>(
    mut slot: MutexGuard<Option<Arc<T>>>,
    compute: impl FnOnce() -> Result<T, E>,
) -> Result<Arc<T>, E> {
    match &*slot {
        Some(value) => Ok(value.clone()),
        None => Ok(slot.insert(Arc::new(compute()?)).clone()),
    }
}
