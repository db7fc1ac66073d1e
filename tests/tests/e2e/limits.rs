//! Input beyond each limit, under a cap of 2 GB of memory and 10 seconds of processor time.

use std::io::Write;
use std::process::Command;

use end_to_end::{CONFIG, Scratch, apoc};
use flate2::Compression;
use flate2::write::GzEncoder;

fn refuses(scratch: &Scratch, args: &str, words: &str) {
    let script = format!("ulimit -v 2000000; ulimit -t 10; set -f; exec \"$0\" {args}");
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-c", &script]).arg(apoc()).current_dir(scratch.path("")).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{words}: {message}");
    assert!(message.contains("limit") && message.contains(words), "{words}: {message}");
}

/// `head`, then `block` many times, as gzip members one after another.
fn packed(head: &str, block: &str, times: usize) -> Vec<u8> {
    let pack = |text: &str| {
        let mut member = GzEncoder::new(Vec::new(), Compression::fast());
        member.write_all(text.as_bytes()).unwrap();
        member.finish().unwrap()
    };
    [pack(head), pack(block).repeat(times)].concat()
}

#[test]
fn a_table_beyond_a_limit_is_refused_by_name() {
    let scratch = Scratch::with_prices();
    let head = "day,slot,price\n";
    let wide = |columns: usize| String::from_iter((0..columns).map(|at| format!("c{at},"))) + head;
    let names =
        String::from_iter((0..1800).map(|at| format!("{},{},1,name-{at}\n", at / 3, at % 3)));
    let cases = [
        (packed(head, &"1,1,1\n".repeat(100_000), 101), "10000000 rows"),
        (packed(&wide(20_000), &("1,".repeat(20_002) + "1\n"), 2), "20000 columns"),
        (packed(&wide(997), &("1,".repeat(999) + "1\n").repeat(1000), 51), "50000000 cells"),
        (packed(head, &format!("1,{},1\n", "x".repeat(200_000)), 2), "bytes in a cell"),
        (packed(head, &format!("1,{},1\n", "x".repeat(100_000)).repeat(10), 1100), "decompressed"),
        (packed(head, "1,1,-1.797e308\n", 1), "line 2"),
    ];
    for (table, words) in cases {
        scratch.write("prices.csv", table);
        refuses(&scratch, "train config.toml", words);
    }
    scratch.write("prices.csv", packed("day,slot,price,kind\n", &names, 1));
    refuses(&scratch, "train config.toml --set data.features=[kind]", "category");
}

#[test]
fn a_network_beyond_a_limit_is_refused_by_name() {
    let scratch = Scratch::with_prices();
    let deep = format!("[{}]", ["2"; 65].join(","));
    for (hidden, words) in
        [("[9000,9000]", "weights"), ("[99999999999]", "units"), (&deep, "layers")]
    {
        refuses(&scratch, &format!("search config.toml --set model.hidden={hidden}"), words);
    }
    let dense = "--set search.space=dense --set search.rounds=9999 --set search.samples=999";
    refuses(&scratch, &format!("search config.toml {dense}"), "entries");
    let long = String::from_iter((0..30_000).map(|at| format!("{},{at},{at},1\n", at % 3)));
    scratch.write("long.csv", format!("day,slot,wind,price\n{long}"));
    refuses(
        &scratch,
        "train config.toml --set data.path=long.csv --set model.hidden=[16000]",
        "10000 items",
    );
    let many = "--set model.hidden=[4000,4000] --set train.models=50";
    refuses(&scratch, &format!("search config.toml {many}"), "train.models");
}

#[test]
fn a_file_beyond_a_limit_is_refused_by_name() {
    let scratch = Scratch::with_prices();
    std::fs::File::create(scratch.path("huge")).unwrap().set_len(3 << 30).unwrap();
    let program =
        CONFIG.replace("\"top-k\"\nk = 2\nsense = \"min\"", "'linear-program'\nfile = 'huge'");
    scratch.write("program.toml", program);
    for (args, words) in [
        ("decide huge prices.csv", "a model file"),
        ("decide /dev/zero prices.csv", "a model file"),
        ("train huge", "a config"),
        ("train config.toml --set data.path=huge", "bytes"),
        ("train config.toml --set loss.from=huge", "a saved loss"),
        ("train program.toml", "LP or MPS file"),
    ] {
        refuses(&scratch, args, words);
    }
}
