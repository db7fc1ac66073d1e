use pto_solvers::{LinearModel, LinearOptions, LinearProgram, Problem};

use super::{archive, assert_says, lines};
use crate::benchmarks::{Error, Scheduling};

/// Six slots of four hours, two resources, two machines and four tasks.
const PUBLISHED: &str = "240\n2\n2\n0 9 0.1 0.1\n10 4\n1 9 0.1 0.1\n6 9\n4\n\
                         0 2 0 6 1.5\n7 1\n1 3 1 5 2.0\n5 3\n2 1 0 4 4.0\n3 5\n3 2 2 6 0.5\n4 2\n";
const CAPACITIES: [[u32; 2]; 2] = [[10, 4], [6, 9]];
/// Duration, earliest start, latest end, power and uses.
const TASKS: [(usize, usize, usize, f64, [u32; 2]); 4] = [
    (2, 0, 6, 1.5, [7, 1]),
    (3, 1, 5, 2.0, [5, 3]),
    (1, 0, 4, 4.0, [3, 5]),
    (2, 2, 6, 0.5, [4, 2]),
];

fn read(text: &str) -> Result<Scheduling, Error> {
    Scheduling::read(archive(&[("load7/day01.txt", text.as_bytes())]).path(), 7)
}

/// The cost of the schedule whose base-12 digits give each task's machine and start.
fn cost(schedule: usize, prices: &[f64]) -> Option<f64> {
    let (mut room, mut cost) = ([CAPACITIES; 6], 0.0);
    for (&(duration, earliest, end, power, uses), place) in TASKS.iter().zip([1, 12, 144, 1728]) {
        let (machine, start) = (schedule / place % 2, schedule / place % 12 / 2);
        if start < earliest || start + duration > end {
            return None;
        }
        for slot in start..start + duration {
            for (left, used) in room[slot][machine].iter_mut().zip(uses) {
                *left = left.checked_sub(used)?;
            }
            cost += prices[slot] * power * 4.0;
        }
    }
    Some(cost)
}

#[test]
fn the_model_has_the_optimum_of_enumeration() {
    let text = lines(|out| read(PUBLISHED).unwrap().write_lp(out)).join("\n");
    let items: Vec<_> = (0..6).map(|slot| format!("energy_{slot}")).collect();
    let model = LinearModel::parse(&text).unwrap();
    let problem = LinearProgram::new(model, &items, &LinearOptions::default()).unwrap();
    assert!(problem.ignores_offset() && problem.ignores_scale());
    for day in 0..30 {
        let prices: Vec<f64> = (1..=6).map(|slot| f64::from(slot * slot * day + 1).sin()).collect();
        let least =
            (0..20736).filter_map(|choice| cost(choice, &prices)).fold(f64::INFINITY, f64::min);
        assert!((problem.solve(&prices).unwrap().objective - least).abs() < 1e-9, "day {day}");
    }
}

#[test]
fn damage_is_named() {
    assert_says(read(&PUBLISHED.replace("1.5", "much")), "`much` is not a power");
    assert_says(read(&PUBLISHED[..40]), "day01.txt: it ends where");
    assert_says(read(&PUBLISHED.replace("1 3 1 5", "1 5 1 5")), "task 1 fits no time");
}
