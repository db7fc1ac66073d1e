"""Trials as Dask tasks. The job itself, and its journal, stay with the client."""

import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import WorkerPlugin, get_worker

from . import _native
from ._arguments import to_json
from ._tables import Tables
from .problems import Custom

# The most trials that wait on the cluster at once. Each holds a sleeping thread of the client.
IN_FLIGHT = 256
_LOADING = threading.Lock()


class Data(WorkerPlugin):
    """A job's data. The scheduler gives a plugin once to each worker, even one that joins late."""

    def __init__(
        self, config: _native.Config, tables: Tables, solver: Custom | None, is_backtest: bool
    ) -> None:
        self.name, self.version = f"apoc-{uuid.uuid4().hex}", _native.__version__
        self.config, self.tables, self.solver = config.resolved(), tables, solver
        self.is_backtest = is_backtest
        self.files: dict[str, list[bytes]] = {}
        self.worker: _native.Worker | None = None
        for key, path in config.files():
            # A trial carries its own loss.
            if key == "loss.from" or (key == "data.path" and tables[0] is not None):
                continue
            if not path.is_file():
                raise ValueError(f"{path}: {key} must be a file to go to a cluster; check the path")
            self.files.setdefault(key, []).append(path.read_bytes())

    def load(self) -> _native.Worker:
        if self.version != _native.__version__:
            raise RuntimeError(f"a worker has apoc {_native.__version__}, not {self.version}")
        with _LOADING:
            if self.worker is None:
                with tempfile.TemporaryDirectory() as folder:
                    moved = []
                    for key, contents in self.files.items():
                        for number, own in enumerate(contents):
                            Path(folder, f"{key}-{number:08}").write_bytes(own)
                        path = f"{key}-*" if len(contents) > 1 else f"{key}-{0:08}"
                        moved.append(f"{key}={to_json(path)}")
                    config = _native.Config(self.config, Path(folder, "config"), moved)
                    self.worker = _native.Worker(config, self.tables, self.solver, self.is_backtest)
                self.files, self.tables = {}, (None, None)
            return self.worker

    def teardown(self, worker: Any) -> None:
        if self.worker is not None:
            self.worker.stop()


def trial(job: str, text: str) -> str:
    return str(get_worker().plugins[job].load().run(text))


def _version() -> str:
    return str(_native.__version__)


def _check_installed(client: Any) -> None:
    """The scheduler needs apoc too, since it unpickles each task."""
    for part, run in [("the scheduler", client.run_on_scheduler), ("a worker", client.run)]:
        try:
            run(_version)
        except OSError:
            raise
        except Exception as cause:  # Dask passes a worker's ImportError on as a plain one.
            remedy = "install it on the scheduler and on every worker"
            raise RuntimeError(f"{part} cannot import apoc ({cause}); {remedy}") from None


@contextmanager
def dispatch(client: Any, data: Data) -> Iterator[Callable[[str], Callable[[], str | None]]]:
    """Gives a function that submits a trial, and returns one that waits a moment for it."""
    if not hasattr(client, "register_plugin"):
        raise TypeError(f"`client` is {client!r}; give a distributed.Client")
    _check_installed(client)
    futures = set()

    def submit(text: str) -> Callable[[], str | None]:
        future = client.submit(trial, data.name, text, pure=False, retries=2)
        futures.add(future)
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())

        def wait() -> str | None:
            if not done.wait(0.1):
                return None
            futures.discard(future)
            return str(future.result())

        return wait

    try:
        # The scheduler keeps a plugin even if a worker fails to set it up.
        try:
            client.register_plugin(data, name=data.name)
        except Exception as cause:
            raise RuntimeError(f"the cluster could not take the job's data ({cause!r})") from cause
        yield submit
    finally:
        # If the cluster is gone there is nothing to tidy, and the job's own error says so.
        with suppress(Exception):
            client.cancel(list(futures))
        with suppress(Exception):
            client.unregister_worker_plugin(data.name)
