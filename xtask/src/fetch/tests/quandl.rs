use serde_json::json;
use tempfile::tempdir;

use super::server::{Server, cut_off, reply, reply_with};
use super::{assert_says, export, names, network, ticker_file, two_tickers};
use crate::fetch::Error;
use crate::fetch::http::ATTEMPTS;
use crate::fetch::nasdaq::POLLS;

const KEY: &str = "made-up-key";

fn state(status: &str, link: Option<&str>) -> Vec<u8> {
    let file = json!({"link": link, "status": status});
    reply(200, json!({"datatable_bulk_download": {"file": file}}).to_string())
}

fn refusal(status: u16, code: &str) -> Vec<u8> {
    let error = json!({"code": code, "message": format!("about your key {KEY}")});
    reply(status, json!({"quandl_error": error}).to_string())
}

fn table(cache: &tempfile::TempDir, server: &Server, key: &str) -> Result<String, Error> {
    let mut table = Vec::new();
    network(cache.path(), key)
        .stocks(&two_tickers(&server.url))?
        .write_monthly(&mut table)
        .unwrap();
    Ok(String::from_utf8(table).unwrap())
}

#[test]
fn both_routes_give_one_table_and_only_the_api_sees_the_key() {
    let storage = Server::start(vec![cut_off(export()), reply(200, export())]);
    let front = Server::start(vec![reply_with(302, &format!("Location: {}", storage.url), "")]);
    let link = format!("{}/export.zip?signature=1", front.url);
    let api = Server::start(vec![
        refusal(429, "QELx01"),
        state("creating", None),
        reply(502, "<html>"),
        refusal(200, "QELx04"),
        state("Regenerating", Some(&format!("{}/stale.zip", front.url))),
        state("fresh", Some(&link)),
    ]);
    let cache = tempdir().unwrap();
    let with_key = table(&cache, &api, KEY).unwrap();
    assert_eq!(with_key.lines().count(), 1 + 2 * 5);
    assert_eq!(table(&cache, &api, KEY).unwrap(), with_key);

    assert_eq!([&api, &front, &storage].map(|server| server.requests().len()), [6, 2, 2]);
    for request in api.requests() {
        let (line, headers) = request.split_once('\n').unwrap();
        assert!(line.contains("qopts.export=true") && line.contains("ticker=A,B_B"));
        assert!(!line.contains(KEY) && headers.contains(&format!("x-api-token: {KEY}")));
    }
    assert!(front.requests().iter().all(|head| head.starts_with("GET /export.zip?signature=1 ")));
    assert!([front.requests(), storage.requests()].concat().iter().all(|head| !head.contains(KEY)));

    let files = Server::start(vec![reply(200, ticker_file())]);
    assert_eq!(table(&tempdir().unwrap(), &files, "").unwrap(), with_key);
}

#[test]
fn the_keyless_route_resumes_and_its_files_then_serve_a_key_too() {
    let good = reply(200, ticker_file());
    let (files, cache) =
        (Server::start(vec![good.clone(), reply(404, ""), good]), tempdir().unwrap());
    assert_says(table(&cache, &files, ""), "B.B.csv: HTTP 404");
    assert_eq!(table(&cache, &files, "").unwrap(), table(&cache, &files, KEY).unwrap());
    let requests = files.requests();
    let paths: Vec<_> = requests.iter().map(|head| head.split(' ').nth(1).unwrap()).collect();
    assert_eq!(paths, ["/files/A.csv", "/files/B.B.csv", "/files/B.B.csv"]);
}

#[test]
fn refusals_are_explained_without_the_key() {
    let other = Server::start(vec![reply(200, export())]);
    for (answer, words, requests) in [
        (refusal(200, "QEAx01"), "the key was not accepted", 1),
        (refusal(403, "QEPx04"), "no access", 1),
        (refusal(429, "QELx01"), "rate limit", ATTEMPTS),
        (reply(200, "<html>"), "describes no export", ATTEMPTS),
        (state("creating", None), "not ready", POLLS),
        (reply_with(307, &format!("Location: {}", other.url), ""), "redirect", 1),
        (state("fresh", Some(&format!("{}/?api_key={KEY}", other.url))), "holds the key", 1),
    ] {
        let api = Server::start(vec![answer]);
        let message = assert_says(table(&tempdir().unwrap(), &api, KEY), words);
        assert!(!message.contains(KEY), "{message}");
        assert_eq!(api.requests().len(), requests as usize, "{message}");
    }
    assert!(other.requests().is_empty());
}

#[test]
fn a_mistyped_key_is_not_sent() {
    let api = Server::start(vec![reply(500, "")]);
    assert_says(table(&tempdir().unwrap(), &api, "two\nlines"), "control character");
    assert!(api.requests().is_empty());
}

#[test]
fn an_export_that_is_no_zip_is_not_kept() {
    let storage = Server::start(vec![reply(200, "<Error>expired</Error>")]);
    let api =
        Server::start(vec![state("fresh", Some(&format!("{}/a?signature=xyz", storage.url)))]);
    let cache = tempdir().unwrap();
    assert!(!assert_says(table(&cache, &api, KEY), "cannot download").contains("xyz"));
    assert!(names(cache.path()).is_empty());
}
