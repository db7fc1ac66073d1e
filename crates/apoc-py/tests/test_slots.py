import itertools

import apoc
import numpy as np
import pandas as pd
import pytest
from conftest import QUICK, ROOT, arrays
from scipy.optimize import linprog

BATTERY = {"efficiency": 0.81, "wear_cost": 0.2, "start": 1, "end": 0.5, "max_cycles": 1}


@pytest.mark.parametrize(("sense", "sign"), [("min", 1), ("max", -1)])
def test_a_schedule_matches_brute_force(sense, sign):
    def runs(choice):
        return [len(list(run)) for on, run in itertools.groupby(choice) if on]

    every = itertools.product([0, 1], repeat=10)
    feasible = [z for z in every if sum(z) == 6 and len(runs(z)) <= 2 and min(runs(z)) >= 2]
    starts = 0.4 * np.array([len(runs(z)) for z in feasible])
    values = np.random.default_rng(0).normal(size=(60, 10))
    costs = sign * values @ np.transpose(feasible) + starts
    solved = apoc.Schedule(6, sense, min_run=2, max_runs=2, start_cost=0.4).solve(values)
    assert (solved.decisions == np.array(feasible)[costs.argmin(1)]).all()
    assert solved.objectives == pytest.approx(sign * costs.min(1))


def test_a_store_matches_its_linear_program():
    battery = apoc.Storage(2, 3, charge_power=2, slot_hours=0.5, **BATTERY)
    prices = np.random.default_rng(0).normal(1, 2, size=(20, 8))
    # The variables are what each slot buys, then what each sells.
    rise = np.hstack([0.9 * np.tri(8), -np.tri(8) / 0.9])
    time, drawn = np.hstack([np.eye(8) / 2, np.eye(8) / 3]), [0] * 8 + [1 / 0.9] * 8
    rows, sides = np.vstack([rise, -rise, time, drawn]), [1] * 15 + [0.5] * 9 + [2]
    best = [linprog([*own, *(0.2 - own)], rows, sides) for own in prices]
    assert battery.solve(prices).objectives == pytest.approx([-own.fun for own in best])
    levels = np.array([1 + rise @ own.x for own in best])
    assert battery.levels(prices) == pytest.approx(levels, abs=1e-7)
    assert battery.levels(prices[0]).shape == (8,)


@pytest.mark.parametrize(
    ("problem", "error", "words"),
    [
        (apoc.Schedule(2, "min", min_run=3), ValueError, "less than min_run"),
        (apoc.Schedule(5, "min"), ValueError, "room for only 4"),
        (apoc.Storage(9, 1, end=5), ValueError, "reaches only 4"),
        (apoc.Storage(9, 1, efficiency=90), ValueError, "0.9 for 90%"),
        (apoc.Storage(9, 1, slot_hours=0), ValueError, "slot_hours is 0"),
        (apoc.Storage(9, "1 MW"), TypeError, "power"),
    ],
)
def test_impossible_limits_are_named(problem, error, words):
    with pytest.raises(error, match=words):
        problem.solve([1, 2, 3, 4])


@pytest.mark.parametrize(
    "problem",
    [
        apoc.Schedule(4, "min", min_run=2, start_cost=1.5),
        apoc.Storage(2, 1, **BATTERY | {"end": 1}),
    ],
)
def test_an_estimator_learns_them_and_keeps_twelve_slots_in_order(problem, tmp_path):
    x, c = arrays(items=12)
    apoc.Estimator(problem, **QUICK).fit(x[:80], c[:80]).save(tmp_path / "model")
    model, x, c = apoc.Estimator.load(tmp_path / "model"), x[80:], c[80:]
    assert (model.decide(x) == problem.solve(model.predict(x)).decisions).all()
    assert model.regret(x, c) == pytest.approx(problem.regret(model.predict(x), c).mean())
    assert model.regret(x, c) < 0.15 * problem.regret(np.roll(c, 1, axis=0), c).mean()


def test_a_data_frames_timestamps_say_how_long_a_slot_lasts():
    history = pd.read_csv(ROOT / "examples/battery/history.csv", parse_dates=["time"])[::2]
    data = {"instance": "time", "period": "day", "target": "price"}
    model = apoc.Estimator(apoc.Storage(8, 1), data=data, loss="l2", **QUICK).fit(history)
    assert set(model.decide(history[-12:])) == {-2, 0, 2}
