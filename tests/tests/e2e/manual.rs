//! The manual's commands run, and its references are complete.

use std::fs;

use end_to_end::{Scratch, copy, root};

const SMALL: &str = "--set model.hidden=[4] --set train.epochs=1 --set train.models=1 --set search.rounds=1 --set search.samples=2";

fn page(name: &str) -> String {
    fs::read_to_string(root().join(name)).unwrap()
}

fn shell_blocks(text: &str) -> impl Iterator<Item = &str> {
    text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next())
}

/// The arguments of each `apoc` line.
fn commands(text: &str) -> impl Iterator<Item = &str> {
    shell_blocks(text).flat_map(str::lines).filter_map(|line| line.strip_prefix("apoc "))
}

/// Runs the `apoc` lines of `text` on small budgets. Gives the chosen items of each `decide`.
fn follow(text: &str) -> Vec<Vec<String>> {
    let here = Scratch::default();
    copy(&root().join("examples"), &here.path("examples"));
    let mut decisions = Vec::new();
    for args in commands(text) {
        let trains = ["search", "train", "backtest"].iter().any(|own| args.starts_with(own));
        let out = here.ok(&format!("{args} {}", if trains { SMALL } else { "" }));
        if args.starts_with("decide") {
            let chosen = out.lines().filter(|line| line.ends_with(",1"));
            decisions.push(chosen.map(|line| line.split(',').nth(1).unwrap().into()).collect());
        }
    }
    decisions
}

#[test]
fn the_tutorial_reaches_decisions_in_three_commands() {
    let text = page("docs/guide/tutorial.md");
    let commands = commands(&text).filter_map(|args| args.split(' ').next());
    assert!(commands.take(3).eq(["init", "search", "decide"]));
    assert_eq!(follow(&text)[0].len(), 4);
}

#[test]
fn the_readme_and_the_back_test_page_run() {
    assert_eq!(follow(&page("README.md")).len(), 1);
    assert!(follow(&page("docs/guide/backtest.md")).is_empty());
}

#[cfg(unix)]
#[test]
fn the_daily_job_decides_appends_evaluates_and_retrains() {
    let here = Scratch::default();
    copy(&root().join("examples"), &here.path("examples"));
    let config = page("examples/charging/config.toml") + "[search]\neffort = 'quick'\n";
    here.write("examples/charging/config.toml", config);
    let text = page("docs/guide/daily.md");
    let blocks: Vec<&str> = shell_blocks(&text).collect();
    let [start, decide, append, evaluate, retrain] = blocks[..] else { panic!("{blocks:?}") };
    let run = |script: &[&str]| {
        let script = format!("apoc() {{ \"$0\" \"$@\"; }}\n{}", script.concat());
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-ec", &script])
            .arg(end_to_end::apoc())
            .current_dir(here.path(""))
            .output();
        let output = output.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    run(&[start, decide, append, evaluate, "test $status = 0"]);
    let decided = String::from_utf8(here.read("site/decisions.csv")).unwrap();
    assert_eq!(decided.lines().filter(|line| line.split(',').nth(3) == Some("1")).count(), 4);
    let checked = String::from_utf8(here.read("site/check/objectives.csv")).unwrap();
    assert!(checked.lines().skip(1).map(|line| &line[..10]).eq(["2025-05-01"]));

    // Then come six days on which the usual hours are the dearest.
    let settled = page("examples/charging/settled.csv");
    let dear = |line: &str| {
        let (rest, price) = line.rsplit_once(',').unwrap();
        format!("{rest},{}\n", 500.0 - 4.0 * price.parse::<f64>().unwrap())
    };
    let day: String = settled.lines().skip(1).map(dear).collect();
    let days: String = (2..8).map(|own| day.replace("05-01", &format!("05-0{own}"))).collect();
    here.write("site/settled.csv", format!("header\n{days}"));
    let before = here.read("site/model/model.safetensors");
    run(&["cd site\n", append, evaluate, "test $status = 3\n", retrain]);
    assert!(here.read("site/model/model.safetensors") != before);
}

#[test]
fn the_examples_give_feasible_decisions() {
    let chosen = follow(&page("examples/README.md"));
    let [hours, campaigns, pairs, _, eleven] = &chosen[..] else { panic!() };
    assert_eq!(eleven.len(), 11);
    assert_eq!(hours.len(), 4);

    let offers = page("examples/selection/next-week.csv");
    let offers = offers.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let booked: Vec<_> =
        offers.filter(|cells| campaigns.iter().any(|own| own == cells[1])).collect();
    let spent: f64 = booked.iter().map(|cells| cells[5].parse::<f64>().unwrap()).sum();
    assert!(spent <= booked[0][6].parse().unwrap() && booked.iter().all(|cells| cells[7] == "yes"));

    let mut names: Vec<&str> = pairs.iter().flat_map(|pair| pair.split('_')).collect();
    names.sort_unstable();
    assert_eq!(names, ["ana", "ben", "cem", "centre", "north", "south"]);
}

/// The names in backticks that apoc offers in place of the unknown `zzz` in `settings`.
/// They come from the config's types, by way of serde's messages.
fn offered(here: &Scratch, settings: &str) -> Vec<String> {
    let message =
        String::from_utf8(here.run(&format!("solve bare.toml {settings}")).stderr).unwrap();
    let rest = message.split_once(" `zzz`").filter(|(start, _)| start.contains("unknown"));
    rest.map_or("", |rest| rest.1).split('`').skip(1).step_by(2).map(String::from).collect()
}

#[test]
fn the_config_reference_has_every_key_and_no_other() {
    let (here, text) = (Scratch::default(), page("docs/reference/config.md"));
    here.write("bare.toml", "[data]\npath = 'a'\ninstance = 'a'\ntarget = 'a'\n[problem]\nkind = 'top-k'\nk = 1\nsense = 'min'");
    let mut keys = Vec::new();
    let mut open = offered(&here, "--set zzz.a=1");
    assert!(open.len() >= 7, "{open:?}");
    open.retain(|section| section != "problem" && section != "loss");
    while let Some(key) = open.pop() {
        // A table offers its keys, a choice its values, and anything else nothing.
        let values = offered(&here, &format!("--set {key}=zzz"));
        for value in &values {
            let line = text.lines().find(|line| line.starts_with(&format!("| `{key}`")));
            assert!(
                line.is_some_and(|line| line.contains(&format!("\"{value}\""))),
                "{key} = {value}"
            );
        }
        let inner =
            if values.is_empty() { offered(&here, &format!("--set {key}.zzz=1")) } else { vec![] };
        open.extend(inner.iter().map(|inner| format!("{key}.{inner}")));
        keys.extend(inner.is_empty().then_some(key));
    }
    for kind in offered(&here, "--set problem.kind=zzz") {
        assert!(text.contains(&format!("`kind = \"{kind}\"`")), "{kind}");
        let bare = format!("--set problem.k= --set problem.sense= --set problem.kind={kind}");
        let own = offered(&here, &format!("{bare} --set problem.zzz=1"));
        keys.extend(own.iter().map(|key| format!("problem.{key}")));
    }
    let losses = String::from_utf8(here.run("solve bare.toml --set loss.kind=zzz").stderr).unwrap();
    for kind in losses.split_once("one of ").unwrap().1.trim().split(", ") {
        assert!(text.contains(&format!("`{kind}`")), "{kind}");
        let own = offered(&here, &format!("--set loss.kind={kind} --set loss.zzz=1"));
        keys.extend(own.iter().map(|key| format!("loss.{key}")));
    }
    keys.extend(["problem.kind", "loss.from"].map(String::from));

    let rows = text.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let listed: Vec<&str> = rows.filter(|name| name.contains('.')).collect();
    let missing: Vec<_> = keys.iter().filter(|key| !listed.contains(&key.as_str())).collect();
    let stale: Vec<_> = listed.iter().filter(|name| !keys.iter().any(|key| key == *name)).collect();
    assert!(
        missing.is_empty() && stale.is_empty(),
        "docs/reference/config.md lacks {missing:?}, and has {stale:?}"
    );
}

#[test]
fn the_command_reference_has_every_command_and_flag() {
    let (here, text) = (Scratch::default(), page("docs/reference/cli.md"));
    let help = here.ok("--help");
    let listed = help
        .split_once("Commands:\n")
        .unwrap()
        .1
        .lines()
        .map_while(|line| line.split_whitespace().next());
    for command in listed.filter(|&command| command != "help") {
        assert!(
            text.contains(&format!("`apoc {command}")),
            "docs/reference/cli.md lacks {command}"
        );
        let help = here.ok(&format!("{command} --help"));
        for flag in help.split_whitespace().filter(|word| word.starts_with("--")) {
            let flag = flag.trim_end_matches(|letter: char| !letter.is_alphabetic());
            let is_listed = [' ', '`'].iter().any(|end| text.contains(&format!("`{flag}{end}")));
            assert!(is_listed, "docs/reference/cli.md lacks {command} {flag}");
        }
    }
}
