//! The `apoc` command.

fn main() -> std::process::ExitCode {
    apoc_cli::run(std::env::args_os()).into()
}
