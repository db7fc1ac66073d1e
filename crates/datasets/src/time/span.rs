use std::fmt;
use std::str::FromStr;

use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde::{Deserialize, Serialize};

use crate::Error;

/// A length of time, written like `15m`, `4h` or `1h 30m`: a positive number of whole seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TimeSpan(pub(crate) i64);

impl TimeSpan {
    /// Its length. A day counts as 24 hours.
    pub fn seconds(self) -> i64 {
        self.0
    }
}

impl FromStr for TimeSpan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let exact = |span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours());
        match text.trim().parse().and_then(exact) {
            Ok(span) if span.as_secs() > 0 && span.subsec_nanos() == 0 => Ok(Self(span.as_secs())),
            _ => Err(Error::Invalid(format!(
                "`{text}` is not a length of time; write it like \"15m\", \"4h\" or \"1h 30m\""
            ))),
        }
    }
}

impl fmt::Display for TimeSpan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#}", SignedDuration::from_secs(self.0))
    }
}

impl TryFrom<String> for TimeSpan {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<TimeSpan> for String {
    fn from(span: TimeSpan) -> Self {
        span.to_string()
    }
}
