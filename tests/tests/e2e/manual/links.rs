//! Every relative link names a file that exists, and a heading that it has.

use std::fs;

use end_to_end::root;

use super::{page, pages, prose};

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_somewhere() {
    let (mut count, mut broken) = (0, Vec::new());
    for name in pages() {
        let (from, text) = (root().join(&name), prose(&page(&name)));
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let to = if file.is_empty() { from.clone() } else { from.parent().unwrap().join(file) };
            let has_heading = |text: String| {
                let is_wanted = |line: &str| anchor(line.trim_start_matches('#')) == wanted;
                prose(&text).lines().filter(|line| line.starts_with('#')).any(is_wanted)
            };
            count += 1;
            if !to.exists() || !(wanted.is_empty() || fs::read_to_string(to).is_ok_and(has_heading))
            {
                broken.push(format!("{name}: {link}"));
            }
        }
    }
    assert!(count > 100 && broken.is_empty(), "of {count} links: {broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = page("README.md");
    for name in pages().iter().filter(|name| *name != "README.md") {
        assert!(readme.contains(&format!("]({name})")), "README.md lacks {name}");
    }
}
