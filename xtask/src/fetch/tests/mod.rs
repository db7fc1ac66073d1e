//! Every request here goes to a server that the test starts on the loopback interface.

mod downloads;
mod mirror;
mod quandl;
mod real_data;
mod server;

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use std::time::Duration;

use clap::Parser;
use sha2::{Digest, Sha256};

use super::http::Client;
use super::manifest::{Manifest, Pinned, Quandl};
use super::nasdaq::Key;
use super::{Error, Store};
use crate::Task;

fn network(cache: &Path, key: &str) -> Store {
    let client = Client::with(false, None, Duration::from_micros(100));
    Store::Network { cache: cache.to_owned(), client, key: Key::new(key) }
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn pinned(file: &str, host: &str, bytes: &[u8]) -> Pinned {
    Pinned { file: file.into(), url: format!("{host}/{file}"), sha256: sha256(bytes) }
}

/// Month-end prices of one stock through 2004, each row after `prefix`.
fn quotes(prefix: &str) -> String {
    (1..=12)
        .map(|month| format!("{prefix}2004-{month:02}-30,{month},{month},9\n"))
        .collect::<String>()
        .replace("02-30", "02-27")
}

fn ticker_file() -> String {
    format!("Date,Close,Adj. Close,Adj. Volume\n{}", quotes(""))
}

fn export() -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("WIKI_PRICES_0.csv", zip::write::SimpleFileOptions::default()).unwrap();
    write!(zip, "ticker,date,close,adj_close,adj_volume\n{}{}", quotes("B_B,"), quotes("A,"))
        .unwrap();
    zip.finish().unwrap().into_inner()
}

fn two_tickers(host: &str) -> Quandl {
    let sum = sha256(ticker_file().as_bytes());
    Quandl {
        files: format!("{host}/files"),
        api: format!("{host}/api.json"),
        checksums: format!("{sum}  A.csv\n{sum}  B.B.csv\n"),
    }
}

/// Every address is on `host`, and every file that is used as published holds `table`.
fn local_manifest(host: &str, table: &[u8]) -> Manifest {
    Manifest {
        sem_o: pinned("a.zip", host, b""),
        twitter: pinned("b.zip", host, b""),
        quandl: two_tickers(host),
        restaurant: ["h.csv", "i.csv"].map(|file| pinned(file, host, b"")),
        home: ["j.csv", "k.csv"].map(|file| pinned(file, host, b"")),
        pjm: pinned("c.csv", host, table),
        nord_pool: pinned("d.csv", host, table),
        carbon: pinned("e.csv", host, table),
        bikes: pinned("f.csv", host, table),
        traffic: pinned("g.csv", host, table),
    }
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
fn assert_says<T>(outcome: Result<T, Error>, words: &str) -> String {
    let message = outcome.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
    message
}

#[test]
fn generate_writes_four_tables_of_2250_instances() {
    let out = tempfile::tempdir().unwrap();
    let arguments = ["xtask", "generate", "--seed", "3", "--out", out.path().to_str().unwrap()];
    let Task::Generate(task) = Task::parse_from(arguments) else { panic!("another task") };
    task.run().unwrap();
    assert_eq!(names(out.path()), ["grid-1.csv", "grid-4.csv", "grid-8.csv", "knapsack.csv"]);
    for (name, items) in names(out.path()).iter().zip([40, 40, 40, 48]) {
        let table = fs::read_to_string(out.path().join(name)).unwrap();
        assert_eq!(table.lines().count(), 1 + 2250 * items);
    }
}
