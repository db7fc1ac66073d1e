import itertools
import os

import apoc
import numpy as np
import pandas as pd
import pytest
import torch
from apoc.torch import SPOPlus
from conftest import QUICK, ROOT, arrays

ITEMS = {"price": [3, 5, 7, 2.5, 4, 6], "club": [*"aabbcc"], "keeper": [True, False] * 3}
LIMITS = [
    {"min": 2, "max": 4},
    {"sum": "price", "max": 16},
    {"per": "club", "max": 2},
    {"where": {"keeper": True}, "exactly": 1},
]


def allows(amounts):
    total, by_club = amounts.sum(-1), amounts.reshape(-1, 3, 2).sum(-1)
    fits = (amounts @ ITEMS["price"] <= 16) & (amounts @ ITEMS["keeper"] == 1)
    return fits & (total >= 2) & (total <= 4) & (by_club.max(-1) <= 2)


@pytest.mark.parametrize("table", [dict, pd.DataFrame])
@pytest.mark.parametrize("quantity", [None, "price"])
def test_a_selection_matches_brute_force(table, quantity):
    every = np.array(list(itertools.product(range(3), repeat=6)))
    feasible, values = every[allows(every)], np.random.default_rng(0).normal(size=(40, 6))
    worth = (values * (ITEMS["price"] if quantity else 1)) @ feasible.T
    solved = apoc.Selection(LIMITS, "max", table(ITEMS), most=2, quantity=quantity).solve(values)
    assert (solved.decisions == feasible[worth.argmax(1)]).all() and solved.proven.all()
    assert solved.objectives == pytest.approx(worth.max(1))


def test_counts_alone_need_no_items():
    some = apoc.Selection([{"max": 1.5}], "max", amount="continuous")
    assert some.solve([3, -1, 2]).decisions.tolist() == [1, 0, 0.5]
    predicted = torch.tensor([[0.0, 9.0, 0.0]], requires_grad=True)
    SPOPlus(some)(predicted, torch.tensor([[3.0, -1.0, 2.0]])).backward()
    assert predicted.grad.sign().tolist() == [[-1, 1, -1]]


@pytest.mark.parametrize(
    ("limits", "items", "error", "words"),
    [
        ({"max": 1}, None, TypeError, "give a list"),
        ([{"most": 1}], None, ValueError, "`most`, expected one of"),
        ([{"sum": "cost", "max": 1}], ITEMS, ValueError, "no column `cost`"),
        ([{"max": 1}], {"a": [1], "b": [1, 2]}, ValueError, "one length"),
        ([{"per": "a", "max": 1}], {"a": [1, np.nan]}, ValueError, "`a` is missing"),
        ([{"min": 4}, {"per": "club", "max": 1}], ITEMS, ValueError, r"limit 1 \(at least 4"),
    ],
)
def test_mistakes_are_named(limits, items, error, words):
    with pytest.raises(error, match=words):
        apoc.Selection(limits, "max", items)


def test_a_value_that_no_item_has_is_a_warning(caplog):
    apoc.Selection([{"where": {"club": "z"}, "max": 1}], "max", ITEMS)
    assert 'never "z"' in caplog.text


def test_an_estimator_keeps_to_the_limits_of_arrays_and_of_frames(tmp_path):
    X, y = arrays()
    apoc.Estimator(apoc.Selection(LIMITS, "min", ITEMS), **QUICK).fit(X, y).save(tmp_path / "m")
    assert allows(apoc.Estimator.load(tmp_path / "m").decide(X)).all()

    eleven = apoc.Selection([{"exactly": 11}, {"sum": "price", "max": 60}], "max")
    data = {"instance": "week", "item": "player", "target": "points", "available": "fit"}
    history = pd.read_csv(ROOT / "examples/line-up/history.csv")
    week = pd.read_csv(ROOT / "examples/line-up/next-week.csv")
    team = week[apoc.Estimator(eleven, data=data, **QUICK).fit(history).decide(week) == 1]
    assert len(team) == 11 and team["price"].sum() < 60.001


def test_highs_agrees_or_says_how_to_get_it():
    names = [f"{a}_{b}" for a in ("ana", "ben", "cem") for b in ("north", "centre", "south")]
    file, values = ROOT / "examples/assignment/couriers.lp", np.arange(9.0) ** 2 % 11
    try:
        highs = apoc.LinearProgram(file, names, solver="highs")
    except ValueError as error:
        assert "--features highs" in str(error) and not os.environ.get("APOC_HAS_HIGHS")
        return
    assert (
        highs.solve(values).objectives == apoc.LinearProgram(file, names).solve(values).objectives
    )
    chosen = [
        apoc.Selection(LIMITS, "max", ITEMS, solver=solver).solve(values[:6]).objectives
        for solver in ("built-in", "highs")
    ]
    assert chosen[0] == chosen[1]
