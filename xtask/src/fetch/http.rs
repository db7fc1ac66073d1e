//! Downloads with retries and progress.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use ureq::http::Response;
use ureq::tls::TlsConfig;
use ureq::{Agent, Body, Proxy};

use super::{Error, files};

pub const ATTEMPTS: u32 = 5;
/// The longest `Retry-After` that is waited out, in seconds.
const LONGEST_WAIT: u32 = 120;

pub struct Client {
    pub agent: Agent,
    /// The unit of every wait, which tests shorten.
    second: Duration,
    progress: MultiProgress,
}

/// Why one attempt failed.
pub enum Failure {
    /// Worth another attempt, after at least `wait` seconds.
    Passing {
        cause: String,
        wait: u32,
    },
    Lasting(String),
    /// Nothing to do with the server.
    Local(Error),
}

impl Failure {
    pub fn passing(cause: impl ToString) -> Self {
        Self::Passing { cause: cause.to_string(), wait: 0 }
    }

    /// Rate limits and server errors pass; other refusals last.
    pub fn of_reply(reply: &Response<Body>, cause: String) -> Self {
        let wait = reply.headers().get("retry-after").and_then(|v| v.to_str().ok()?.parse().ok());
        match (reply.status().as_u16(), wait.unwrap_or(0)) {
            (408 | 429 | 500.., wait @ ..=LONGEST_WAIT) => Self::Passing { cause, wait },
            (_, 0) => Self::Lasting(cause),
            (_, wait) => Self::Lasting(format!("{cause} (the server asks to wait {wait} s)")),
        }
    }
}

impl Client {
    /// A client for HTTPS only, through the environment's proxy if there is one.
    pub fn new() -> Self {
        Self::with(true, Proxy::try_from_env(), Duration::from_secs(1))
    }

    pub fn with(https_only: bool, proxy: Option<Proxy>, second: Duration) -> Self {
        // ring spares every build of the workspace the large C library of ureq's default provider.
        #[allow(deprecated, reason = "it lacks post-quantum key exchange; this data is public")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let agent = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).build())
            .https_only(https_only)
            .proxy(proxy)
            .http_status_as_error(false)
            .timeout_resolve(Some(Duration::from_secs(30)))
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_per_read(Some(Duration::from_secs(60)))
            .build()
            .new_agent();
        Self { agent, second, progress: MultiProgress::new() }
    }

    /// Saves `url` at `path` once `check` accepts it, and returns what `check` made of it.
    pub fn download<T>(
        &self,
        url: &str,
        path: &Path,
        check: impl Fn(&Path) -> Result<T, String>,
    ) -> Result<T, Error> {
        // The query of a signed link is a credential.
        let (address, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        if self.progress.is_hidden() {
            self.note(&format!("downloading {address}"));
        }
        let attempt = || {
            let mut staged = files::stage(path).map_err(Failure::Local)?;
            let reply = self.agent.get(url).call().map_err(|error| match error {
                ureq::Error::BadUri(_) | ureq::Error::RequireHttpsOnly(_) => {
                    Failure::Lasting("it does not lead to an HTTPS address".into())
                }
                other => Failure::passing(other.to_string().replace(query, "")),
            })?;
            if !reply.status().is_success() {
                return Err(Failure::of_reply(&reply, format!("HTTP {}", reply.status())));
            }
            self.receive(reply.into_body(), &mut staged, path)?;
            let checked = check(staged.path()).map_err(Failure::passing)?;
            files::commit(staged, path).map_err(Failure::Local)?;
            Ok(checked)
        };
        self.retry(attempt, |cause| Error::Download { address: address.to_owned(), cause })
    }

    /// Repeats `attempt` while its failures are passing ones, doubling the pause each time.
    pub fn retry<T>(
        &self,
        attempt: impl Fn() -> Result<T, Failure>,
        give_up: impl FnOnce(String) -> Error,
    ) -> Result<T, Error> {
        let mut failures = 0;
        loop {
            match attempt() {
                Ok(value) => return Ok(value),
                Err(Failure::Passing { cause, wait }) if failures + 1 < ATTEMPTS => {
                    let wait = wait.max(1 << failures);
                    self.note(&format!("{cause}; trying again in {wait} s"));
                    self.pause(wait);
                    failures += 1;
                }
                Err(Failure::Passing { cause, .. }) => {
                    return Err(give_up(format!("{cause} (after {ATTEMPTS} attempts)")));
                }
                Err(Failure::Lasting(cause)) => return Err(give_up(cause)),
                Err(Failure::Local(error)) => return Err(error),
            }
        }
    }

    pub fn pause(&self, seconds: u32) {
        thread::sleep(self.second * seconds);
    }

    pub fn note(&self, message: &str) {
        self.progress.suspend(|| eprintln!("{message}"));
    }

    /// A bar for a download of many files.
    pub fn file_counter(&self, files: usize) -> ProgressBar {
        self.bar(Some(files as u64), "{bar:30} {pos}/{len} files, {eta} left")
    }

    fn bar(&self, length: Option<u64>, template: &str) -> ProgressBar {
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = self.progress.add(length.map_or_else(ProgressBar::no_length, ProgressBar::new));
        bar.with_style(style).with_finish(ProgressFinish::AndClear)
    }

    /// Unlike `io::copy`, this tells a broken connection from a full disk.
    fn receive(&self, body: Body, out: &mut impl Write, path: &Path) -> Result<(), Failure> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let bar = self.bar(body.content_length(), "{bar:30} {bytes}/{total_bytes} {msg}");
        let mut body = bar.with_message(name).wrap_read(body.into_reader());
        let mut buffer = vec![0; 1 << 16];
        loop {
            match body.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(length) => (out.write_all(&buffer[..length]))
                    .map_err(|error| Failure::Local(Error::writing(path)(error)))?,
                Err(error) => return Err(Failure::passing(format!("cut off: {error}"))),
            }
        }
    }
}
