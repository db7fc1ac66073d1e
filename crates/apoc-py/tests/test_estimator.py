import io
import json
import os
import pickle
import signal
import threading

import apoc
import numpy as np
import pandas as pd
import pytest
from conftest import QUICK, arrays
from sklearn.model_selection import GridSearchCV

COLUMNS = {"instance": "day", "item": "slot", "target": "price"}
ARCS = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (2, 1)]
NAMES = ["z", "y", "x10", "x9", "b", "a"]


@pytest.mark.parametrize("kind", ["top-k", "knapsack", "path", "program", "custom"])
def test_it_learns_each_problem_and_its_decisions_have_its_regret(kind, tmp_path):
    program = tmp_path / "two.lp"
    total, names = " + ".join(NAMES), " ".join(NAMES)
    program.write_text(f"min\n {total}\nst\n {total} = 2\n z + a <= 1\nbinary\n {names}\nend\n")
    problem = {
        "top-k": apoc.TopK(2, "min"),
        "knapsack": apoc.Knapsack([3, 4, 3, 4, 3, 4], 7),
        "path": apoc.ShortestPath(ARCS, 0, 3),
        "program": apoc.LinearProgram(program, NAMES),
        "custom": apoc.Custom(lambda c: c == c.max(), "max"),
    }[kind]
    x, c = arrays()
    model = apoc.Estimator(problem, **QUICK).fit(x[:80], c[:80])
    x, c = x[80:], c[80:]
    assert (model.decide(x) == problem.solve(model.predict(x)).decisions).all()
    assert model.regret(x, c) == pytest.approx(problem.regret(model.predict(x), c).mean())
    assert model.regret(x, c) < 0.15 * problem.regret(np.roll(c, 1, axis=0), c).mean()

    model.save(tmp_path / "model")
    loaded = apoc.Estimator.load(tmp_path / "model", solver=problem if kind == "custom" else None)
    assert (loaded.predict(x) == model.predict(x)).all()
    if kind == "custom":
        with pytest.raises(ValueError, match="differ in sense"):
            apoc.Estimator.load(tmp_path / "model", solver=apoc.Custom(abs, "min")).decide(x)


def test_features_per_item_keep_the_items_order():
    x = np.random.default_rng(0).normal(size=(80, 12, 2))
    c = x @ [1.0, -2.0]
    settings = {"model": {"kind": "linear"}, "train": {"epochs": 100}}
    model = apoc.Estimator(apoc.TopK(3, "max"), loss="l2", **settings).fit(x, c)
    assert model.predict(x) == pytest.approx(c, abs=0.05)
    assert (pickle.loads(pickle.dumps(model)).predict(x) == model.predict(x)).all()


def test_models_pass_between_python_and_the_command_line(frame, config, cli, tmp_path):
    def decided(model, table):
        text = io.BytesIO(cli("decide", model, table))
        return pd.read_csv(text, converters={"prediction": float})

    rows = frame.drop(columns="price").sample(frac=1, random_state=0)
    rows.to_csv(tmp_path / "new.csv", index=False)
    apoc.Estimator(apoc.TopK(2, "min"), data=COLUMNS, **QUICK).fit(frame).save(tmp_path / "ours")
    printed = json.loads(cli("search", config, "--out", "theirs", "--json"))
    for name in ["ours", "theirs"]:
        model, expected = apoc.Estimator.load(tmp_path / name), decided(name, "new.csv")
        assert (model.decide(rows) == expected.decision).all()
        assert (model.predict(rows) == expected.prediction).all()
    assert model.regret(frame[frame.day >= 48]) == printed["test"]["mean"]

    x, c = arrays()
    model = apoc.Estimator(apoc.TopK(2, "min"), **QUICK).fit(x, c)
    model.save(tmp_path / "wide")
    np.savez(tmp_path / "new.npz", x=x)
    assert (model.decide(x).ravel() == decided("wide", "new.npz").decision).all()


def test_a_custom_solver_gets_a_frames_columns(frame):
    def cheapest_calm(values, wind):
        return np.arange(6) == np.argmin(values + 1e9 * (np.array(wind) == max(wind)))

    problem = apoc.Custom(cheapest_calm, "min", columns=["wind"])
    data = {**COLUMNS, "features": ["wind"]}
    model = apoc.Estimator(problem, data=data, loss="spo-plus", **QUICK).fit(frame)
    chosen = frame[model.decide(frame) == 1]
    assert len(chosen) == 60 and (chosen.wind.values < frame.groupby("day").wind.max()).all()


def test_bad_arguments_are_named(frame):
    x, c = arrays()
    model = apoc.Estimator(apoc.TopK(2, "min"), loss="l2", **QUICK)
    with pytest.raises(ValueError, match="not fitted"):
        model.predict(x)
    model.fit(pd.DataFrame(x), c)
    long = apoc.Estimator(apoc.TopK(2, "min"), data={**COLUMNS, "target": "cost"})
    for call, error, words in [
        (lambda: model.fit(x[:, 0], c), ValueError, "`X` has shape"),
        (lambda: model.fit(x, c[1:]), ValueError, "`y` has shape"),
        (lambda: model.fit(x), ValueError, "`y` is missing"),
        (lambda: model.fit(x.astype(str), c), TypeError, "`X` has dtype"),
        (lambda: model.fit(x, np.where(c > 25, np.nan, c)), ValueError, "`y` has nan"),
        (lambda: model.predict(c), ValueError, "`X` has instances of shape"),
        (lambda: model.predict(pd.DataFrame(x)[[2, 1, 0]]), ValueError, "`X` has the columns"),
        (lambda: model.regret(x, c[:, 1:]), ValueError, "`y` has 5 items"),
        (lambda: long.fit(frame, frame.price[::-1]), ValueError, "`y` has another index"),
        (lambda: long.fit(x), TypeError, "`X` must be a data frame"),
        (lambda: long.fit(frame), ValueError, "^X.*cost"),
        (lambda: model.set_params(train__epoch=1).fit(x, c), ValueError, "^unknown key `epoch`"),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_warnings_reach_logging(frame, caplog):
    frame.loc[7, "price"] = np.nan
    apoc.Estimator(apoc.TopK(2, "min"), data=COLUMNS, loss="l2", **QUICK).fit(frame)
    assert "left out 1 instances" in caplog.text


def test_scikit_learn_can_tune_it():
    model = apoc.Estimator(apoc.TopK(2, "min"), loss="l2", **QUICK)
    grid = GridSearchCV(model, {"train__learning_rate": [1e-7, 0.05]}, cv=2, error_score="raise")
    assert grid.fit(*arrays()).best_params_ == {"train__learning_rate": 0.05}


def test_other_threads_run_during_a_search_and_ctrl_c_stops_it(config, tmp_path):
    searching = threading.Event()

    def progress(stage, done, steps):
        if stage == "searching the loss" and done > 5000:
            searching.set()

    # A shell that runs the tests in the background has them ignore the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # This thread can send the signal only if the search leaves the GIL to it.
    threading.Thread(
        target=lambda: searching.wait(60) and os.kill(os.getpid(), signal.SIGINT), daemon=True
    ).start()
    with pytest.raises(KeyboardInterrupt, match="best model so far"):
        apoc.search(config, set="search.rounds=100000", out=tmp_path / "run", progress=progress)
    apoc.Estimator.load(tmp_path / "run")


def test_an_interrupted_fit_keeps_the_best_model_so_far():
    def progress(stage, done, steps):
        if done > 5000:
            raise KeyboardInterrupt

    x, c = arrays()
    model = apoc.Estimator(apoc.TopK(2, "min"), progress=progress, **QUICK)
    with pytest.raises(KeyboardInterrupt, match="estimator holds"):
        model.set_params(search={"rounds": 100_000}).fit(x, c)
    assert model.regret(x, c) < 0.5


def test_trees_learn_a_step_and_survive_pickling():
    x = np.random.default_rng(0).normal(size=(80, 12, 2))
    c = np.sign(x[..., 0] * x[..., 1])
    settings = {"model": {"kind": "trees"}, "train": {"patience": 0}}
    model = apoc.Estimator(apoc.TopK(3, "max"), loss="l2", **settings).fit(x, c)
    assert np.mean((model.predict(x) - c) ** 2) < 0.2
    assert (pickle.loads(pickle.dumps(model)).predict(x) == model.predict(x)).all()
