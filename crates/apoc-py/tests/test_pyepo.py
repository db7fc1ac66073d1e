"""`Custom.from_pyepo`, against PyEPO's own regret."""

import apoc
import numpy as np
import pytest
from conftest import QUICK

dsl = pytest.importorskip("pyepo.dsl")
from pyepo import EPO  # noqa: E402
from pyepo.metric import calRegret  # noqa: E402
from pyepo.model.omo import knapsackModel  # noqa: E402

HIGHS = "appsi_highs"


def compiled(objective, constraints):
    return dsl.Problem(objective, constraints).compile("pyomo", solver=HIGHS)


def with_a_known_cost():
    x, c = dsl.Variable(2, vtype=EPO.BINARY), dsl.Parameter(2)
    return compiled(dsl.Minimize(c @ x + np.array([5.0, 0.0]) @ x), [x.sum() == 1])


def with_a_variable_that_is_not_predicted():
    """Each item after the first needs overtime, at 1.5."""
    x, c = dsl.Variable(3, vtype=EPO.BINARY), dsl.Parameter(3)
    overtime = dsl.Variable(1, lb=0)
    profit = c @ x + np.array([-1.5]) @ overtime
    return compiled(dsl.Maximize(profit), [x.sum() - overtime.sum() <= 1])


def with_a_slice_predicted():
    x, c = dsl.Variable(4, vtype=EPO.BINARY), dsl.Parameter(2)
    return compiled(dsl.Minimize(c @ x[2:]), [x.sum() == 3])


def classic():
    return knapsackModel(np.array([[3, 4, 5, 2]]), np.array([7]), solver=HIGHS)


def test_a_known_cost_counts_towards_regret():
    problem = apoc.Custom.from_pyepo(with_a_known_cost())
    assert problem.regret([-9, 3], [1, 3]) == 3
    assert problem.solve([-9, 3]).objectives == -4


@pytest.mark.parametrize(
    "make",
    [with_a_known_cost, with_a_variable_that_is_not_predicted, with_a_slice_predicted, classic],
)
def test_objectives_and_regrets_are_pyepos(make):
    model = make()
    # PyEPO rounds costs to 32 bits.
    drawn = np.random.default_rng(0).normal(1, 4, (2, 12, model.num_cost))
    true, predicted = drawn.astype(np.float32).astype(float)
    best = [(model.setObj(costs), model.solve()[1])[1] for costs in true]
    regrets = [calRegret(model, *row) for row in zip(predicted, true, best, strict=True)]
    problem = apoc.Custom.from_pyepo(model)
    assert max(regrets) > 1
    assert problem.solve(true).objectives == pytest.approx(best, abs=1e-4)
    assert problem.regret(predicted, true) == pytest.approx(regrets, abs=1e-4)


def test_values_for_every_variable_are_refused():
    problem = apoc.Custom.from_pyepo(with_a_variable_that_is_not_predicted())
    with pytest.raises(ValueError, match="4 items, but the model predicts 3"):
        problem.solve([1, 2, 3, 4])


def test_an_estimator_weighs_its_predictions_against_a_fixed_part():
    def worth_a_fee(values):
        return values > 20, -20.0 * (values > 20).sum()

    x = np.random.default_rng(0).normal(size=(120, 4, 1))
    c = 20 + 8 * x[..., 0]
    problem = apoc.Custom(worth_a_fee, "max", solve_time=1e-5, fixed_part=True)
    model = apoc.Estimator(problem, loss="spo-plus", **QUICK).fit(x, c)
    missed = (abs(c - 20) * (model.decide(x) != (c > 20))).sum(axis=1).mean()
    assert model.regret(x, c) == pytest.approx(missed) and missed < 0.2
    with pytest.raises(TypeError, match="must return"):
        apoc.Custom(lambda values: values > 0, "max", fixed_part=True).solve([1, 2])
