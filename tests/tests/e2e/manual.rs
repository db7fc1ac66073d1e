//! The manual's commands run as shown, its reference lists everything once, and its links lead somewhere.

mod commands;
mod links;
mod reference;

use std::fs;

use end_to_end::root;

/// The text of the file at `name`, from the top of the repository.
fn page(name: &str) -> String {
    fs::read_to_string(root().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// The name of every page that a user reads.
fn pages() -> Vec<String> {
    let mut names = ["README.md", "CHANGELOG.md", "examples/README.md"].map(String::from).to_vec();
    let mut folders = vec!["docs".to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root().join(&folder)).unwrap().map(Result::unwrap) {
            let name = format!("{folder}/{}", entry.file_name().to_string_lossy());
            if entry.path().is_dir() {
                folders.push(name);
            } else if name.ends_with(".md") {
                names.push(name);
            }
        }
    }
    names
}

/// The language and the contents of each fenced block.
fn blocks(text: &str) -> Vec<(&str, &str)> {
    text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect()
}

/// The text outside the fenced blocks.
fn prose(text: &str) -> String {
    text.split("```").step_by(2).collect()
}
