"""One search with trials of about a second, on two Dask workers or on two threads."""

import time
from contextlib import ExitStack
from pathlib import Path

import apoc
from distributed import Client, LocalCluster

SETTINGS = [
    "train.epochs=6",
    "train.patience=0",
    "train.fixed_rate=true",
    "search.gamma=1",
    "search.rounds=3",
    "search.trial_share=1",
]


def search(root: Path, side: str) -> tuple[float, float]:
    with ExitStack() as stack:
        client = None
        if side == "dask":
            routes = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
            local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": routes}
            workers = stack.enter_context(LocalCluster(n_workers=2, threads_per_worker=1, **local))
            client = stack.enter_context(Client(workers))
        started = time.perf_counter()
        config, threads = root / "configs/paper/energy.toml", None if client else 2
        result = apoc.search(config, set=SETTINGS, client=client, threads=threads, progress=False)
        return time.perf_counter() - started, result["validation"]["mean"]
