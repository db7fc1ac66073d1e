//! End-to-end tests of the apoc command.
