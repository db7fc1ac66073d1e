//! The pinned addresses and checksums in `datasets/`.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Manifest {
    pub sem_o: Pinned,
    pub twitter: Pinned,
    pub quandl: Quandl,
    pub restaurant: [Pinned; 2],
    pub home: [Pinned; 2],
    pub pjm: Pinned,
    pub nord_pool: Pinned,
    pub carbon: Pinned,
    pub bikes: Pinned,
    pub traffic: Pinned,
}

/// One published file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pinned {
    /// Its path within a mirror or the download cache.
    pub file: String,
    pub url: String,
    pub sha256: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quandl {
    /// Address of the folder that holds one file per ticker.
    pub files: String,
    /// Address of the table at Nasdaq Data Link.
    pub api: String,
    /// The files' checksums, as `sha256sum` prints them.
    #[serde(skip)]
    pub checksums: String,
}

impl Manifest {
    pub fn pinned() -> Self {
        let mut manifest: Self = toml::from_str(include_str!("../../../datasets/sources.toml"))
            .expect("datasets/sources.toml is valid");
        manifest.quandl.checksums = include_str!("../../../datasets/wiki.sha256").into();
        manifest
    }
}

impl Quandl {
    /// Where the tickers' files are, within a mirror or the download cache.
    pub const FOLDER: &str = "wiki";

    pub fn tickers(&self) -> Vec<&str> {
        self.entries().map(|(_, name)| name.trim_end_matches(".csv")).collect()
    }

    pub fn pinned_files(&self) -> Vec<Pinned> {
        let pin = |(sha256, name): (&str, &str)| Pinned {
            file: format!("{}/{name}", Self::FOLDER),
            url: format!("{}/{name}", self.files),
            sha256: sha256.to_owned(),
        };
        self.entries().map(pin).collect()
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.checksums.lines().filter_map(|line| line.split_once("  "))
    }
}
