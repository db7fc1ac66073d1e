"""Orders, sites, lists, plans and the command that the wheel installs."""

import json
import re
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import apoc
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]
QUICK = {"search": {"effort": "quick"}}


def test_the_new_problems_solve_by_themselves():
    order = apoc.Order([3, 2], 1, pack=[6, 1], limits=[{"max": 20}])
    assert order.solve([13, 10]).decisions.tolist() == [12, 8]
    assert apoc.Order(3, 1).regret([[5, 5]], [[7, 4]]).tolist() == [7]
    home = apoc.Site(5, 5, buy_price=[0.2, 0.5], sell_price=0)
    assert home.solve([-2, 3]).objectives == pytest.approx(0.2)
    assert apoc.Storage(4, 9, reserve=1).solve([10, 90]).decisions.tolist() == [-3, 3]
    heater = apoc.Schedule(2, "min", max_pause=2)
    assert heater.solve([1, 2, 5, 6, 8, 9]).decisions.tolist() == [1, 0, 0, 1, 0, 0]
    roles = [{"name": "OF"}, {"name": "2B", "factor": 2}]
    team = apoc.Selection([], "max", {"at": ["2B/OF", "OF", "2B"]}, role_column="at", roles=roles)
    assert team.solve([5, 4, 1]).objectives == 14
    assert apoc.TopK("50%", "max").solve([1, 4, 3, 2]).decisions.tolist() == [0, 1, 1, 0]


def test_orders_from_arrays_meet_their_share_of_the_demand():
    random = np.random.default_rng(0)
    x = random.uniform(size=(900, 2))
    demand = random.poisson((20 + 40 * x[:, :1]) * [1, 5])
    model = apoc.Estimator(apoc.Order(3, 1), **QUICK).fit(x[:600], demand[:600])
    assert 0.68 < (model.decide(x[600:]) >= demand[600:]).mean() < 0.84
    assert abs(model.predict(x[600:]).mean() / demand[600:].mean() - 1) < 0.03


def test_a_site_plans_the_rest_of_a_day_from_a_frame(tmp_path):
    past, rows = (
        pd.read_csv(ROOT / f"examples/solar-home/{name}.csv") for name in ("history", "tomorrow")
    )
    site = apoc.Site(8, 3, "import_price", 0.06, load="load", generation="solar")
    data = {"instance": "time", "period": "day", "target": ["load", "solar"]}
    model = apoc.Estimator(site, data=data, **QUICK).fit(past)
    changes = {"set": {"problem.start": 8}, "start": "17:00", "plan": tmp_path / "plan.csv"}
    decided, plan = model.decisions(rows, **changes), pd.read_csv(tmp_path / "plan.csv")
    assert len(decided) == 7 and decided["floor"].tolist() == plan["floor"].tolist()
    assert 6 < plan["level"][0] < 8


def test_one_value_per_row_is_a_list():
    random = np.random.default_rng(0)
    x = random.normal(size=(3000, 4))
    bought = x[:, 0] + 0.5 * random.normal(size=3000) > 1
    for rows in (x, pd.DataFrame(x).add_prefix("f")):
        model = apoc.Estimator(apoc.TopK("5%", "max"), **QUICK).fit(rows[:2000], bought[:2000])
        chosen = model.decide(rows[2000:]) == 1
        assert chosen.sum() == 50 and bought[2000:][chosen].mean() > 0.85
        assert model.regret(rows[2000:], bought[2000:]) == 50 - bought[2000:][chosen].sum()


def test_the_wheels_command_takes_a_home_from_file_to_plan_without_rust(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples/solar-home", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(line):
        scripts = {"PATH": str(Path(sys.executable).parent)}
        return subprocess.run(["apoc", *line.split()], env=scripts, capture_output=True, text=True)

    for line in (
        "init history.csv --load load --sell-price 0.06 --capacity 8 --power 3 --yes "
        "--set data.zone=Europe/Berlin",
        "search history.toml --set search.effort=quick --out run",
        "decide run tomorrow.csv --history history.csv --set problem.start=2 --plan plan.json",
    ):
        assert run(line).returncode == 0, line
    refused = run("decide run settled.csv --history history.csv --set problem.start=99")
    assert refused.returncode == 2 and "start is 99" in refused.stderr
    assert "WARN" in run("decide run settled.csv --history history.csv").stderr

    guide, names = (ROOT / "docs/guide/daily.md").read_text(encoding="utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], names)
    row = json.loads(Path("plan.json").read_text())["rows"][4]
    now, late = (datetime.fromisoformat(f"2025-06-0{day}T02:30:00+00:00") for day in (1, 2))
    assert (names["band"](now), names["band"](late)) == ((row["floor"], row["ceiling"]), None)
