//! The `apoc` command, as a user runs it.

mod auto;
mod awkward;
mod bad_input;
mod cases;
mod compare;
mod evidence;
mod exports;
mod floor;
mod formats;
mod honesty;
mod init;
mod init_shapes;
#[cfg(target_os = "linux")]
mod limits;
mod lists;
mod manual;
mod misleading;
mod missing_rows;
mod orders;
mod own_solver;
mod plans;
mod problems;
mod programs;
mod reading;
mod real_data;
mod report;
#[cfg(unix)]
mod resume;
mod roles;
mod search;
mod selection;
mod shaping;
mod sheet;
mod sites;
mod slots;
mod tables;
mod time;
mod timeline;
