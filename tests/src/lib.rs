//! What the end-to-end tests share: the `apoc` binary, and a scratch folder to run it in.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

use serde_json::Value;

/// The workspace's top folder.
pub fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// The `apoc` binary, brought up to date once per test run.
pub fn apoc() -> &'static Path {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    PATH.get_or_init(|| binary("apoc"))
}

/// Builds one of the workspace's binaries.
pub fn binary(name: &str) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    // Naming a test too gives the features of `cargo test --workspace`, so nothing is built twice.
    cargo.args(["build", "--message-format=json", "--workspace", "--test", "e2e", "--bin", name]);
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    if cfg!(feature = "highs") {
        cargo.args(["--features", "highs"]);
    }
    // Some build scripts watch these, and would run again on seeing this package's.
    for (key, _) in std::env::vars_os() {
        let name = key.to_string_lossy();
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(key);
        }
    }
    let built = cargo.current_dir(root()).output().expect("cargo runs");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
    let mut own = messages.flatten().filter(|message| message["target"]["name"] == name);
    own.find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .expect("the binary was built")
}

/// Copies a file, or a folder with all that it holds.
pub fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        std::fs::copy(from, to).expect("the file can be copied");
        return;
    }
    std::fs::create_dir_all(to).expect("the folder can be made");
    for entry in std::fs::read_dir(from).expect("the folder can be listed").flatten() {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

/// A temporary folder in which `apoc` runs.
pub struct Scratch(tempfile::TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }
}

impl Scratch {
    /// A folder with [`prices`] as `prices.csv` and [`CONFIG`] as `config.toml`.
    pub fn with_prices() -> Self {
        let scratch = Self::default();
        scratch.write("prices.csv", prices(0..60));
        scratch.write("config.toml", CONFIG);
        scratch
    }

    /// The path of `name` in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).expect("the folder is writable");
    }

    /// Reads a file.
    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `apoc` with the space-separated `args`, ready to run here.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(apoc());
        command.current_dir(self.0.path()).args(args.split_whitespace());
        command
    }

    /// Runs `apoc`, whatever its status.
    pub fn run(&self, args: &str) -> Output {
        self.command(args).output().expect("apoc starts")
    }

    /// Runs `apoc`, which must succeed, and returns its standard output.
    pub fn ok(&self, args: &str) -> String {
        self.told(args).0
    }

    /// The same, with its standard error too.
    pub fn told(&self, args: &str) -> (String, String) {
        let output = self.run(args);
        assert!(
            output.status.success(),
            "apoc {args}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        [output.stdout, output.stderr].map(|own| String::from_utf8(own).expect("UTF-8")).into()
    }

    /// [`Self::ok`] with `--json`, parsed.
    pub fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{args} --json"))).expect("JSON")
    }

    /// Runs `apoc`, which must exit with 2, print no result, and mention each of `words`.
    pub fn refuses(&self, args: &str, words: &[&str]) {
        let output = self.run(args);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "apoc {args}: {message}");
        assert!(output.stdout.is_empty(), "apoc {args} printed a result");
        for word in words {
            assert!(message.contains(word), "apoc {args}: no `{word}` in: {message}");
        }
    }
}

/// The two cheapest of [`prices`]' slots, with a small network and a short search.
pub const CONFIG: &str = r#"
[data]
path = "prices.csv"
instance = "day"
item = "slot"
target = "price"
ordered = true

[problem]
kind = "top-k"
k = 2
sense = "min"

[model]
hidden = [8]

[train]
epochs = 30
learning_rate = 0.02

[search]
rounds = 2
samples = 4
"#;

/// `day,slot,wind,load,price` for six slots of each of `days`. The price follows from the features,
/// with some noise.
pub fn prices(days: std::ops::Range<usize>) -> String {
    let mut text = String::from("day,slot,wind,load,price\n");
    for (day, slot) in days.flat_map(|day| (0..6).map(move |slot| (day, slot))) {
        let [wind, load, noise] = [1, 2, 3].map(|stream| uniform(day * 18 + slot * 3 + stream));
        let price = 50.0 + 30.0 * load - 20.0 * wind + 8.0 * noise;
        writeln!(text, "{day},{slot},{wind:.4},{load:.4},{price:.2}")
            .expect("a string takes any text");
    }
    text
}

/// A fixed number from 0 to 1 for each `index`, with no pattern between them.
pub fn uniform(index: usize) -> f64 {
    ((index as f64 * 12.9898).sin() * 43_758.545_3).rem_euclid(1.0)
}

/// The number at a JSON `pointer`, such as `/test/mean`.
pub fn number(value: &Value, pointer: &str) -> f64 {
    value
        .pointer(pointer)
        .and_then(Value::as_f64)
        .unwrap_or_else(|| panic!("no {pointer} in {value}"))
}
