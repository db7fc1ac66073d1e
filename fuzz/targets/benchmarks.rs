//! The benchmarks' published files, each as a member of a sound archive.
#![no_main]

use std::fs::File;
use std::io::{Write, sink};

use datasets::benchmarks::{Scheduling, SemO, Twitter, Wiki};
use zip::write::SimpleFileOptions;

/// What follows this in an input is the pickle of Twitter's trips.
const DIVIDER: &[u8] = b"PICKLE";

libfuzzer_sys::fuzz_target!(init: apoc_fuzz::allow_caught_panics(), |bytes: &[u8]| {
    let divider = bytes.windows(DIVIDER.len()).position(|window| window == DIVIDER);
    let pickle = divider.map_or(bytes, |at| &bytes[at + DIVIDER.len()..]);
    let folder = apoc_fuzz::scratch();
    let path = folder.join("archive.zip");
    let mut archive = zip::ZipWriter::new(File::create(&path).unwrap());
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let members = ["prices2013.dat", "load1/day01.txt", "Graph_exp.npy", "export.csv"];
    for (name, bytes) in members.map(|name| (name, bytes)).into_iter().chain([("instances.pickle", pickle)]) {
        archive.start_file(name, stored).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap();
    std::fs::write(folder.join("A.csv"), bytes).unwrap();

    let _ = SemO::read(&path).map(|prices| prices.write_knapsack(sink()));
    let _ = Scheduling::read(&path, 1).map(|load| load.write_lp(sink()));
    let _ = Twitter::read(&path).map(|ego| (ego.write_arcs(sink()), ego.write_trips(sink())));
    for stocks in [Wiki::read_export(&path, &["A", "B"]), Wiki::read_folder(folder, &["A"])] {
        let _ = stocks.map(|stocks| (stocks.write_monthly(sink()), stocks.write_daily(sink())));
    }
});
