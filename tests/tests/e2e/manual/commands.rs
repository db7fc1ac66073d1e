//! The manual's commands run with the default search, and print what the manual shows.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::sync::LazyLock;

use end_to_end::{Scratch, copy, root};

use super::{blocks, page, pages};

/// What a summary says of the winning model, which may differ from one processor to the next.
/// A shown line that has one of these must be matched only up to and including it.
const OPEN_ENDED: [&str; 3] = ["%  ", "loss:", "by itself;"];

/// `text` with single spaces, and with each number as `#`.
fn shape(text: &str) -> String {
    let mut shape = String::new();
    for word in text.split_whitespace() {
        let mut letters = word.chars().peekable();
        while let Some(letter) = letters.next() {
            let before_digit = letters.peek().is_some_and(char::is_ascii_digit);
            if !(letter.is_ascii_digit() || before_digit && "-.".contains(letter)) {
                shape.push(letter);
            } else if !shape.ends_with('#') {
                shape.push('#');
            }
        }
        shape.push(' ');
    }
    shape
}

/// Whether `printed` is `shown`, but for numbers, spacing, and any text in place of a `…`.
fn has_shape(printed: &str, shown: &str) -> bool {
    let elide = |line: &str| {
        let end = OPEN_ENDED.iter().find_map(|mark| Some(line.find(mark)? + mark.len()));
        end.map_or_else(|| format!("{line}\n"), |end| format!("{}…\n", &line[..end]))
    };
    let (printed, shown) = (shape(printed), shape(&shown.lines().map(elide).collect::<String>()));
    let pieces: Vec<&str> = shown.split('…').map(str::trim).collect();
    let [first, middle @ .., last] = &pieces[..] else { return printed == shown };
    let rest = printed.trim_end().strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let skip_past = |rest, piece: &&str| str::split_once(rest, *piece).map(|(_, after)| after);
    rest.and_then(|rest| middle.iter().try_fold(rest, skip_past)).is_some()
}

#[test]
fn a_shape_allows_other_numbers_and_elisions_only() {
    let printed = "by   gain\nl2   -0.5 to 12\nrule  3.25 to 4\nDone.\n";
    for shown in ["by gain\nl2 1 to 2\nrule 3 to 4\nDone.", "by gain\n…\nDone.", "…\nrule 1 to …"]
    {
        assert!(has_shape(printed, shown), "{shown}");
    }
    for shown in ["by gain\nl2 1 to 2", "by cost\n…", "…\nrule\n…\nl2\n…", "…\nl2 1 2\n…", "l2 …"]
    {
        assert!(!has_shape(printed, shown), "{shown}");
    }
}

fn with_examples() -> Scratch {
    let here = Scratch::default();
    copy(&root().join("examples"), &here.path("examples"));
    here
}

/// Two pages make the same search of the charging example, so it runs once and each gets a copy in
/// `folder`. `--resume` then prints its result, or refuses if the page's data or settings differ.
fn with_charging_run(folder: &str) -> Scratch {
    static FILES: LazyLock<Vec<(OsString, Vec<u8>)>> = LazyLock::new(|| {
        let here = with_examples();
        here.ok("search examples/charging/config.toml --out run");
        let files = fs::read_dir(here.path("run")).unwrap().map(Result::unwrap);
        files.map(|file| (file.file_name(), fs::read(file.path()).unwrap())).collect()
    });
    let here = with_examples();
    fs::create_dir_all(here.path(folder)).unwrap();
    for (name, contents) in &*FILES {
        fs::write(here.path(folder).join(name), contents).unwrap();
    }
    here
}

/// The arguments of each `apoc` line, with the output that the page shows for it. That is the
/// text block after a block of commands, and belongs to the last of them, or a summary to the last but `decide`.
fn steps(text: &str) -> Vec<(&str, Option<&str>)> {
    let (blocks, mut steps) = (blocks(text), Vec::new());
    for (index, (_, script)) in blocks.iter().enumerate().filter(|(_, block)| block.0 == "sh") {
        let commands: Vec<_> =
            script.lines().filter_map(|line| line.strip_prefix("apoc ")).collect();
        let shown = blocks.get(index + 1).filter(|block| block.0 == "text").map(|block| block.1);
        let is_summary = shown.is_some_and(|shown| shown.contains("decided by"));
        let prints = |args: &&str| !(is_summary && args.starts_with("decide"));
        let printer = commands.iter().rposition(prints);
        let with_output = |(at, args)| (args, shown.filter(|_| Some(at) == printer));
        steps.extend(commands.into_iter().enumerate().map(with_output));
    }
    steps
}

/// Runs the `apoc` lines of some pages, and checks the output that they show. A command that was
/// already run is not repeated. Gives the chosen items of each `decide`.
fn follow(here: &Scratch, names: &[&str]) -> Vec<Vec<String>> {
    let mut printed = HashMap::new();
    let mut decisions = Vec::new();
    for name in names {
        for (args, shown) in steps(&page(name)).into_iter().filter(|step| is_runnable(step.0)) {
            let out = printed.entry(args.to_owned()).or_insert_with(|| match shown {
                Some(shown) if shown.starts_with("error:") => {
                    let refusal = here.run(args);
                    assert_eq!(refusal.status.code(), Some(2), "apoc {args}");
                    String::from_utf8(refusal.stderr).unwrap()
                }
                _ if args.starts_with("search") => here.ok(&format!("{args} --resume")),
                _ => here.ok(args),
            });
            if let Some(shown) = shown {
                assert!(
                    has_shape(out, shown),
                    "{name} shows\n{shown}\n`apoc {args}` prints\n{out}"
                );
            }
            if args.starts_with("decide") {
                let chosen = out.lines().filter(|line| line.ends_with(",1"));
                decisions.push(chosen.map(|line| line.split(',').nth(1).unwrap().into()).collect());
            }
        }
    }
    decisions
}

/// `apoc.toml` stands for the reader's own config.
fn is_runnable(args: &str) -> bool {
    !args.contains(" apoc.toml")
}

const TUTORIAL: &str = "docs/guide/tutorial.md";
const TABLES: &str = "docs/reference/tables.md";
const OVERVIEWS: [&str; 2] = ["README.md", "docs/guide/backtest.md"];
const ON_THE_EXAMPLES: [&str; 4] = [
    "examples/README.md",
    "docs/reference/search.md",
    "docs/reference/problems.md",
    "docs/reference/limits.md",
];

#[test]
fn every_page_that_shows_output_is_followed() {
    let followed = [&[TUTORIAL, TABLES][..], &OVERVIEWS, &ON_THE_EXAMPLES].concat();
    for name in pages() {
        let text = page(&name);
        // The commands' page goes on to list the shapes of all JSON results.
        let shown = steps(&text).into_iter().filter(|(args, _)| !args.contains("--json"));
        let shows_output = shown.filter_map(|step| step.1).next().is_some();
        assert_eq!(shows_output, followed.contains(&name.as_str()), "{name}");
    }
}

#[test]
fn the_tutorial_reaches_decisions_in_three_commands() {
    let text = page(TUTORIAL);
    let commands = steps(&text).into_iter().filter_map(|(args, _)| args.split(' ').next());
    assert!(commands.eq(["init", "search", "decide"]));
    assert_eq!(follow(&with_charging_run("runs/history"), &[TUTORIAL])[0].len(), 4);
}

#[test]
fn the_readme_and_the_back_test_page_run() {
    assert_eq!(follow(&with_examples(), &OVERVIEWS).len(), 1);
}

#[test]
fn the_export_is_read_as_shown() {
    let here = Scratch::default();
    here.write("prices.csv", blocks(&page(TABLES))[0].1);
    follow(&here, &[TABLES]);
}

#[cfg(unix)]
#[test]
fn the_daily_job_plans_records_evaluates_and_retrains() {
    let (here, text) = (with_examples(), page("docs/guide/daily.md"));
    let blocks: Vec<&str> =
        blocks(&text).into_iter().filter(|block| block.0 == "sh").map(|block| block.1).collect();
    let [start, plan, again, record, evaluate, retrain] = blocks[..] else { panic!("{blocks:?}") };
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
    let start = start.replace("apoc search", "apoc search --set search.effort=quick");
    let learned = "cp model/model.safetensors before\n";
    run(&[&start, plan, again, record, record, evaluate, "test $status = 0\n", learned, retrain]);
    let rest: serde_json::Value = serde_json::from_slice(&here.read("site/plan.json")).unwrap();
    assert_eq!(rest["rows"][0]["start"], "2025-06-01T14:00:00+02:00");
    let checked = String::from_utf8(here.read("site/check/objectives.csv")).unwrap();
    assert!(checked.lines().skip(1).map(|line| &line[..10]).eq(["2025-06-01"]));
    assert!(here.read("site/model/model.safetensors") != here.read("site/before"));
}

#[test]
fn the_bakery_and_the_solar_home_get_from_a_file_to_a_plan() {
    let here = with_examples();
    follow(&here, &["docs/guide/orders.md", "docs/guide/solar-home.md"]);
    for (run, baseline) in [("bakery", "baked"), ("home", "self-consumption")] {
        let saved: serde_json::Value =
            serde_json::from_slice(&here.read(&format!("runs/{run}/run.json"))).unwrap();
        let mut methods = saved["summary"]["evidence"]["methods"].as_array().unwrap().iter();
        assert!(
            methods.any(|method| method["name"] == baseline
                && end_to_end::number(method, "/saving/mean") > 0.0),
            "{run}"
        );
    }
    assert!(here.path("runs/bake.html").exists() && here.path("runs/plan.json").exists());
}

#[test]
fn the_examples_give_feasible_decisions() {
    let chosen = follow(&with_charging_run("runs/charging"), &ON_THE_EXAMPLES);
    let [hours, campaigns, pairs, _, eleven] = &chosen[..] else { panic!() };
    assert_eq!(eleven.len(), 11);
    assert_eq!(hours.len(), 4);

    let offers = page("examples/selection/next-week.csv");
    let offers = offers.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let booked: Vec<_> =
        offers.filter(|cells| campaigns.iter().any(|name| name == cells[1])).collect();
    let spent: f64 = booked.iter().map(|cells| cells[5].parse::<f64>().unwrap()).sum();
    assert!(spent <= booked[0][6].parse().unwrap() && booked.iter().all(|cells| cells[7] == "yes"));

    let mut names: Vec<&str> = pairs.iter().flat_map(|pair| pair.split('_')).collect();
    names.sort_unstable();
    assert_eq!(names, ["ana", "ben", "cem", "centre", "north", "south"]);
}
