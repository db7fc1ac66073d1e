import json
import os
import signal
import subprocess
import sys
import time

import apoc
import pandas as pd
import pytest
from conftest import QUICK, arrays, examples
from distributed import Client, LocalCluster


@pytest.fixture(scope="module")
def client():
    # Dask serves a few HTTP routes even without a dashboard, so those get an address too.
    routes = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": routes}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        with Client(cluster) as client:
            yield client


def model(folder):
    return (folder / "model.safetensors").read_bytes()


def test_a_search_gives_the_local_model_and_workers_need_no_files(client, config, cli, tmp_path):
    cli("search", config, "--out", "local", "--seed", 3)

    def remove_table(stage, done, steps):
        if stage:
            (tmp_path / "history.csv").unlink(missing_ok=True)

    before = len(client.get_task_stream())
    result = apoc.search(config, client=client, out=tmp_path / "run", seed=3, progress=remove_table)
    assert model(tmp_path / "run") == model(tmp_path / "local")
    tasks = client.get_task_stream()[before:]
    assert len(tasks) >= result["trials"] and len({task["worker"] for task in tasks}) == 2
    plugins = client.run(lambda dask_worker: [own for own in dask_worker.plugins if "apoc" in own])
    assert list(plugins.values()) == [[], []]


def test_a_pattern_and_a_frame_reach_the_workers(client, config, frame, tmp_path):
    apoc.search(config, out=tmp_path / "local")
    for part, rows in frame.groupby(frame.day // 5):
        rows.to_csv(tmp_path / f"part-{part:02}.csv", index=False)
    apoc.search(config, client=client, out=tmp_path / "run", set={"data.path": "part-*.csv"})
    assert model(tmp_path / "run") == model(tmp_path / "local")

    start = pd.Timestamp("2024-03-24", tz="Europe/Berlin")
    hours = frame.assign(day=start + pd.to_timedelta(frame.index, unit="h"))
    hours = hours.assign(slot=(frame.index % 5).astype("category")).head(15 * 24 - 1)
    data = {"instance": "day", "period": "day", "target": "price"}
    local, remote = (
        apoc.Estimator(apoc.TopK(2, "min"), data=data, client=own, **QUICK).fit(hours)
        for own in (None, client)
    )
    assert (local.predict(hours) == remote.predict(hours)).all()


def test_a_time_limit_ends_the_trials_on_the_workers(client, config, tmp_path):
    endless = {"train.epochs": 10**8, "train.patience": 0, "search.time_limit": 3}
    endless["model.kind"] = "mlp"
    result = apoc.search(config, client=client, out=tmp_path / "run", set=endless)
    assert result["timed_out"] and result["hardly_trained"] and result["baseline"]["test"]


def test_a_killed_worker_changes_nothing(client, config, tmp_path):
    apoc.search(config, out=tmp_path / "local")
    victims = list(client.run(os.getpid).values())[:1]

    def kill_midway(stage, done, steps):
        if victims and done > steps / 4:
            os.kill(victims.pop(), signal.SIGKILL)

    apoc.search(config, client=client, out=tmp_path / "run", progress=kill_midway)
    assert not victims and model(tmp_path / "run") == model(tmp_path / "local")
    client.wait_for_workers(2)


def test_a_comparison_and_an_estimator_match_local_ones(client, config):
    settings = {"compare.seeds": 2, "compare.methods": ["l2", "pfy"]}
    results = [apoc.compare(config, set=settings, client=own)["methods"] for own in (None, client)]
    assert [own["test"] for own in results[0]] == [own["test"] for own in results[1]]

    x, c = arrays()
    for problem in [
        apoc.Knapsack([3, 4] * 3, 7),
        apoc.Selection([{"per": "side", "exactly": 1}], "min", {"side": [*"aabbcc"]}),
        apoc.Schedule(3, "min", max_runs=2, start_cost=1),
        apoc.Storage(2, 1, efficiency=0.9, wear_cost=1),
        apoc.Custom(lambda c: c == c.max(), "max"),
    ]:
        local, remote = (
            apoc.Estimator(problem, loss="spo-plus", client=own, **QUICK).fit(x, c).predict(x)
            for own in (None, client)
        )
        assert (local == remote).all()


def test_a_back_test_gives_the_local_decisions(client, config, cli, tmp_path):
    plan = ["backtest.every=8", "backtest.search_every=2"]
    cli("backtest", config, "--out", "local", *(f"--set={own}" for own in plan))
    before = len(client.get_task_stream())
    result = apoc.backtest(config, client=client, out=tmp_path / "run", set=plan)
    assert result["refits"] == 4 and len(client.get_task_stream()) > before
    for name in ["decisions.csv", "baselines.csv"]:
        assert (tmp_path / "run" / name).read_bytes() == (tmp_path / "local" / name).read_bytes()


def test_the_command_is_interrupted_and_resumed_on_or_off_the_cluster(
    client, config, cli, tmp_path
):
    cli("search", config, "--out", "local")
    program = [sys.executable, "-m", "apoc.command"]
    command = [*program, "search", config, "--scheduler", client.scheduler.address, "--out"]
    for name in ["here", "there"]:
        running = subprocess.Popen([*command, tmp_path / name], stderr=subprocess.PIPE, text=True)
        journal = tmp_path / name / "journal.jsonl"
        while running.poll() is None and not (journal.exists() and journal.stat().st_size > 9000):
            time.sleep(0.005)
        running.terminate()
        assert "--resume" in running.communicate()[1] and running.returncode == 130
    cli("search", config, "--out", "here", "--resume")
    printed = subprocess.run([*command, tmp_path / "there", "--resume"], capture_output=True)
    assert json.loads(printed.stdout)["trials"] > 0
    assert model(tmp_path / "here") == model(tmp_path / "there") == model(tmp_path / "local")


def test_the_manuals_example_runs(client, in_examples):
    [code] = examples("guide/cluster.md")
    scope = {}
    exec(code.replace("tcp://scheduler:8786", client.scheduler.address), scope)
    assert scope["result"]["trials"] > 0 and (in_examples / "runs/charging/report.html").exists()


def test_a_plugin_that_fails_to_set_up_is_removed(client, config, monkeypatch):
    from apoc import _cluster

    class Unloadable(_cluster.Data):
        def setup(self, worker):
            raise OSError("no room")

    monkeypatch.setattr(_cluster, "Data", Unloadable)
    with pytest.raises(RuntimeError, match="no room"):
        apoc.search(config, client=client)
    plugins = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.worker_plugins))
    assert not [name for name in plugins if "apoc" in name]
