//! Killing, interrupting and resuming a run, and guarding its folder.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;

use end_to_end::{Scratch, apoc, number, prices, uniform};

/// Enough work for a signal to arrive before the end, however busy the machine.
const ENDLESS: &str = "search config.toml --out run --set search.rounds=100000";

/// Starts `apoc`, and returns once it has logged this many finished trials.
fn start(scratch: &Scratch, args: &str, trials: usize) -> (Child, Lines<BufReader<ChildStderr>>) {
    let mut command = scratch.command(&format!("{args} -vv"));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    log.by_ref().flatten().filter(|line| line.contains("trial stage")).take(trials).count();
    (child, log)
}

pub fn kill_after(scratch: &Scratch, args: &str, trials: usize, pause: f64) {
    let (mut child, _log) = start(scratch, args, trials);
    std::thread::sleep(Duration::from_secs_f64(pause));
    child.kill().unwrap();
    child.wait().unwrap();
}

/// Sends `signal` after 30 trials. Gives the last line of the log.
fn interrupt(scratch: &Scratch, args: &str, signal: &str) -> String {
    let (mut child, log) = start(scratch, args, 30);
    let send = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &send]).status().unwrap().success());
    let last = log.map_while(Result::ok).last().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130), "{last}");
    last
}

#[test]
fn a_search_killed_at_twenty_seeded_points_resumes_to_the_same_model() {
    let scratch = Scratch::with_prices();
    let whole = scratch.json("search config.toml --out whole");
    let trials = number(&whole, "/trials");
    let mut caught_midway = 0;
    for point in 0..20 {
        let args = format!("search config.toml --out run-{point}");
        // From before the first trial, through the baseline's, to while the files are written.
        let after = (point as f64 / 19.0 * (trials + 17.0)) as usize;
        kill_after(&scratch, &args, after, 0.002 * uniform(point));
        if point % 4 == 1 {
            kill_after(&scratch, &format!("{args} --resume"), after + 3, 0.0);
        }
        caught_midway += usize::from(scratch.path(&format!("run-{point}/journal.jsonl")).exists());
        let resumed = scratch.json(&format!("{args} --resume"));
        for key in ["test", "validation", "baseline", "trials"] {
            assert_eq!(resumed[key], whole[key], "point {point}");
        }
        let model = scratch.read(&format!("run-{point}/model.safetensors"));
        assert!(model == scratch.read("whole/model.safetensors"), "point {point}");
    }
    assert!(caught_midway >= 5, "{caught_midway}");
}

#[test]
fn a_killed_comparison_resumes_to_the_same_regrets() {
    let scratch = Scratch::with_prices();
    let args = "compare config.toml --set compare.seeds=2";
    scratch.ok(&format!("{args} --out whole"));
    kill_after(&scratch, args, 60, 0.0);
    // Without --out, the run under runs/ is found, whichever earlier ones were deleted.
    fs::rename(scratch.path("runs/config"), scratch.path("runs/config-3")).unwrap();
    assert_eq!(scratch.json(&format!("{args} --resume"))["folder"], "runs/config-3");
    assert!(scratch.read("runs/config-3/regret.csv") == scratch.read("whole/regret.csv"));
}

#[test]
fn ctrl_c_and_sigterm_save_the_best_model_so_far() {
    for signal in ["INT", "TERM"] {
        let scratch = Scratch::with_prices();
        let message = interrupt(&scratch, ENDLESS, signal);
        assert!(message.contains("model.safetensors") && message.contains("--resume"), "{message}");
        assert!(number(&scratch.json("evaluate run prices.csv"), "/test/normalized") < 0.02);
        scratch.refuses(ENDLESS, &["unfinished", "--resume", "--force"]);
    }
}

#[test]
fn resuming_with_other_data_or_settings_is_refused_by_name() {
    let scratch = Scratch::with_prices();
    kill_after(&scratch, ENDLESS, 5, 0.0);
    let finished = "search config.toml --out done";
    scratch.ok(finished);
    for args in [ENDLESS, finished] {
        let again = |more: &str, words| scratch.refuses(&format!("{args} --resume {more}"), words);
        scratch.write("prices.csv", prices(0..60));
        again("--seed 4", &["--seed was 0 and is now 4"]);
        again(
            "--set problem.k=3 --set train.patience=2",
            &["problem.k was 2", "train.patience was unset"],
        );
        let other = args.replacen("search", "compare", 1);
        scratch.refuses(&format!("{other} --resume"), &["from `apoc search`"]);
        scratch.write("prices.csv", prices(1..61));
        again("", &["data.path has changed"]);
    }
}

#[test]
fn two_jobs_cannot_share_a_folder() {
    let scratch = Scratch::with_prices();
    let (mut first, _log) = start(&scratch, ENDLESS, 1);
    let outputs = ["", "--force", "--resume"]
        .map(|flag| scratch.run(&format!("train config.toml --out run {flag}")));
    first.kill().unwrap();
    first.wait().unwrap();
    for output in outputs {
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("in use by another apoc"));
    }
    scratch.ok("train config.toml --out run --force");
}

#[test]
fn a_full_disk_leaves_the_earlier_run_whole_and_the_new_one_resumable() {
    let scratch = Scratch::with_prices();
    scratch.ok("train config.toml --out run");
    let results = || {
        ["model.safetensors", "run.json", "report.html"]
            .map(|name| scratch.read(&format!("run/{name}")))
    };
    let before = results();
    // No file may pass 8 KB, which the model does not and run.json does.
    let script = "trap '' XFSZ; ulimit -f 16; exec \"$0\" search config.toml --out run --force";
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-c", script]).arg(apoc()).current_dir(scratch.path("")).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("--resume"), "{message}");
    assert!(results() == before);
    let names = fs::read_dir(scratch.path("run")).unwrap().flatten().map(|entry| entry.file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().ends_with(".part")).count(), 0);

    scratch.ok("search config.toml --out run --resume");
    scratch.ok("search config.toml --out whole");
    assert!(results()[0] == scratch.read("whole/model.safetensors"));
}

#[test]
fn a_closed_pipe_costs_no_result() {
    let scratch = Scratch::with_prices();
    let mut command = scratch.command("search config.toml --out run -vv");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop((child.stdout.take(), child.stderr.take()));
    assert!(child.wait().unwrap().success());
    assert_eq!(scratch.ok("decide run prices.csv").lines().count(), 361);
}

#[test]
fn a_runs_own_files_repeat_it_from_anywhere() {
    let scratch = Scratch::with_prices();
    scratch.ok("search config.toml --out run --seed 3 --set problem.k=3");
    let resolved = String::from_utf8(scratch.read("run/resolved.toml")).unwrap();
    let command = resolved.lines().find_map(|line| line.strip_prefix("#   apoc ")).unwrap();
    let mut again = scratch.command(&format!("{command} --out ../again"));
    assert!(again.current_dir(scratch.path("run")).output().unwrap().status.success());
    assert!(scratch.read("run/model.safetensors") == scratch.read("again/model.safetensors"));
}

#[test]
fn an_interrupted_search_gives_neither_decisions_nor_a_recipe() {
    let scratch = Scratch::with_prices();
    interrupt(&scratch, ENDLESS, "TERM");
    scratch.refuses("decide run prices.csv", &["--allow interrupted-model", "--resume"]);
    for from in ["run", "run/loss.json"] {
        scratch.refuses(
            &format!("train config.toml --all --set loss.from={from}"),
            &["did not finish"],
        );
    }
}

#[test]
fn an_interrupted_replacement_leaves_the_earlier_run_whole() {
    let scratch = Scratch::with_prices();
    scratch.ok("train config.toml --out run");
    let before = scratch.read("run/model.safetensors");
    let message = interrupt(&scratch, &format!("{ENDLESS} --force"), "INT");
    assert!(message.contains("interrupted.safetensors"), "{message}");
    scratch.ok("decide run/interrupted.safetensors prices.csv --allow interrupted-model");
    assert!(
        scratch.read("run/model.safetensors") == before && scratch.path("run/run.json").exists()
    );
    // The message says to repeat the command with --resume.
    interrupt(&scratch, &format!("{ENDLESS} --force --resume"), "INT");
}
