//! Solvers as child processes. The children are scripts for `sh`, which is the program here.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pto_solvers::{CommandProblem, Problem, Sense, SolverCommand, Truth};

/// Takes the items whose value is not negative, which maximises over all subsets.
const TAKE_GAINS: &str = r#"
    values=${line#*\"values\":[}; values=${values%%]*}; list=
    IFS=,; for value in $values; do
        case $value in -*) list=$list,0;; *) list=$list,1;; esac
    done
    echo "{\"id\":$id,\"decision\":[${list#,}]}""#;

/// Runs `body` for each request, which is in `$line`, with its id in `$id`.
fn solver(body: &str) -> SolverCommand {
    let script = format!(
        r#"while read -r line; do id=${{line#*\"id\":}}; id=${{id%%,*}}; {body}
        done"#
    );
    SolverCommand::new(["sh", "-c", &script]).unwrap()
}

fn answering(rest: &str) -> SolverCommand {
    solver(&format!(r#"echo '{{"id":'$id',{rest}}}'"#))
}

fn two_items(command: SolverCommand) -> CommandProblem {
    CommandProblem::new(command, Sense::Max, &["a", "b"])
}

/// The error, without the script that it quotes.
fn failure(command: SolverCommand) -> String {
    let message = two_items(command).solve(&[1.0, 2.0]).unwrap_err().to_string();
    message.rsplit("done` ").next().unwrap().into()
}

#[test]
fn threads_share_a_command_and_get_their_own_answers() {
    let command = Arc::new(solver(TAKE_GAINS));
    std::thread::scope(|scope| {
        for size in 1..=4 {
            let problem =
                CommandProblem::new(command.clone(), Sense::Max, &["a", "b", "c", "d"][..size]);
            scope.spawn(move || {
                for round in 0..40 {
                    let values: Vec<f64> =
                        (0..size).map(|at| ((round + 3 * at) as f64).sin()).collect();
                    let solution = problem.solve(&values).unwrap();
                    assert_eq!(
                        solution.objective,
                        values.iter().map(|value| value.max(0.0)).sum::<f64>()
                    );
                    assert!(solution.proven);
                }
            });
        }
    });
}

#[test]
fn a_request_holds_the_instance_and_a_reported_error_is_passed_on() {
    let command = solver(r#"echo "$line" >&2; echo '{"error":"no licence"}'"#);
    let problem = two_items(command).with_data("weight", vec![3.0, 4.5]);
    let message = problem.solve(&[0.1, -2.0]).unwrap_err().to_string();
    assert!(message.contains("reported an error: no licence"), "{message}");
    let sent = r#"{"id":0,"sense":"max","items":["a","b"],"values":[0.1,-2.0],"data":{"weight":[3.0,4.5]}}"#;
    assert!(message.ends_with(sent), "{message}");
}

#[test]
fn an_answer_may_go_by_name_be_unproven_and_have_a_fixed_part() {
    let command = answering(r#""decision":{"b":2.5},"proven":false,"fixed":-3"#);
    let problem = two_items(command.with_fixed_part(true));
    assert!(!problem.ignores_scale());
    let solution = problem.solve(&[1.0, 2.0]).unwrap();
    assert_eq!((solution.decision.entries(), solution.objective), (&[(1, 2.5)][..], 2.0));
    let halved = Truth::single(&[1.0, 2.0], problem).unwrap().in_units_of(2.0);
    assert_eq!((halved.tasks()[0].cost(), halved.tasks()[0].proven()), (-1.0, false));
}

#[test]
fn bad_answers_say_what_is_wrong() {
    for (command, says) in [
        (answering(r#""decision":[1]"#), "1 amounts for 2 items"),
        (answering(r#""decision":[1,null]"#), "item `b` the amount null"),
        (answering(r#""decision":[1,NaN]"#), "is no answer"),
        (answering(r#""decision":[1,1e999]"#), "is no answer"),
        (answering(r#""decision":{"c":1}"#), "decided on `c`"),
        (answering(r#""decision":[1,0],"prooven":false"#), "unknown field `prooven`"),
        (answering(r#""decision":[1,0],"fixed":2"#), "`fixed_part`"),
        (answering(r#""proven":true"#), "no `decision`"),
        (solver(r#"echo '{"id":7,"decision":[1,0]}'"#), "with `id` 0"),
        (solver("echo Welcome"), "wrote `Welcome`"),
        (solver("head -c 3000000 /dev/zero"), "endless line"),
        (SolverCommand::new(["sh -c true"]).unwrap(), "cannot be started"),
    ] {
        let message = failure(command);
        assert!(message.contains(says), "{message}");
    }
    assert!(SolverCommand::new([""; 0]).is_err());
}

#[test]
fn a_crash_gives_its_status_and_the_end_of_standard_error() {
    let message = failure(solver("head -c 200000 /dev/zero >&2; echo out of memory >&2; exit 3"));
    assert!(message.contains("exit status: 3") && message.ends_with("out of memory"), "{message}");
    assert!(message.len() < 3000);
}

#[test]
fn the_time_limit_holds_even_if_the_request_is_never_read() {
    let command = SolverCommand::new(["sleep", "30"]).unwrap();
    let command = command.with_time_limit(Duration::from_millis(50));
    let (problem, start) =
        (CommandProblem::new(command, Sense::Min, &vec!["a"; 50_000]), Instant::now());
    let message = problem.solve(&vec![0.5; 50_000]).unwrap_err().to_string();
    assert!(message.contains("no answer within 50ms"), "{message}");
    assert!(start.elapsed() < Duration::from_secs(15));
}

#[test]
fn one_child_lives_on_until_it_fails_or_the_command_is_dropped() {
    // It answers with its process id, stumbles over the third request, and never exits by itself.
    let script = r#"while read -r line; do id=${line#*\"id\":}; id=${id%%,*}
        [ $id = 2 ] && echo oops; echo "{\"id\":$id,\"decision\":[$$,0]}"; done; exec sleep 30"#;
    let problem = two_items(SolverCommand::new(["sh", "-c", script]).unwrap());
    let ask = || problem.solve(&[1.0, 0.0]).map(|solution| solution.objective);
    // Signal 0 only asks whether the process exists, which one that is not reaped still does.
    let exists = |id: f64| {
        let probe =
            std::process::Command::new("sh").args(["-c", &format!("kill -0 {id}")]).output();
        probe.unwrap().status.success()
    };
    let first = ask().unwrap();
    assert!(ask() == Ok(first) && exists(first));
    assert!(ask().is_err() && !exists(first));
    let second = ask().unwrap();
    drop(problem);
    assert!(second != first && !exists(second));
}
