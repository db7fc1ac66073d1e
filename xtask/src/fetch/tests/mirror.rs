use std::fs;

use tempfile::tempdir;

use super::server::{Server, reply};
use super::{assert_says, export, local_manifest, names, pinned, ticker_file, two_tickers};
use crate::fetch::{FetchData, Source, Store};

#[test]
fn a_mirror_is_verified_and_never_falls_back_on_the_network() {
    let (server, mirror) = (Server::start(vec![reply(200, "right")]), tempdir().unwrap());
    let store = Store::Mirror(mirror.path().to_owned());
    let (file, path) = (pinned("a.zip", &server.url, b"right"), mirror.path().join("a.zip"));
    assert_says(store.file(&file), "a.zip");
    fs::write(&path, "wrong").unwrap();
    assert_says(store.file(&file), "not the pinned");
    fs::write(&path, "right").unwrap();
    assert_eq!(store.file(&file).unwrap(), path);

    let (quandl, wiki) = (two_tickers(&server.url), mirror.path().join("wiki"));
    fs::create_dir(&wiki).unwrap();
    fs::write(wiki.join("A.csv"), ticker_file()).unwrap();
    assert_says(store.stocks(&quandl), "B.B.csv");
    fs::write(wiki.join("B.B.csv"), ticker_file()).unwrap();
    assert_eq!(store.stocks(&quandl).unwrap().tickers().count(), 2);
    assert!(server.requests().is_empty());
}

#[test]
fn one_failure_does_not_stop_the_other_sources() {
    let server = Server::start(vec![reply(404, "")]);
    let (mirror, out) = (tempdir().unwrap(), tempdir().unwrap());
    fs::write(mirror.path().join("WIKI_PRICES_212b.zip"), export()).unwrap();
    let manifest = local_manifest(&server.url, b"");
    let run = |sources| {
        let task = FetchData { sources, mirror: None, out: out.path().to_owned(), daily: false };
        task.run_with(&manifest, &Store::Mirror(mirror.path().to_owned()))
    };
    assert_says(run(vec![Source::Twitter]), "could not prepare twitter");
    assert!(names(out.path()).is_empty());
    assert_says(run(vec![]), "could not prepare sem-o, twitter");
    assert_eq!(names(out.path()), ["portfolio.csv"]);
}
