use std::sync::Arc;

use pto_solvers::{Error, Knapsack, Problem, Realized, Regret, Sense, ShortestPath, TopK, Truth};

use crate::families::graph;

fn top(k: usize, sense: Sense) -> Arc<dyn Problem> {
    Arc::new(TopK::new(3, k, sense).unwrap())
}

/// Two trips on one triangle, with optima 3 and 2.
fn trips() -> Truth {
    let graph = graph(3, &[(0, 1), (1, 2), (0, 2)]);
    let trip = |source| Arc::new(ShortestPath::new(graph.clone(), source, 2).unwrap()) as _;
    Truth::new(&[1.0, 2.0, 7.0], [trip(0), trip(1)]).unwrap()
}

#[test]
fn regret_is_counted_per_decision() {
    let regret = trips().regret(&[5.0, 5.0, 1.0]).unwrap();
    assert_eq!(regret.each, [4.0, 0.0]);
    assert_eq!((regret.total, regret.mean(), regret.normalized()), (4.0, 2.0, Some(0.8)));
}

#[test]
fn regret_of_a_maximisation_is_in_value_times_quantity() {
    let problem = Knapsack::new(vec![1.0, 1.0], 1.0).unwrap().with_quantities(vec![10.0, 4.0]);
    let truth = Truth::single(&[2.0, 3.0], problem.unwrap()).unwrap();
    assert_eq!((truth.sense(), truth.costs()), (Sense::Max, &[-2.0, -3.0][..]));
    let task = &truth.tasks()[0];
    assert_eq!(
        (task.optimum().to_dense(2), task.cost(), task.proven()),
        (vec![10.0, 0.0], -20.0, true)
    );
    let regret = truth.regret(&[1.0, 3.0]).unwrap();
    assert_eq!((regret.total, regret.normalized()), (8.0, Some(0.4)));
}

#[test]
fn merged_optima_of_opposite_signs_do_not_cancel() {
    let (mut regret, mut other) = (Regret::default(), Regret::default());
    regret.push(Realized { cost: 5.0, hindsight: 4.0, proven: true });
    other.push(Realized { cost: -1.0, hindsight: -4.0, proven: true });
    regret.merge(&other);
    assert_eq!((regret.mean(), regret.normalized()), (2.0, Some(0.5)));
    assert_eq!(regret.each, [1.0, 3.0]);
}

#[test]
fn zero_optima_have_no_normalised_regret() {
    let mut regret = Regret::default();
    assert_eq!((regret.mean(), regret.normalized()), (0.0, Some(0.0)));
    regret.push(Realized { cost: 1.0, hindsight: 0.0, proven: true });
    assert_eq!(regret.normalized(), None);
}

#[test]
fn a_change_of_units_scales_all_but_normalised_regret() {
    let regret = trips().in_units_of(4.0).regret(&[5.0, 5.0, 1.0]).unwrap();
    assert_eq!((regret.total, regret.normalized()), (1.0, Some(0.8)));
}

#[test]
fn tasks_can_be_selected() {
    let second = trips().select(|position| position == 1).unwrap();
    assert_eq!(second.tasks().iter().map(|task| task.cost()).collect::<Vec<_>>(), [2.0]);
    assert!(trips().select(|_| false).is_none());
}

#[test]
fn an_inconsistent_truth_is_refused() {
    let values = [1.0, 2.0, 3.0];
    assert!(Truth::new(&values, []).unwrap_err().to_string().contains("at least one problem"));
    let mixed = Truth::new(&values, [top(1, Sense::Min), top(1, Sense::Max)]);
    assert!(mixed.unwrap_err().to_string().contains("all minimise or all maximise"));
    let short = Truth::new(&values[..2], [top(1, Sense::Min)]);
    assert_eq!(short.unwrap_err(), Error::Size { expected: 3, found: 2 });
    assert_eq!(trips().regret(&[0.0, f64::NAN, 0.0]), Err(Error::NotFinite { item: 1 }));
}
