use std::{io::Write, path::Path};

use flate2::{Compression, write::GzEncoder};

use super::*;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn line_ends() {
    for end in ["\r\n", "\r", "\r\r\n"] {
        assert_clean(read(CLEAN.replace('\n', end)));
    }
    assert_clean(read(CLEAN.trim_end()));
}

#[test]
fn encodings() {
    for text in [CLEAN.to_owned(), format!("\u{feff}{CLEAN}")] {
        assert_clean(read(&text));
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_clean(read(text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()));
        }
    }
    let western: Vec<_> = CLEAN.chars().map(|letter| letter as u8).collect();
    assert_clean(read(&western));
    assert_clean(read_with(&western, json!({"encoding": "latin-1"})));
    assert_says(read_with(&western, json!({"encoding": "utf-8"})), &["line 2", "not UTF-8"]);
    assert_says(read_with(CLEAN, json!({"encoding": "runes"})), &["data.format.encoding"]);
    assert_eq!(*read(b"a;b\nx;2,5 \x80\n").unwrap().columns()[1].numbers().unwrap(), [2.5]);
}

#[test]
fn another_script_asks_for_its_encoding() {
    let cyrillic = b"city,n\n\xcc\xee\xf1\xea\xe2\xe0,1\n";
    assert_says(read(cyrillic), &["line 2", "data.format.encoding"]);
    let table = read_with(cyrillic, json!({"encoding": "windows-1251"})).unwrap();
    assert_eq!(table.columns()[0].labels().names(), ["Москва"]);
}

#[test]
fn gzip_whole_in_parts_or_cut_short() {
    let packed = gzip(CLEAN.as_bytes());
    assert_clean(read(&packed));
    let (head, tail) = CLEAN.as_bytes().split_at(30);
    assert_clean(read([gzip(head), gzip(tail)].concat()));
    for length in [5, packed.len() / 2, packed.len() - 1] {
        assert_says(read(&packed[..length]), &["t.csv", "gzip", "cut short"]);
    }
}

#[test]
fn other_formats_are_named() {
    assert_says(read(b"\xd0\xcf\x11\xe0\xa1\xb1"), &[".xls", "CSV"]);
    assert_says(read("<!DOCTYPE html>\n<html>"), &["web page"]);
    assert_says(read("[{\"a\": 1, \"b\": 2}]"), &["JSON"]);
    assert_says(read((0..=255).collect::<Vec<u8>>()), &["binary"]);
}

#[test]
fn paths() {
    let folder = tempfile::tempdir().unwrap();
    let (path, format) = (folder.path().join("my prices.CSV"), Format::default());
    assert_says(Table::read(&path, &format), &["my prices.CSV", "no such file"]);
    std::fs::write(&path, CLEAN).unwrap();
    assert_clean(Table::read(&path, &format));
}

/// Runs itself again as a child, whose standard input it can fill.
#[test]
fn standard_input() {
    use std::process::{Command, Stdio};
    if std::env::var_os("TABLE_IS_PIPED").is_some() {
        let table = Table::read(Path::new("-"), &Format::default());
        assert_eq!(table.as_ref().unwrap().place(0), "standard input, line 2");
        return assert_clean(table);
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "table::files::standard_input"]).env("TABLE_IS_PIPED", "1");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&gzip(CLEAN.as_bytes())).unwrap();
    let report = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(report.contains("1 passed"), "{report}");
}

#[cfg(any(feature = "benchmarks", feature = "xlsx"))]
#[test]
#[ignore = "needs the real data in APOC_MIRROR"]
fn the_electricity_prices_read_directly() {
    let mirror = std::env::var("APOC_MIRROR").unwrap();
    let file = std::fs::File::open(Path::new(&mirror).join("ICON_data.zip")).unwrap();
    let mut archive = zip::ZipArchive::new(file).unwrap();
    let text = std::io::read_to_string(archive.by_name("data/prices2013.dat").unwrap()).unwrap();
    let table = read(&text).unwrap();
    assert_eq!((table.rows(), table.columns().len()), (38_016, 18));
    let times = table.column("DateTime").unwrap().times().unwrap().unwrap();
    assert!(times.iter().zip(0..).all(|(time, slot)| *time == Some(1_320_105_600 + 1800 * slot)));
    let last = |line: &str| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap();
    let prices: Vec<_> = text.lines().skip(1).map(last).collect();
    let read = table.column("SMPEP2").unwrap().numbers().unwrap();
    assert_eq!(format!("{read:?}"), format!("{prices:?}"));
}
