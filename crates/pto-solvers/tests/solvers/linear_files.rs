//! The LP and MPS formats.
//!
//! The fixtures are one small model of ours, written by PuLP 3.3, Pyomo 6.11, HiGHS 1.16 and
//! Gurobi 14. HiGHS solves it to 35.25.

use pto_solvers::{Error, LinearModel, LinearOptions, Problem};
use rand::RngExt;

use crate::families::{pick, rng};
use crate::linear::{pose, pose_with};

macro_rules! models {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../fixtures/models/", $name)))),*] };
}

const WRITTEN: [(&str, &str); 9] = models!(
    "gurobi.lp",
    "gurobi.mps",
    "highs.lp",
    "highs.mps",
    "pulp.lp",
    "pulp.mps",
    "pulp-objsense.mps",
    "pyomo.lp",
    "pyomo.mps"
);
const NO_ITEMS: &[&str] = &[];

fn optimum(text: &str) -> f64 {
    pose(text, NO_ITEMS).solve(&[]).unwrap().objective
}

#[test]
fn every_writer_gives_the_same_model() {
    for (name, text) in WRITTEN {
        // PuLP does not write the objective's constant.
        let constant = if name.starts_with("pulp") { 0.0 } else { 7.0 };
        for text in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let solution =
                pose(&text, &["b", "e1", "n", "y", "m"]).solve(&[2.0, -1.0, 4.0, 5.0, 0.5]);
            let solution = solution.unwrap();
            assert_eq!(solution.objective, 28.25 + constant, "{name}");
            assert_eq!(solution.decision.to_dense(5), [1.0, -2.0, 2.0, 1.0, -1.5], "{name}");
        }
        // Now n − m ≤ 6 binds, with n = 4 and y = 1.
        let roomy = pose_with(text, NO_ITEMS, LinearOptions::default().with_rhs("cap", 99.0));
        assert_eq!(roomy.unwrap().solve(&[]).unwrap().objective, 36.25 + constant, "{name}");
    }
}

#[test]
fn lp_files_written_by_hand_are_read() {
    for (text, expected) in [
        ("MAXIMISE 2x+3e1y-1 \\ note\nST x+x+y<=4\nc:y=<1\nEND", 32.0),
        ("max obj: 2 * x - -ex\nsubject to\n 4 >= x + ex\n r: -1 <= x - ex <= 2\nend", 7.0),
        ("min\n x\nst\n empty: <= 3\n zero: 0 >= -1\n x\n >=\n -2\nbounds\n x Free\nend", -2.0),
        ("max\n f[New-York,-1]\nlazy constraints\n f[New-York,-1] < 2\nend", 2.0),
        ("max\n x + y\nbinary\n x y\nbounds\n 5 >= x\n y = 0\nend", 1.0),
        ("max\n x\nst\n -inf <= x <= 2.5\n 1 <= x <= 1e30\nintegers\n x\nend", 2.0),
        (
            "Maximize\nbin + end + max\nSubject To\nst: bin + end <= 2.5\nmax <= 1.5\nGenerals\nbin\nend\nmax\nEnd",
            3.0,
        ),
        ("max\n gen\nst\n gen <= 2.5\ngen\n gen\nend", 2.0),
        ("min\n 3\nend", 3.0),
    ] {
        assert_eq!(optimum(text), expected, "{text}");
    }
}

#[test]
fn fixed_mps_may_have_spaces_in_names_and_blank_vectors() {
    let text = "\
NAME          A PLAN
ROWS
 N  NET COST
 N  NOTE
 E  ROW ONE
 G  ROW TWO
COLUMNS
    MARK 1    'MARKER'                 'INTORG'
    PICK IT   NET COST           -10   NOTE                 5
    MARK 2    'MARKER'                 'INTEND'
    X 1       NET COST             1   ROW ONE              1
    X 2       NET COST            -1   ROW TWO              1
    X 3       NET COST            -1
RHS
              ROW ONE          0.5D1   ROW TWO              1
RANGES
    R         ROW ONE             -2   ROW TWO              3
BOUNDS
 UP           X 3                 -2
ENDATA";
    assert_eq!(optimum(text), -10.0 + 3.0 - 4.0 + 2.0);
    assert_eq!(LinearModel::parse(text).unwrap().variables(), ["PICK IT", "X 1", "X 2", "X 3"]);
}

#[test]
fn quadratic_models_have_their_own_error() {
    for text in [
        "min\nst\n b + [ 2 a ^2 ] / 2 <= 1\nend",
        "min\n\n x * y\nend",
        "min\n\n x^2\nend",
        "NAME\nROWS\nQUADOBJ\n x x 2\nENDATA",
    ] {
        assert_eq!(LinearModel::parse(text).unwrap_err(), Error::Quadratic { line: 3 }, "{text}");
    }
}

#[test]
fn mistakes_are_reported_with_their_line() {
    let mps = |rest: &str| format!("NAME\nROWS\n N o\n L r\nCOLUMNS\n x r 1\n{rest}\nENDATA");
    for (text, says) in [
        ("day,price\n1,2".into(), "line 1: this is neither"),
        ("".into(), "line 1: this is neither"),
        ("min\n x\nst\n x >= 1".into(), "line 4: the file stops without `End`"),
        ("min\n x y\nend".into(), "line 2: expected `+`"),
        ("min\nst\n x <= 2 y\n y <= 1\nend".into(), "line 3: expected a new line"),
        ("min\nst\n x <= y\nend".into(), "line 3: expected a number"),
        ("min\nst\n 1 <= x >= 0\nend".into(), "line 3: write a range"),
        ("min\n 1,5 x\nend".into(), "line 2: `,`"),
        ("min\n 1e400 x\nend".into(), "line 2: the coefficient"),
        ("min\nst\n c: y = 1 -> x <= 1\nend".into(), "line 3: indicator"),
        ("min\n x\nsemi-continuous\n x\nend".into(), "line 4: semi-continuous"),
        ("min\nSOS\n s0: S1 :: x:1\nend".into(), "line 3: special ordered"),
        ("Minimize multi-objectives\nEnd".into(), "line 1: the model has several"),
        (mps(" y q 1"), "line 7: `q` is not in ROWS"),
        (mps(" y r nan"), "line 7: `nan` is not a number"),
        (mps("RHS\n A r 1\n B r 2"), "line 9: `B` is a second vector"),
        (mps("BOUNDS\n SC B x 4"), "line 8: semi-continuous"),
        (mps("BOUNDS\n UP B y 4"), "line 8: `y` is not in COLUMNS"),
        (mps("").replace("ENDATA", ""), "stops without `ENDATA`"),
    ] {
        let error = LinearModel::parse(&text).unwrap_err().to_string();
        assert!(error.contains(says), "{text}: {error}");
    }
}

#[test]
fn damaged_files_never_panic() {
    let rng = &mut rng(3);
    let scraps =
        ["", " ", "\n", "é", "-", "inf", "1e19", "1e-300", ":", "<=", "=", "0", "[", "\nEnd\n"];
    let mut read = 0;
    for _ in 0..3000 {
        let mut text = pick(rng, &WRITTEN).1.to_owned();
        for _ in 0..2 {
            let from = text.floor_char_boundary(rng.random_range(0..text.len()));
            let to = text.floor_char_boundary(from + rng.random_range(0..4));
            text.replace_range(from..to, pick(rng, &scraps));
        }
        if let Ok(problem) = pose_with(&text, NO_ITEMS, LinearOptions::default()) {
            assert!(
                problem.solve(&[]).iter().all(|solution| !solution.objective.is_nan()),
                "{text}"
            );
            read += 1;
        }
    }
    assert!((100..2500).contains(&read), "{read}");
}
