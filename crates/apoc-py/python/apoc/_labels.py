"""The column names of the frames that an estimator was fitted on, and their place in its file."""

import json
import logging
import os
from pathlib import Path
from typing import Any, TypeAlias

from . import _native, _tables
from ._arguments import FilePath

# The names in `X` and in `y`, for whichever was a frame.
Labels: TypeAlias = dict[str, list[Any]]
_VERSION = 1


def of(X: Any, y: Any) -> Labels:
    return {name: list(own.columns) for name, own in [("X", X), ("y", y)] if _tables.is_frame(own)}


def check(trained: Labels, X: Any, y: Any) -> None:
    """Refuses a frame that is read by position, unless its columns are those of training."""
    given = of(X, y)
    for name in given.keys() & trained.keys():
        if _tables.spelled(given[name]) != _tables.spelled(trained[name]):
            raise ValueError(
                f"`{name}` has the columns {given[name]}, but training had {trained[name]}; give "
                "those, in that order"
            )
    if "X" not in given and are_names(trained.get("X")):
        logging.getLogger("apoc").warning("`X` has no column names, so their order is not checked")


def are_names(labels: list[Any] | None) -> bool:
    return labels is not None and all(isinstance(label, str) for label in labels)


def add_to_file(path: FilePath, labels: Labels) -> None:
    plain = {
        name: [label if type(label) is int else _tables.spelled([label])[0] for label in own]
        for name, own in labels.items()
    }
    text = json.dumps({"version": _VERSION, "columns": plain})
    draft = Path(f"{os.fspath(path)}.{os.getpid()}.partial")
    try:
        draft.write_bytes(_native.with_labels(Path(path).read_bytes(), text.encode()))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def from_file(path: FilePath) -> Labels:
    """None are in a run folder, or in a model that the command wrote."""
    text = _native.labels(Path(path).read_bytes()) if Path(path).is_file() else None
    if text is None:
        return {}
    try:
        stored = json.loads(text)
        if stored["version"] == _VERSION:
            return dict(stored["columns"])
    except (ValueError, KeyError):
        raise ValueError(f"{path}: its column names are damaged; save the model again") from None
    raise ValueError(f"{path}: its column names are in a newer format; install a newer apoc")
