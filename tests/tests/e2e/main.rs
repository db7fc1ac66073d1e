//! The `apoc` command, as a user runs it.

mod bad_input;
mod compare;
mod init;
mod manual;
mod own_solver;
mod problems;
mod real_data;
mod report;
mod search;
mod tables;
