//! What a user's solver writes in answer to a request.
#![no_main]

use pto_solvers::{CommandProblem, Problem, Sense, SolverCommand};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = apoc_fuzz::scratch();
    std::fs::write(folder.join("answer"), bytes).unwrap();
    let command = SolverCommand::new(["sh", "-c", "read request; exec cat answer"]).unwrap();
    let command = command.with_directory(folder).with_fixed_part(bytes.len() % 2 == 0);
    let _ = CommandProblem::new(command, Sense::Max, &["a", "b", "c"]).solve(&[1.0, -2.0, 0.5]);
});
