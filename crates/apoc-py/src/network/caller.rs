//! Python calls that the search's thread has the caller's own thread make.
//!
//! Only there does a network see Ctrl-C, and the device and modes that torch keeps per thread.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::take_exception;
use crate::{batch, logs};

enum Message {
    Call(Box<dyn FnOnce(Python) -> PyResult<()> + Send>),
    Done,
}

/// The way to the calling thread.
#[derive(Clone)]
pub struct Caller {
    messages: Sender<Message>,
    /// Set by the first exception, after which no call is made.
    pub stop: Arc<AtomicBool>,
}

impl Caller {
    /// What `work` gives on the calling thread. If it raises, [`serve`] ends with that exception.
    pub fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> pto_train::Result<T> {
        let (reply, answer) = mpsc::channel();
        let call = move |py: Python| work(py).map(|value| _ = reply.send(value));
        _ = self.messages.send(Message::Call(Box::new(call)));
        let answer = answer.recv().inspect_err(|_| self.stop.store(true, Ordering::Relaxed));
        answer.map_err(|_| pto_train::Error::Backend("the network raised an exception".into()))
    }
}

/// Tells the calling thread that the job is over, even if it panicked.
struct Done(Sender<Message>);

impl Drop for Done {
    fn drop(&mut self) {
        _ = self.0.send(Message::Done);
    }
}

/// Runs `job` on a pool of one thread, so that trials take turns with torch's global generator,
/// and makes its calls.
pub fn serve<T: Send>(py: Python, job: impl FnOnce(Caller) -> PyResult<T> + Send) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let pool = pool.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
    let ((messages, inbox), stop) = (mpsc::channel(), Arc::<AtomicBool>::default());
    let (done, caller) = (Done(messages.clone()), Caller { messages, stop: stop.clone() });
    std::thread::scope(|scope| {
        let worker = scope.spawn(move || {
            let _done = done;
            // A custom solver's exception waits on the thread that called it.
            pool.install(|| job(caller).map_err(|error| take_exception().unwrap_or(error)))
        });
        let answered = answer(py, &Mutex::new(inbox), &stop);
        let result = py.detach(|| worker.join());
        answered.and(result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Makes calls until the job is over, and gives the first exception.
fn answer(py: Python, inbox: &Mutex<Receiver<Message>>, stop: &AtomicBool) -> PyResult<()> {
    let next = || inbox.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(batch::SLICE);
    let mut outcome = Ok(());
    loop {
        outcome = match py.detach(next) {
            Ok(Message::Call(call)) => outcome.and_then(|()| call(py)),
            Err(RecvTimeoutError::Timeout) => outcome,
            Ok(Message::Done) | Err(_) => return outcome.and(logs::pass_on(py)),
        };
        outcome = outcome.and_then(|()| py.check_signals()).and_then(|()| logs::pass_on(py));
        stop.fetch_or(outcome.is_err(), Ordering::Relaxed);
    }
}
