//! Each key, flag, warning code and exit status stands in exactly one row of the manual's tables.

use std::collections::BTreeSet;

use end_to_end::Scratch;

use super::{page, pages, prose};

/// A row of a table in the manual.
#[derive(Debug)]
struct Row {
    page: String,
    /// The last heading of the second level above the table.
    section: String,
    /// The title of the table's first column.
    title: String,
    /// What the first cell has in backticks, up to any space, or else the whole cell.
    names: Vec<String>,
    line: String,
}

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for name in pages() {
        let text = prose(&page(&name));
        let (mut section, mut title) = ("", None);
        for line in text.lines().filter(|line| !line.starts_with("|-")) {
            section = line.strip_prefix("## ").unwrap_or(section);
            let cell =
                line.strip_prefix('|').and_then(|rest| rest.split('|').next()).map(str::trim);
            let (Some(cell), Some(title)) = (cell, title) else {
                title = cell;
                continue;
            };
            let words = quoted(cell).filter_map(|name| name.split(' ').next());
            let names = words.chain((!cell.contains('`')).then_some(cell)).map(String::from);
            rows.push(Row {
                page: name.clone(),
                section: section.into(),
                title: title.into(),
                names: names.collect(),
                line: line.into(),
            });
        }
    }
    rows
}

/// The one row that begins with `name`.
fn only<'a>(rows: impl IntoIterator<Item = &'a Row>, name: &str) -> &'a Row {
    let found: Vec<_> =
        rows.into_iter().filter(|row| row.names.iter().any(|listed| listed == name)).collect();
    assert!(found.len() == 1, "`{name}` must stand in one row, but stands in {found:#?}");
    found[0]
}

/// The names in the tables whose first column has this `title`.
fn listed<'a>(rows: &'a [Row], title: &'a str) -> impl Iterator<Item = (&'a Row, &'a String)> {
    let titled = rows.iter().filter(move |row| row.title == title);
    titled.flat_map(|row| row.names.iter().map(move |name| (row, name)))
}

/// The names in backticks that apoc offers in place of the unknown `zzz` in `settings`.
/// They come from the config's types, by way of serde's messages.
fn offered(here: &Scratch, settings: &str) -> Vec<String> {
    let message =
        String::from_utf8(here.run(&format!("solve bare.toml {settings}")).stderr).unwrap();
    let rest = message.split_once(" `zzz`").filter(|(start, _)| start.contains("unknown"));
    quoted(rest.map_or("", |rest| rest.1)).map(String::from).collect()
}

#[test]
fn every_key_stands_in_one_table() {
    let (here, rows) = (Scratch::default(), rows());
    here.write("bare.toml", "[data]\npath = 'a'\ninstance = 'a'\ntarget = 'a'\n[problem]\nkind = 'top-k'\nk = 1\nsense = 'min'");
    let mut keys = vec!["loss.from".to_owned()];
    let mut open = offered(&here, "--set zzz.a=1");
    assert!(open.len() >= 7, "{open:?}");
    open.retain(|section| section != "problem" && section != "loss");
    while let Some(key) = open.pop() {
        // A table offers its keys, a choice its values, and anything else nothing.
        let values = offered(&here, &format!("--set {key}=zzz"));
        for value in &values {
            assert!(only(&rows, &key).line.contains(&format!("\"{value}\"")), "{key} = {value}");
        }
        let inner =
            if values.is_empty() { offered(&here, &format!("--set {key}.zzz=1")) } else { vec![] };
        open.extend(inner.iter().map(|inner| format!("{key}.{inner}")));
        keys.extend(inner.is_empty().then_some(key));
    }
    let text = page("docs/reference/config.md");
    let losses = String::from_utf8(here.run("solve bare.toml --set loss.kind=zzz").stderr).unwrap();
    for kind in losses.split_once("one of ").unwrap().1.trim().split(", ") {
        assert!(text.contains(&format!("`{kind}`")), "{kind}");
        let parameters = offered(&here, &format!("--set loss.kind={kind} --set loss.zzz=1"));
        keys.extend(parameters.iter().map(|key| format!("loss.{key}")));
    }
    let mut used: BTreeSet<_> =
        keys.iter().map(|key| (&only(&rows, key).line, key.clone())).collect();

    // Two kinds may give one name different meanings, as with `capacity`. Each has its own section.
    let kinds = offered(&here, "--set problem.kind=zzz");
    for kind in &kinds {
        assert!(only(&rows, "problem.kind").line.contains(&format!("\"{kind}\"")), "{kind}");
        let bare = format!("--set problem.k= --set problem.sense= --set problem.kind={kind}");
        let names = offered(&here, &format!("{bare} --set problem.zzz=1"));
        assert!(!names.is_empty(), "{kind}");
        for name in names.iter().map(String::as_str).chain(["kind"]) {
            let key = format!("problem.{name}");
            let applying =
                rows.iter().filter(|row| row.section == *kind || !kinds.contains(&row.section));
            used.insert((&only(applying, &key).line, key));
        }
    }

    // This also refuses a second table that names keys without their section.
    for (row, name) in listed(&rows, "Key") {
        assert!(used.contains(&(&row.line, name.clone())), "{}: `{name}` is no key", row.page);
    }
}

#[test]
fn every_command_and_flag_stands_in_one_table() {
    let (here, rows) = (Scratch::default(), rows());
    let mut help = here.ok("--help");
    let lines = help.split_once("Commands:\n").unwrap().1.lines();
    let commands: Vec<String> =
        lines.map_while(|line| line.split_whitespace().next()).map(String::from).collect();
    for command in commands.iter().filter(|&command| command != "help") {
        let start = format!("| `apoc {command}");
        let described = listed(&rows, "Command").filter(|(row, _)| row.line.starts_with(&start));
        assert_eq!(described.count(), 1, "apoc {command}");
        help += &here.ok(&format!("{command} --help"));
    }
    let flags: BTreeSet<&str> = help
        .split_whitespace()
        .filter(|word| word.starts_with("--"))
        .map(|flag| flag.trim_end_matches(|letter: char| !letter.is_alphabetic()))
        .collect();
    for flag in &flags {
        assert_eq!(only(&rows, flag).page, "docs/reference/cli.md");
    }
    for (_, name) in listed(&rows, "Flag").filter(|(_, name)| name.starts_with("--")) {
        assert!(flags.contains(name.as_str()), "`{name}` is no flag");
    }
}

#[test]
fn every_exit_status_and_warning_code_stands_in_one_table() {
    let rows = rows();
    let statuses = listed(&rows, "Status").map(|(_, status)| status);
    assert_eq!(statuses.collect::<Vec<_>>(), ["0", "1", "2", "3", "130"]);
    assert!(listed(&rows, "Code").count() > 10);
    for (_, code) in listed(&rows, "Code") {
        only(rows.iter().filter(|row| row.title == "Code"), code);
    }
    assert!(listed(&rows, "Code").all(|(row, _)| row.page == "docs/reference/status.md"));
}
