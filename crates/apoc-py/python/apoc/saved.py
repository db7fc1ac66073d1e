"""The command line's `decide` and `evaluate`, for a saved model."""

import json
from typing import Any

from . import _native, _tables
from ._arguments import FilePath, to_json, whole
from .problems import Custom


def decide(
    model: FilePath,
    rows: Any,
    *,
    history: Any = None,
    explain: bool = False,
    strict: bool = False,
    solver: Custom | None = None,
) -> dict[str, Any]:
    """Gives what `apoc decide --json` prints, with the guards' findings under `warnings`.

    `model` is a model file or a run folder. `rows` and `history` are files or data frames.
    With `strict`, any warning is a `ValueError`.
    """
    flags = to_json({"partial": True, "explain": bool(explain), "strict": bool(strict)})
    past = None if history is None else as_rows(history)
    return dict(json.loads(_native.Model.open(model).decide(as_rows(rows), past, solver, flags)))


def evaluate(
    model: FilePath,
    rows: Any,
    *,
    forecast: str | None = None,
    last: int | None = None,
    unseen: bool = False,
    out: FilePath | None = None,
    force: bool = False,
    solver: Custom | None = None,
) -> dict[str, Any]:
    """Gives what `apoc evaluate --json` prints. `rows` have their targets."""
    flags = {
        "model": model,
        "forecast": forecast,
        "last": None if last is None else whole("last", last, 1),
        "unseen": bool(unseen),
        "out": out,
        "force": bool(force),
    }
    opened = _native.Model.open(model)
    return dict(json.loads(opened.evaluate(as_rows(rows), solver, to_json(flags))))


def as_rows(rows: Any) -> FilePath | _tables.Table:
    """A frame as its columns, and a path as it is."""
    if _tables.is_frame(rows):
        return _tables.from_frame(rows, None, "")
    if isinstance(rows, str) or hasattr(rows, "__fspath__"):
        return rows
    raise TypeError(f"the rows are a {type(rows).__name__}; give a path or a data frame")
