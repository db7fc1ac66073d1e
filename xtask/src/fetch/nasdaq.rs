//! Bulk exports from Nasdaq Data Link. No other module can read the API key.

use datasets::benchmarks::Wiki;
use serde_json::Value;
use ureq::http::HeaderValue;

use super::Error;
use super::http::{Client, Failure};

pub const KEY_VARIABLE: &str = "NASDAQ_DATA_LINK_API_KEY";
/// Half an hour in all.
pub const POLLS: u32 = 60;
/// As long as Nasdaq's own client waits.
const POLL_SECONDS: u32 = 30;

/// An API key. It has no `Debug` or `Display`, so it cannot be printed by accident.
pub struct Key(String);

impl Key {
    pub fn from_env() -> Option<Self> {
        Self::new(&std::env::var(KEY_VARIABLE).ok()?)
    }

    /// `None` if `text` is blank.
    pub fn new(text: &str) -> Option<Self> {
        Some(Self(text.trim().to_owned())).filter(|key| !key.0.is_empty())
    }

    /// The server may quote the key back, so everything it says goes through here.
    fn redact(&self, text: impl ToString) -> String {
        text.to_string().replace(&self.0, "<key>")
    }
}

/// Asks for an export of `tickers`, waits until it is ready, and returns its link, which needs no key.
pub fn export_link(
    client: &Client,
    api: &str,
    key: &Key,
    tickers: &[&str],
) -> Result<String, Error> {
    let url = format!(
        "{api}?qopts.export=true&qopts.columns=ticker,date,close,adj_close,adj_volume\
         &date.gte={}&date.lte={}&ticker={}",
        Wiki::FIRST_DAY,
        Wiki::LAST_DAY,
        tickers.join(",").replace('.', "_")
    );
    for poll in 0..POLLS {
        if let Some(link) = client.retry(|| ask(client, &url, key), Error::Nasdaq)? {
            return Ok(link);
        }
        if poll == 0 {
            client.note("waiting for Nasdaq Data Link to prepare the export");
        }
        client.pause(POLL_SECONDS);
    }
    Err(Error::Nasdaq(format!("the export is not ready after {} s", POLLS * POLL_SECONDS)))
}

/// The link, or `None` while the export is being made.
fn ask(client: &Client, url: &str, key: &Key) -> Result<Option<String>, Failure> {
    let mut token = HeaderValue::from_str(&key.0)
        .map_err(|_| Failure::Lasting("the key holds a control character".into()))?;
    token.set_sensitive(true);
    let broken = |error| Failure::passing(key.redact(error));
    // ureq would carry a custom header along a redirect, to any host.
    let request = client.agent.get(url).header("X-Api-Token", token).config().max_redirects(0);
    let mut reply = request.build().call().map_err(broken)?;
    let status = reply.status();
    if status.is_redirection() {
        return Err(Failure::Lasting(format!("HTTP {status}, and the key follows no redirect")));
    }
    let body = reply.body_mut().read_to_vec().map_err(broken)?;
    let json: Value = serde_json::from_slice(&body).unwrap_or_default();

    // An error may come with any status, 200 included.
    if let Some(code) = json["quandl_error"]["code"].as_str() {
        let message = json["quandl_error"]["message"].as_str().unwrap_or_default();
        let cause = key.redact(format!("{} ({code}: {message})", meaning(code)));
        return Err(if code.starts_with("QEL") && status != 429 {
            Failure::passing(cause)
        } else {
            Failure::of_reply(&reply, cause)
        });
    }
    if !status.is_success() {
        return Err(Failure::of_reply(&reply, format!("HTTP {status}")));
    }
    let file = &json["datatable_bulk_download"]["file"];
    let state = file["status"].as_str().unwrap_or_default().to_ascii_lowercase();
    match (state.as_str(), file["link"].as_str()) {
        ("creating" | "regenerating", _) => Ok(None),
        ("fresh", Some(link)) if link.contains(&key.0) => {
            Err(Failure::Lasting("the export's link holds the key, so it was not opened".into()))
        }
        ("fresh", Some(link)) => Ok(Some(link.to_owned())),
        _ => Err(Failure::passing("the reply describes no export")),
    }
}

fn meaning(code: &str) -> &'static str {
    match code.get(..3) {
        Some("QEA") => "the key was not accepted",
        Some("QEP") => "the key has no access to this table",
        Some("QEL") => "the rate limit was reached",
        _ => "the request was refused",
    }
}
