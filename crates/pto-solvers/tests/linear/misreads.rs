//! Model files that are easy to misread. Each is read as HiGHS reads it, or refused.

use pto_solvers::{Error, LinearModel, LinearOptions, LinearProgram, Problem};

macro_rules! model {
    ($name:literal) => {
        include_str!(concat!("../fixtures/models/", $name))
    };
}

fn optimum(text: &str) -> Result<f64, Error> {
    let problem =
        LinearProgram::new(LinearModel::parse(text)?, &[""; 0], &LinearOptions::default());
    Ok(problem?.solve(&[])?.objective)
}

fn refused(text: &str, says: &str) {
    let error = optimum(text).unwrap_err().to_string();
    assert!(error.contains(says), "{text}: {error}");
}

#[test]
fn a_header_counts_whatever_its_case_and_indent() {
    let text = model!("lower-case-binary.lp");
    for header in ["binary y", "  Binaries y", " bin\n y", "BINARY y"] {
        assert_eq!(optimum(&text.replace("binary y", header)), Ok(2.0), "{header}");
    }
    assert_eq!(optimum(&text.replace("Bounds\n", " bounds").replace("Generals", " gen")), Ok(2.0));
    assert_eq!(optimum(&text.replace("Bounds\n", "Bounds\n bin free\n")), Ok(2.0));
    refused(&text.replace("binary y", " semi y"), "line 8: semi-continuous");
    refused(&text.replace("\nbinary y", " binary y"), "line 7: `binary` starts a section");
}

#[test]
fn the_named_objective_must_be_one() {
    let text = model!("unknown-objname.mps");
    refused(text, "OBJNAME is `cost`");
    refused(&text.replace("cost", "c1"), "OBJNAME is `c1`");
    assert_eq!(optimum(&text.replace("cost", "obj")), Ok(16.0));
    let late = text.replace("OBJNAME cost\n", "").replace("COLUMNS", " N b\nOBJNAME\n b\nCOLUMNS");
    refused(&late, "line 7: OBJNAME `b` comes too late");
}

#[test]
fn a_second_value_for_one_place_is_refused() {
    let text = model!("repeated-entry.mps");
    refused(text, "line 7: `x` has a second entry in row `c1`");
    refused(&text.replace(" x c1 1", " x obj 2"), "line 7: `x` has a second entry in row `obj`");
    let ending = |lines: &str| text.replace(" x c1 1\n", "").replace("ENDATA", lines) + "ENDATA";
    refused(&ending(" rhs c1 5"), "line 9: `c1` has a second RHS value");
    refused(&ending("RANGES\n r c1 1\n r c1 2"), "line 11: `c1` has a second RANGES value");
    refused(&ending("BOUNDS\n UP b x 1\n UP b x 2"), "line 11: `x` has a second UP value");
    assert_eq!(optimum(&ending(" rhs c1 4")), Ok(-4.0));
}

#[test]
fn or_tools_may_bound_a_variable_that_has_no_column() {
    let text = model!("ortools-unused-variable.mps");
    for bound in [" PL BOUND u", " BV BOUND u", " LO BOUND u 2\n UP BOUND u 3", " FR BOUND u"] {
        assert_eq!(optimum(&text.replace(" PL BOUND   u", bound)), Ok(33.0), "{bound}");
    }
}

#[test]
fn a_dollar_starts_a_comment_unless_it_starts_a_name() {
    // GLPK writes no sense, and the objective's constant with the other sign.
    let text = model!("glpk-comment.mps").replace("ROWS", "OBJSENSE MAX\nROWS");
    for variant in [
        text.clone(),
        text.replace("$ empty column", "$empty"),
        text.replace(" L c3", " L c3 $ a row\n $ a line").replace("BND1 z", "BND1 z $ a bound"),
        text.replace("c2", "$c2").replace(" z", " $z"),
    ] {
        assert_eq!(optimum(&variant), Ok(33.0 - 14.0), "{variant}");
    }
    let fixed = "NAME\nROWS\n N  MY COST\nCOLUMNS\n    MY X      MY COST             -1   \
                 $ a comment that runs over the fields\nBOUNDS\n UP B         MY X                 3\nENDATA";
    assert_eq!(optimum(fixed), Ok(-3.0));
}
