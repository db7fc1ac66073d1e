import itertools

import apoc
import numpy as np
import pytest

CHOICES = np.array(list(itertools.product([0, 1], repeat=6)))
WEIGHTS = np.array([3, 5, 7, 2.5, 4, 6])
ARCS = [("s", "a"), ("s", "b"), ("a", "b"), ("a", "t"), ("b", "t"), ("s", "t")]
PATHS = np.array([[1, 0, 0, 1, 0, 0], [0, 1, 0, 0, 1, 0], [1, 0, 1, 0, 1, 0], [0, 0, 0, 0, 0, 1]])


@pytest.mark.parametrize(
    ("problem", "feasible", "best"),
    [
        (apoc.TopK(2, "max"), CHOICES[CHOICES.sum(1) == 2], np.argmax),
        (apoc.Knapsack(WEIGHTS, 11), CHOICES[CHOICES @ WEIGHTS <= 11], np.argmax),
        (apoc.ShortestPath(ARCS, "s", "t"), PATHS, np.argmin),
        (apoc.Custom(lambda c: PATHS[np.argmax(PATHS @ c)], "max"), PATHS, np.argmax),
    ],
)
def test_batches_match_brute_force(problem, feasible, best):
    true, predicted = np.random.default_rng(0).normal(size=(2, 40, 6))
    optimal, chosen = (feasible[best(values @ feasible.T, axis=1)] for values in (true, predicted))
    solved = problem.solve(np.asfortranarray(true))
    assert (solved.decisions == optimal).all() and solved.proven.all()
    assert solved.objectives == pytest.approx((true * optimal).sum(1))
    assert problem.regret(predicted, true) == pytest.approx(abs((true * (chosen - optimal)).sum(1)))
    assert (problem.solve(true[0]).decisions == optimal[0]).all()


@pytest.mark.parametrize(
    ("values", "error", "words"),
    [
        ([[1, 2, 3]], ValueError, "`values` has 3 items"),
        (np.ones((2, 2, 6)), ValueError, "`values` has shape"),
        ([[1, 2], [3]], ValueError, "`values` has rows"),
        (["a"] * 6, TypeError, "`values` has dtype"),
        ([1, 2, np.nan, 4, 5, 6], ValueError, r"`values` has nan at \[2\]"),
    ],
)
def test_bad_values_are_named(values, error, words):
    with pytest.raises(error, match=words):
        apoc.Knapsack(WEIGHTS, 11).solve(values)


def test_a_custom_solvers_faults_reach_the_caller():
    with pytest.raises(ZeroDivisionError):
        apoc.Custom(lambda c: 1 / 0, "min").solve([1, 2])
    with pytest.raises(ValueError, match="3 amounts for 2 items"):
        apoc.Custom(lambda c: [0, 0, 1], "min").solve([1, 2])
