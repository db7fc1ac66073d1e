"""Arrays and data frames become files, which the command line's own reader then reads."""

import csv
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ._arguments import Array, numbers

TARGET = "c"


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder that no error mentions, so that the file `X` reads as the argument."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        except (ValueError, RuntimeError) as error:
            if error.args and folder in str(error.args[0]):
                hidden = re.escape(folder) + r".(Estimator(, line \d+)?: )?"
                error.args = (re.sub(hidden, "", str(error.args[0])),)
            raise


def is_frame(value: Any) -> bool:
    return hasattr(value, "to_csv") and hasattr(value, "columns")


def _check_rows(X: Any, y: Any) -> None:
    if is_frame(X) and hasattr(y, "iloc") and len(X) == len(y) and not X.index.equals(y.index):
        raise ValueError("`y` has another index than `X`; align them, or give `y.to_numpy()`")


def arrays(X: Any, y: Any) -> tuple[Array, Array | None]:
    _check_rows(X, y)
    if is_frame(X) and np.asarray(X).dtype == object:
        raise TypeError(
            '`X` has columns that are not numbers; for a row per item, give data={"instance": ...}'
        )
    x = numbers("X", X, {2: "(instances, features)", 3: "(instances, items, features)"})
    if y is None:
        return x, None
    c = numbers("y", y, {2: "(instances, items)"})
    if x.shape[:-1] != c.shape[: x.ndim - 1]:
        raise ValueError(f"`y` has shape {c.shape}, which does not fit `X` of shape {x.shape}")
    return x, c


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def write_arrays(path: Path, x: Array, c: Array | None, items: Sequence[str] | None) -> None:
    """One row per instance. An archive can only number its items, so named ones take a CSV."""
    if items is None:
        with path.open("wb") as file:
            np.savez(file, x=x) if c is None else np.savez(file, x=x, c=c)
        return
    features = range(x.shape[-1])
    if x.ndim == 2:
        header = [f"x_{feature}" for feature in features]
    else:
        header = [f"x{feature}_{item}" for item in items for feature in features]
    rows = x.reshape(len(x), -1)
    if c is not None:
        header, rows = header + [f"{TARGET}_{item}" for item in items], np.hstack([rows, c])
    write_csv(path, header, rows.tolist())


def write_frame(path: Path, X: Any, y: Any, target: str) -> None:
    if not is_frame(X):
        raise TypeError("`X` must be a data frame, since this model reads its columns by name")
    if y is not None:
        _check_rows(X, y)
        values = numbers("y", y, {1: "one value per row of `X`"})
        if len(values) != len(X):
            raise ValueError(f"`y` has {len(values)} values, but `X` has {len(X)} rows")
        X = X.assign(**{target: values})
    X.to_csv(path, index=any(name is not None and name not in X for name in X.index.names))
