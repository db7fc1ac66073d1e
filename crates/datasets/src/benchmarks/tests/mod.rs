//! Tests on made-up files in the published layouts.

mod scheduling;
mod sem_o;
mod twitter;
mod wiki;

use std::io::{self, Write};

use tempfile::NamedTempFile;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Error, SemO};

fn archive(members: &[(&str, &[u8])]) -> NamedTempFile {
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut zip = ZipWriter::new(NamedTempFile::new().unwrap());
    for (name, bytes) in members {
        zip.start_file(*name, stored).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap()
}

fn lines(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Vec<String> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap().lines().map(str::to_owned).collect()
}

#[track_caller]
fn assert_says<T>(outcome: Result<T, Error>, words: &str) {
    let message = outcome.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn an_unusable_archive_is_named() {
    assert_says(SemO::read("absent.zip".as_ref()), "cannot open absent.zip");
    let empty = NamedTempFile::new().unwrap();
    assert_says(SemO::read(empty.path()), &empty.path().display().to_string());
    assert_says(SemO::read(archive(&[("other", b"")]).path()), "holds no *prices2013.dat");
}
