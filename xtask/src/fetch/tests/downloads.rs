use std::fs;
use std::io::{self, Read};
use std::net::TcpListener;
use std::time::{Duration, Instant};

use tempfile::tempdir;

use super::server::{Server, cut_off, reply, reply_with};
use super::{assert_says, local_manifest, names, network, pinned};
use crate::fetch::files::write_table;
use crate::fetch::http::{ATTEMPTS, Client};
use crate::fetch::manifest::Manifest;
use crate::fetch::{FetchData, Source};

const BODY: &[u8] = b"the published bytes";

#[test]
fn a_file_is_downloaded_again_only_if_damaged() {
    let (server, cache) = (Server::start(vec![reply(200, BODY)]), tempdir().unwrap());
    let fetch = || network(cache.path(), "").file(&pinned("a.zip", &server.url, BODY)).unwrap();
    assert_eq!(fs::read(fetch()).unwrap(), BODY);
    fs::write(fetch(), "damaged").unwrap();
    assert_eq!(server.requests().len(), 1);
    assert_eq!(fs::read(fetch()).unwrap(), BODY);
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_table_that_needs_no_preparation_arrives_unchanged() {
    const TABLE: &[u8] = b"\xef\xbb\xbfdate, price\r\n1,2.50\r\n2,\xe9";
    let (server, out) = (Server::start(vec![reply(200, TABLE)]), tempdir().unwrap());
    let store = network(&out.path().join("downloads"), "");
    let sources =
        vec![Source::Pjm, Source::NordPool, Source::Carbon, Source::Bikes, Source::Traffic];
    let task = FetchData { sources, mirror: None, out: out.path().to_owned(), daily: false };
    for _ in 0..2 {
        task.run_with(&local_manifest(&server.url, TABLE), &store).unwrap();
    }
    assert_eq!(server.requests().len(), 5);
    for name in ["c.csv", "d.csv", "e.csv", "f.csv", "g.csv"] {
        assert_eq!(fs::read(out.path().join(name)).unwrap(), TABLE);
    }
    let other = local_manifest(&server.url, b"other bytes");
    assert_says(task.run_with(&other, &store), "could not prepare pjm, nord-pool");
    assert_eq!(fs::read(out.path().join("c.csv")).unwrap(), TABLE);
}

#[test]
fn passing_failures_are_retried() {
    let replies = vec![reply(429, ""), reply(503, ""), cut_off(BODY), vec![], reply(200, BODY)];
    let (server, cache) = (Server::start(replies), tempdir().unwrap());
    let path = network(cache.path(), "").file(&pinned("a.zip", &server.url, BODY)).unwrap();
    assert_eq!(fs::read(path).unwrap(), BODY);
    assert_eq!(server.requests().len(), 5);
    assert_eq!(names(cache.path()), ["a.zip"]);
}

#[test]
fn retry_after_is_waited_out() {
    let server = Server::start(vec![reply_with(429, "Retry-After: 100", ""), reply(200, BODY)]);
    let (cache, start) = (tempdir().unwrap(), Instant::now());
    let client = Client::with(false, None, Duration::from_millis(3));
    client.download(&server.url, &cache.path().join("a"), |_| Ok(())).unwrap();
    assert!(start.elapsed() >= Duration::from_millis(300));
}

#[test]
fn a_failed_download_says_why_and_leaves_nothing() {
    for (answer, words, requests) in [
        (reply(200, "<html>an error page</html>"), "not the pinned", ATTEMPTS),
        (cut_off(BODY), "cut off", ATTEMPTS),
        (reply(500, ""), "HTTP 500", ATTEMPTS),
        (reply(404, ""), "HTTP 404", 1),
        (reply_with(429, "Retry-After: 86400", ""), "wait 86400 s", 1),
    ] {
        let (server, cache) = (Server::start(vec![answer]), tempdir().unwrap());
        let outcome = network(cache.path(), "").file(&pinned("a.zip", &server.url, BODY));
        assert!(assert_says(outcome, words).contains(&server.url));
        assert_eq!(server.requests().len(), requests as usize);
        assert!(names(cache.path()).is_empty());
    }
}

#[test]
fn an_https_only_client_speaks_tls_and_nothing_else() {
    let (client, cache) = (Client::with(true, None, Duration::ZERO), tempdir().unwrap());
    let download = |url: &str| client.download(url, &cache.path().join("a"), |_| Ok(()));

    let plain = Server::start(vec![reply(200, BODY)]);
    let message = assert_says(download(&format!("{}/a?signature=xyz", plain.url)), "HTTPS");
    assert!(plain.requests().is_empty() && !message.contains("xyz"));

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    let first_bytes = std::thread::spawn(move || {
        [(); ATTEMPTS as usize].map(|()| {
            let mut byte = [0];
            listener.accept().unwrap().0.read_exact(&mut byte).unwrap();
            byte[0]
        })
    });
    assert_says(download(&url), "attempts");
    const TLS_HANDSHAKE: u8 = 0x16;
    assert_eq!(first_bytes.join().unwrap(), [TLS_HANDSHAKE; ATTEMPTS as usize]);
}

#[test]
fn a_failed_write_keeps_the_old_table() {
    let out = tempdir().unwrap();
    let path = out.path().join("table.csv");
    write_table(&path, |out| out.write_all(b"a\n1\n")).unwrap();
    let full =
        write_table(&path, |out| out.write_all(b"a\n2\n").and(Err(io::Error::other("full"))));
    assert_says(full, "table.csv: full");
    assert_says(write_table(&path, |out| out.write_all(b"a\n")), "no rows");
    assert_eq!(fs::read(&path).unwrap(), b"a\n1\n");
    assert_eq!(names(out.path()), ["table.csv"]);
}

#[test]
fn every_file_is_pinned_to_a_commit_and_a_checksum() {
    let manifest = Manifest::pinned();
    let mut files = manifest.quandl.pinned_files();
    assert_eq!(files.len(), 505);
    files.extend([manifest.sem_o, manifest.twitter, manifest.pjm, manifest.nord_pool]);
    files.extend([manifest.carbon, manifest.bikes, manifest.traffic]);
    let is_hex = |text: &str, n| text.len() == n && text.bytes().all(|b| b.is_ascii_hexdigit());
    for file in files {
        let url: ureq::http::Uri = file.url.parse().unwrap();
        assert_eq!(url.scheme_str(), Some("https"));
        assert!(url.path().split('/').any(|part| is_hex(part, 40)) && is_hex(&file.sha256, 64));
    }
}
