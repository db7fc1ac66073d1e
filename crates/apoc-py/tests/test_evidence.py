import io
import json

import apoc
import pandas as pd
import polars as pl
import pytest
from conftest import QUICK, arrays

DATA = {"instance": "day", "item": "slot", "target": "price"}


def test_a_back_test_of_a_frame_matches_the_command(config, frame, cli):
    printed = json.loads(cli("backtest", config, "--explain", "--json"))
    result = apoc.backtest(config, explain=True, table=frame)
    assert [own["name"] for own in result["methods"]] == ["apoc", "l2", "rule"]
    assert result["coverage"] == printed["coverage"]
    for ours, theirs in zip(result["methods"], printed["methods"], strict=True):
        assert ours["objective"] == pytest.approx(theirs["objective"])


def test_a_saved_model_decides_and_is_evaluated_as_by_the_command(config, frame, cli, tmp_path):
    apoc.train(config, out=tmp_path / "run")
    run, table = tmp_path / "run", tmp_path / "history.csv"
    printed = json.loads(cli("decide", run, table, "--explain", "--json"))
    assert apoc.decide(run, table, explain=True) == printed
    assert apoc.decide(run, frame)["rows"][7]["decision"] == printed["rows"][7]["decision"]
    printed = json.loads(cli("evaluate", run, table, "--unseen", "--json"))
    assert apoc.evaluate(run, str(table), unseen=True) == printed
    assert apoc.evaluate(run, frame, out=tmp_path / "check")["learned"] == 48
    assert (tmp_path / "check/report.html").exists()
    with pytest.raises(TypeError, match="a path or a data frame"):
        apoc.decide(run, [1, 2])


@pytest.mark.parametrize("library", [pd, pl])
def test_an_estimator_explains_as_the_command_does(library, frame, cli, tmp_path):
    model = apoc.Estimator(apoc.TopK(2, "min"), data=DATA, loss="l2", **QUICK).fit(frame)
    model.save(tmp_path / "model.safetensors")
    frame.tail(6).to_csv(tmp_path / "new.csv", index=False)
    ours = model.decisions(library.read_csv(tmp_path / "new.csv"), explain=True)
    theirs = pd.read_csv(io.BytesIO(cli("decide", "model.safetensors", "new.csv", "--explain")))
    assert list(ours.columns) == list(theirs.columns)
    assert list(ours["high"]) == pytest.approx(list(theirs.high))
    assert list(ours["reason_1"]) == list(theirs.reason_1) and "wind" in set(theirs.reason_1)


def test_guards_are_logged_listed_or_raised(frame, caplog, tmp_path):
    model = apoc.Estimator(apoc.TopK(2, "min"), data=DATA, loss="l2", **QUICK).fit(frame)
    healthy = frame.tail(6).assign(day=60).drop(columns="price")
    model.decisions(healthy, strict=True)
    assert not caplog.records
    broken = healthy.assign(wind=0.0)
    for method in (model.predict, model.decide, model.decisions):
        with pytest.raises(ValueError, match="constant-column"):
            method(broken)
        assert len(method(broken, allow="all")) == 6
    assert "`wind` is 0 in every row" in caplog.text
    with pytest.raises(ValueError, match="no warning's code"):
        model.decide(broken, allow=["wind"])
    model.save(tmp_path / "model.safetensors")
    both = pd.concat([healthy, broken.assign(day=61)])
    [refused] = apoc.decide(tmp_path / "model.safetensors", both)["undecided"]
    assert (refused["instance"], refused["code"]) == ("61", "constant-column")
    allowed = apoc.decide(tmp_path / "model.safetensors", broken, allow=["constant-column"])
    [warning] = allowed["warnings"]
    assert (warning["code"], warning["column"]) == ("constant-column", "wind")


def test_history_may_be_a_frame_and_an_estimator_knows_what_it_learned_from(frame):
    data = {**DATA, "history": True, "delay": 1}
    past, later = frame[frame.day < 45], frame[frame.day == 45].drop(columns="price")
    model = apoc.Estimator(apoc.TopK(2, "min"), data=data, loss="l2", **QUICK).fit(past)
    apart = model.decisions(later, history=past, strict=True)
    assert apart.equals(model.decisions(pd.concat([past, later])))
    result = model.evaluate(frame, unseen=True)
    assert result["decisions"] == 15 and result["evidence"]["against"] == "rule"


def test_the_rows_of_arrays_are_known_by_their_values_and_have_no_age(caplog):
    x, c = arrays(400)
    model = apoc.Estimator(apoc.TopK(2, "min"), loss="l2", **QUICK).fit(x[:100], c[:100])
    assert model.evaluate(x[50:120], c[50:120])["learned"] == 50
    caplog.clear()
    model.decide(x)
    assert "older" not in caplog.text
