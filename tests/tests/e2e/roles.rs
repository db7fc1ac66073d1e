//! A selection's roles, and a schedule's longest run and pause.

use end_to_end::{Scratch, number};

use crate::cases::{case, solved, warns};
use crate::sheet;

/// Replaces the limits of the case's config.
fn restate(here: &Scratch, keys: &str) {
    let config = sheet::text(here, "config.toml");
    here.write(
        "config.toml",
        format!(
            "{}role_column = 'Roster Position'\n{keys}",
            config.split_once("limits").unwrap().0
        ),
    );
}

#[test]
fn a_player_of_two_positions_fills_either() {
    let here = case("two-positions");
    warns(&here, "solve config.toml", &["misses \"", "problem.roles"]);
    let singles =
        ["C", "1B", "2B", "3B", "SS"].map(|name| format!("{{ name = '{name}' }}")).join(", ");
    restate(
        &here,
        &format!(
            "limits = [{{ sum = 'Salary', max = 50000 }}]\nroles = [{{ name = 'P', count = 2 }}, {singles}, {{ name = 'OF', count = 3 }}]"
        ),
    );
    let rows = sheet::parse(&here.ok("solve config.toml"));
    let roles: Vec<_> = rows.iter().map(|row| (&row.text("item")[7..], row.text("role"))).collect();
    assert!(
        roles
            .iter()
            .map(|pair| pair.0)
            .eq(["02", "03", "06", "11", "14", "15", "17", "20", "21", "22"])
    );
    assert_eq!(roles[7..], [("20", "OF"), ("21", "1B"), ("22", "2B")]);
    assert!((rows[0].number("objective") - 112.22).abs() < 1e-9);
    here.refuses(
        "solve config.toml --set problem.roles=[{name='C',count=9}]",
        &["role `C` needs 9"],
    );
}

#[test]
fn a_captain_counts_more() {
    let here = case("captain-counts-more");
    let limits = "limits = [{ sum = 'Salary', max = 50000 }, { per = 'Name', max = 1 }, { per = 'TeamAbbrev', max = 5 }]";
    restate(
        &here,
        &format!(
            "{limits}\nroles = [{{ name = 'CPT', factor = 1.5 }}, {{ name = 'FLEX', count = 5 }}]"
        ),
    );
    let result = here.json("solve config.toml");
    assert!((number(&result, "/instances/0/objective") - 106.285).abs() < 1e-9);
    assert_eq!(result["instances"][0]["role"]["108"], "CPT", "{result}");
}

#[test]
fn a_heater_is_never_off_for_too_long() {
    let here = case("longest-pause");
    let days = solved(&here, "config.toml --set problem.max_pause=6h");
    assert_eq!(days[0], "2025-01-06: 03:00, 04:00, 05:00, 12:00, 17:00 = 251.46");
    assert!(
        days[1..]
            .iter()
            .map(|day| day.rsplit(' ').next().unwrap())
            .eq(["253.94", "249.61", "251.34"])
    );
    assert!(
        !solved(&here, "config.toml --set problem.max_run=2h")[0].contains("03:00, 04:00, 05:00")
    );
    here.refuses(
        "solve config.toml --set problem.max_pause=2h",
        &["`2025-01-06`", "max_pause = 2"],
    );
}
