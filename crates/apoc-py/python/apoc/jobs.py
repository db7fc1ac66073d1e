"""The command line's `search`, `train`, `compare` and `backtest`, for a config."""

import json
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, TypeAlias, TypedDict

from . import _native
from ._arguments import FilePath, as_overrides, thread_count, to_json, whole
from ._tables import Tables, from_frame
from .problems import Custom

Progress: TypeAlias = bool | Callable[[str, int, int], object] | None
Config: TypeAlias = FilePath | Mapping[str, Any]


class Options(TypedDict, total=False):
    """The keyword arguments of a job. All but the last four are the command line's flags."""

    out: FilePath | None
    seed: int
    threads: int | None
    set: Sequence[str] | Mapping[str, Any]
    force: bool
    resume: bool
    progress: Progress
    solver: Custom | None
    client: Any
    table: Any


def search(config: Config, **options: Any) -> dict[str, Any]:
    """Finds a loss and trains with it. Gives what `apoc search --json` prints.

    `config` is a TOML file, or its sections as a dict. `options` are those of `Options`.
    """
    return run("search", _load(config, options), options)


def train(config: Config, *, all: bool = False, **options: Any) -> dict[str, Any]:
    """Trains with the config's loss, on `all` the rows if asked. The rest is as for `search`."""
    return run("train-all" if all else "train", _load(config, options), options)


def compare(config: Config, **options: Any) -> dict[str, Any]:
    """Compares methods over several seeds. The arguments are those of `search`."""
    return run("compare", _load(config, options), options)


def backtest(config: Config, *, explain: bool = False, **options: Any) -> dict[str, Any]:
    """Walks through the history as the job would have run. The rest is as for `search`."""
    more = ["backtest.explain=true"] if explain else []
    return run("backtest", _load(config, options, more), options)


def _load(config: Config, options: Mapping[str, Any], more: Sequence[str] = ()) -> _native.Config:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option `{name}`; use {', '.join(Options.__annotations__)}")
    overrides = [*as_overrides(options.get("set", ())), *more]
    if isinstance(config, Mapping):
        if options.get("table") is not None:
            config = {**config, "data": {"path": "table", **config.get("data", {})}}
        return _native.Config.from_json(to_json(dict(config)), "config", overrides)
    return _native.Config.load(config, overrides)


def run(
    command: str, config: _native.Config, options: Mapping[str, Any], tables: Tables = (None, None)
) -> dict[str, Any]:
    threads, solver, submit = options.get("threads"), options.get("solver"), None
    if options.get("table") is not None:
        tables = (from_frame(options["table"], None, ""), None)
    flags = {
        "seed": whole("seed", options.get("seed", 0)),
        "threads": thread_count(threads),
        "out": options.get("out"),
        "force": bool(options.get("force")),
        "resume": bool(options.get("resume")),
    }
    with ExitStack() as stack:
        if options.get("client") is not None:
            from . import _cluster

            data = _cluster.Data(config, tables, solver, command == "backtest")
            submit = stack.enter_context(_cluster.dispatch(options["client"], data))
            flags["threads"] = flags["threads"] or _cluster.IN_FLIGHT
        progress = options.get("progress")
        if not callable(progress):
            attended = sys.stderr.isatty() or "ipykernel" in sys.modules
            progress = _Bar(attended if progress is None else progress)
            stack.callback(progress.clear)
        result = _native.run(command, config, tables, to_json(flags), progress, solver, submit)
    return dict(json.loads(result))


class _Bar:
    """One line of progress on standard error."""

    def __init__(self, shown: bool) -> None:
        self.shown, self.stage, self.line, self.started = shown, "", "", 0.0

    def __call__(self, stage: str, done: int, steps: int) -> None:
        if stage != self.stage:
            self.stage, self.started = stage, time.monotonic()
        if done > 0:
            share = min(done / max(steps, 1), 1.0)
            left = (time.monotonic() - self.started) * (1 / share - 1)
            self.write(f"{stage} [{'=' * int(30 * share):30}] {share:4.0%}, {left:.0f}s left")

    def write(self, line: str) -> None:
        if self.shown and line != self.line:
            print(
                f"\r{line:{len(self.line)}}", end="" if line else "\r", file=sys.stderr, flush=True
            )
            self.line = line

    def clear(self) -> None:
        self.write("")
