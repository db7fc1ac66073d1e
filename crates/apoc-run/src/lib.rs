//! Turns an apoc config into a job and a run folder.
