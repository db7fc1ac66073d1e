"""What a call leaves behind, in this process and on a cluster."""

import subprocess
import sys
from contextlib import ExitStack

import apoc
import pytest
from conftest import ROOT
from distributed import Client

FORK = """
import multiprocessing, os, sys, time
import apoc
from conftest import QUICK, arrays

def threads():
    return len(os.listdir("/proc/self/task"))

x, c = arrays()
before = threads()
model = apoc.Estimator(apoc.TopK(2, "min"), loss="l2", threads=1, **QUICK).fit(x, c)
score = model.score(x, c)
while threads() > before:
    time.sleep(0.01)
same = lambda: sys.exit(model.score(x, c) != score)
child = multiprocessing.get_context("fork").Process(target=same, daemon=True)
child.start()
child.join(60)
sys.exit(child.exitcode != 0)
"""
SERVE = """
import asyncio, sys, distributed
part, file, lacking = sys.argv[1:]
if part == lacking:
    sys.modules["apoc"] = None

async def serve():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_file": file}
    async with getattr(distributed, part)(port=0, dashboard=False, **options) as server:
        await server.finished()

asyncio.run(serve())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_scoring_leaves_no_thread_and_works_after_a_fork():
    folder = ROOT / "crates/apoc-py/tests"
    subprocess.run([sys.executable, "-c", FORK], cwd=folder, check=True, timeout=120)


@pytest.mark.parametrize("lacking", ["Scheduler", "Worker"])
def test_a_cluster_without_apoc_is_named_and_keeps_no_plugin(lacking, config, tmp_path):
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        for part in ["Scheduler", "Worker"]:
            command = [sys.executable, "-c", SERVE, part, file, lacking]
            stack.callback(stack.enter_context(subprocess.Popen(command, cwd=tmp_path)).kill)
        client = stack.enter_context(Client(scheduler_file=str(file), timeout=120))
        client.wait_for_workers(1)
        with pytest.raises(RuntimeError, match=f"{lacking.lower()} cannot import apoc"):
            apoc.search(config, client=client)
        assert not client.run_on_scheduler(
            lambda dask_scheduler: [n for n in dask_scheduler.worker_plugins if "apoc" in n]
        )
