"""The command line's `decide` and `evaluate`, for a saved model."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _native, _tables
from ._arguments import FilePath, as_overrides, thread_count, to_json, whole
from .problems import Custom

Allowed = str | Sequence[str]
Changes = str | Sequence[str] | Mapping[str, Any]
Plans = FilePath | Sequence[FilePath]


def decide(
    model: FilePath,
    rows: Any,
    *,
    history: Any = None,
    explain: bool = False,
    strict: bool = False,
    allow: Allowed = (),
    set: Changes = (),
    known: bool = False,
    start: str | None = None,
    plan: Plans = (),
    solver: Custom | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Gives what `apoc decide --json` prints, with the guards' findings under `warnings`.

    `model` is a model file or a run folder. `rows` and `history` are files or data frames.
    An instance whose input is broken is listed under `undecided`, unless `allow` has its code or is
    `"all"`. If none is decided, or with `strict` on any warning, that is a `ValueError`.

    `set`, `known` and `plan` are the flags of those names, and `start` is `--from`.
    """
    switches = {"partial": True, "explain": bool(explain), "strict": bool(strict)}
    changes = as_changes(set, known, start, plan) | {"threads": thread_count(threads)}
    flags = to_json({**switches, **changes, "allow": as_codes(allow)})
    past = None if history is None else as_rows(history)
    return dict(json.loads(_native.Model.open(model).decide(as_rows(rows), past, solver, flags)))


def evaluate(
    model: FilePath,
    rows: Any,
    *,
    forecast: str | None = None,
    plans: FilePath | None = None,
    last: int | None = None,
    unseen: bool = False,
    out: FilePath | None = None,
    force: bool = False,
    solver: Custom | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Gives what `apoc evaluate --json` prints. `rows` have their targets."""
    flags = {
        "model": model,
        "forecast": forecast,
        "plans": plans,
        "last": None if last is None else whole("last", last, 1),
        "unseen": bool(unseen),
        "out": out,
        "force": bool(force),
        "threads": thread_count(threads),
    }
    opened = _native.Model.open(model)
    return dict(json.loads(opened.evaluate(as_rows(rows), solver, to_json(flags))))


def as_codes(allow: Allowed) -> list[str]:
    """A list of warning codes, which a text gives as `--allow` does."""
    return allow.split(",") if isinstance(allow, str) else list(allow)


def as_changes(settings: Changes, known: bool, start: str | None, plan: Plans) -> dict[str, Any]:
    """The flags for what differs on the day, and for the plan's files."""
    plans = list(plan) if isinstance(plan, list | tuple) else [plan]
    first = None if start is None else str(start)
    return {"set": as_overrides(settings), "known": bool(known), "start": first, "plan": plans}


def as_rows(rows: Any) -> FilePath | _tables.Table:
    """A frame as its columns, and a path as it is."""
    if _tables.is_frame(rows):
        return _tables.from_frame(rows, None, "")
    if isinstance(rows, str) or hasattr(rows, "__fspath__"):
        return Path(rows)
    raise TypeError(f"the rows are a {type(rows).__name__}; give a path or a data frame")


def as_columns(rows: Sequence[Mapping[str, Any]], explain: bool) -> dict[str, list[Any]]:
    """The columns of `apoc decide`'s CSV, from the rows of its JSON."""
    plain, explained = ["instance", "item", "prediction", "decision"], ["forecast", "low", "high"]
    given = dict.fromkeys(key for row in rows for key in row)
    settings = [key for key in given if key not in (*plain, *explained, "reasons")]
    keys = plain + settings + explain * explained
    columns = {key: [row.get(key) for row in rows] for key in keys}
    for rank in range(3 if explain else 0):
        reasons = (row.get("reasons", [])[rank:] for row in rows)
        columns[f"reason_{rank + 1}"] = [own[0]["column"] if own else None for own in reasons]
    return columns
