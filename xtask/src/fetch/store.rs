//! Where the published files come from.

use std::fs;
use std::path::{Path, PathBuf};

use datasets::benchmarks::Wiki;

use super::http::Client;
use super::manifest::{Pinned, Quandl};
use super::nasdaq::{self, Key};
use super::{Error, files};

pub enum Store {
    /// A folder that is only read. It has no client, so it cannot reach the network.
    Mirror(PathBuf),
    /// The network, through a cache that is laid out like a mirror.
    Network { cache: PathBuf, client: Client, key: Option<Key> },
}

impl Store {
    /// The path of a verified copy, which is downloaded unless one is at hand.
    pub fn file(&self, pinned: &Pinned) -> Result<PathBuf, Error> {
        let path = self.folder().join(&pinned.file);
        let verify = |path: &Path| files::verify(path, &pinned.sha256);
        match (verify(&path), self) {
            (Ok(()), _) => {}
            (Err(cause), Self::Mirror(_)) => return Err(Error::Mirror { path, cause }),
            (Err(_), Self::Network { client, .. }) => {
                client.download(&pinned.url, &path, verify)?
            }
        }
        Ok(path)
    }

    /// The WIKI prices: from what is on disk if possible, else from Nasdaq if there is a key,
    /// else from the public copy.
    pub fn stocks(&self, quandl: &Quandl) -> Result<Wiki, Error> {
        let tickers = quandl.tickers();
        if let Some(export) = self.export() {
            return Ok(Wiki::read_export(&export, &tickers)?);
        }
        let mut missing = quandl.pinned_files();
        missing.retain(|pin| files::verify(&self.folder().join(&pin.file), &pin.sha256).is_err());
        match self {
            _ if missing.is_empty() => {}
            Self::Mirror(_) => missing.iter().try_for_each(|pin| self.file(pin).map(drop))?,
            Self::Network { cache, client, key: Some(key) } => {
                let link = nasdaq::export_link(client, &quandl.api, key, &tickers)?;
                // An export has no fixed checksum; reading it through checks the zip's own.
                let read = |path: &Path| {
                    Wiki::read_export(path, &tickers).map_err(|error| match error {
                        datasets::benchmarks::Error::Malformed { cause, .. } => cause,
                        other => other.to_string(),
                    })
                };
                return client.download(&link, &cache.join("WIKI_PRICES.zip"), read);
            }
            Self::Network { client, key: None, .. } => {
                let bar = client.file_counter(missing.len());
                bar.wrap_iter(missing.iter()).try_for_each(|pin| self.file(pin).map(drop))?;
            }
        }
        Ok(Wiki::read_folder(&self.folder().join(Quandl::FOLDER), &tickers)?)
    }

    fn folder(&self) -> &Path {
        match self {
            Self::Mirror(folder) | Self::Network { cache: folder, .. } => folder,
        }
    }

    /// The first `WIKI_PRICES*.zip` by name.
    fn export(&self) -> Option<PathBuf> {
        let entries = fs::read_dir(self.folder()).ok()?.flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let name = names.filter(|name| name.starts_with("WIKI_PRICES") && name.ends_with(".zip"));
        Some(self.folder().join(name.min()?))
    }
}
