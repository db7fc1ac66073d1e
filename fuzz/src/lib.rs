//! What the fuzz targets share.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// libFuzzer aborts on any panic, even one of a library that the product catches and reports.
/// With the ordinary hook, only a panic that escapes is a finding.
pub fn allow_caught_panics() {
    drop(std::panic::take_hook());
}

/// The saved files that the corpora start from.
pub fn fixtures() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/v1"))
}

/// An empty folder, the same one each time.
pub fn scratch() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| tempfile::tempdir().unwrap().keep());
    std::fs::remove_dir_all(folder).and_then(|()| std::fs::create_dir(folder)).unwrap();
    folder
}
