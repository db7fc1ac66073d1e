"""Arrays and data frames as columns, from which the native half makes a table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from numbers import Number
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._arguments import Array, numbers, zone_name

TARGET = "c"


class Column(NamedTuple):
    """Floats with NaN for a gap, or texts with "" for one."""

    name: str
    cells: Array | list[str]
    # The texts are numbers, written with a decimal point.
    is_numeric: bool = False
    is_categorical: bool = False
    zone: str | None = None


Table: TypeAlias = list[Column]
# What stands for the files of `data.path` and `data.items`, if anything does.
Tables: TypeAlias = tuple[Table | None, Table | None]


def is_polars(value: Any) -> bool:
    return hasattr(value, "write_csv") and hasattr(value, "get_columns")


def is_frame(value: Any) -> bool:
    return is_polars(value) or (hasattr(value, "iloc") and hasattr(value, "columns"))


def names(frame: Any) -> list[str]:
    return spelled(frame.columns)


def spelled(labels: Iterable[Any]) -> list[str]:
    return [_name(label) for label in labels]


def _name(label: Any) -> str:
    """The levels of a stacked label are joined, as the rows of a file's header are."""
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(str(part) for part in parts if str(part))


def _check_rows(X: Any, y: Any) -> None:
    is_indexed = hasattr(X, "iloc") and hasattr(y, "iloc")
    if is_indexed and len(X) == len(y) and not X.index.equals(y.index):
        raise ValueError("`y` has another index than `X`; align them, or give `y.to_numpy()`")


def arrays(X: Any, y: Any) -> tuple[Array, Array | None]:
    _check_rows(X, y)
    shapes = {2: "(instances, features)", 3: "(instances, items, features)"}
    values, is_gap = _matrix("X", X)
    _check_features(values)
    x = numbers("X", values if is_gap is None else np.where(is_gap, 0, values), shapes)
    if is_gap is not None:
        x = np.where(is_gap, np.nan, x)
    if y is None:
        return x, None
    c = numbers("y", _matrix("y", y)[0], {2: "(instances, items)"})
    if x.shape[:-1] != c.shape[: x.ndim - 1]:
        raise ValueError(f"`y` has shape {c.shape}, which does not fit `X` of shape {x.shape}")
    return x, c


def _matrix(name: str, value: Any) -> tuple[Any, Any]:
    """`value` as an array, whatever mix of types it has, and where a frame's nulls are."""
    if hasattr(value, "toarray"):
        raise TypeError(f"`{name}` is sparse; give `{name}.toarray()`")
    if not is_frame(value) or 0 in value.shape:
        return _plain(name, value), None
    columns = value.get_columns() if is_polars(value) else [own for _, own in value.items()]
    values, gaps = zip(*(_floats(name, series) for series in columns), strict=True)
    return np.column_stack(values), np.column_stack(gaps)


def _plain(name: str, value: Any) -> Any:
    """An array of Python's own numbers as floats, and anything else as it is."""
    is_boxed = isinstance(value, np.ndarray) and value.dtype == object
    if not is_boxed or any(isinstance(cell, str | bytes) for cell in value.flat):
        return value
    try:
        return value.astype(np.float64)
    except TypeError as cause:
        raise TypeError(f"`{name}` has cells that are not numbers: {cause}") from None


def _check_features(x: Any) -> None:
    """The mistakes that scikit-learn has standard words for."""
    if not isinstance(x, np.ndarray):
        return
    if x.dtype.kind == "c":
        raise ValueError("Complex data not supported; give `X` as real numbers")
    if x.ndim == 1:
        raise ValueError(f"`X` has shape {x.shape}. Reshape your data to (instances, features)")
    if x.ndim == 2 and x.shape[1] == 0:
        raise ValueError(
            f"`X` has 0 feature(s) (shape={x.shape}) while a minimum of 1 is required."
        )


def _floats(name: str, series: Any) -> tuple[Any, Any]:
    """A column as floats, and its nulls. NaN is no null, in a column that has none of its own."""
    if hasattr(series, "is_null"):
        if series.dtype.is_numeric() or type(series.dtype).__name__ == "Boolean":
            return series.cast(float).to_numpy(), series.is_null().to_numpy()
    elif (series := _dense(series)).dtype.kind in "biuf":
        is_nullable = hasattr(series.dtype, "numpy_dtype")
        return series.to_numpy(np.float64, na_value=np.nan), series.isna().to_numpy() & is_nullable
    if (values := _plain(name, np.asarray(series))).dtype.kind not in "biuf":
        raise TypeError(
            f"`{name}` has columns that are not numbers, such as `{series.name}`; encode them, or "
            'for a row per item give data={"instance": ...}'
        )
    return values, np.zeros(len(values), bool)


def from_arrays(x: Array, c: Array | None, items: Sequence[str]) -> Table:
    """A row per instance, with the columns that an .npz archive of `x` and `c` has."""
    features = range(x.shape[-1])
    if x.ndim == 2:
        table = [Column(f"x_{feature}", x[:, feature]) for feature in features]
    else:
        table = [
            Column(f"x{feature}_{item}", x[:, at, feature])
            for feature in features
            for at, item in enumerate(items)
        ]
    if c is not None:
        table += [Column(f"{TARGET}_{item}", c[:, at]) for at, item in enumerate(items)]
    return table


def from_list(X: Any, y: Any, target: str) -> Table:
    """A row per item, from a frame or from an array of (items, features)."""
    if is_frame(X):
        return from_frame(X, y, target)
    x = arrays(X, None)[0]
    if x.ndim != 2:
        raise ValueError(f"`X` has shape {x.shape}; for one value per row, give (items, features)")
    return _with_target(from_arrays(x, None, ()), len(x), y, target)


def _with_target(table: Table, rows: int, y: Any, target: str) -> Table:
    if y is None:
        return table
    values = numbers("y", y, {1: "one value per row of `X`"})
    if len(values) != rows:
        raise ValueError(f"`y` has {len(values)} values, but `X` has {rows} rows")
    return [column for column in table if column.name != target] + [Column(target, values)]


def cells(table: Any) -> dict[str, list[Any]]:
    """The columns of a frame, or of a dict of sequences, with "" for a gap."""
    if is_frame(table):
        table = {column.name: column.cells for column in from_frame(table, None, "")}
    return {
        name: ["" if cell is None or cell != cell else cell for cell in column]
        for name, column in table.items()
    }


def from_lists(columns: Mapping[str, Sequence[Any]]) -> Table:
    return [Column(name, [str(cell) for cell in cells]) for name, cells in columns.items()]


def from_frame(X: Any, y: Any, target: str) -> Table:
    """The frame's columns, after the named levels of its index, with any `y` as `target`."""
    if not is_frame(X):
        raise TypeError("`X` must be a data frame, since this model reads its columns by name")
    if is_polars(X):
        table = [_from_polars(series) for series in X.get_columns()]
    else:
        table = [
            _from_pandas(_name(name), X.index.get_level_values(level).to_series())
            for level, name in enumerate(X.index.names)
            if name is not None and _name(name) not in names(X)
        ]
        table += [_from_pandas(_name(name), series) for name, series in X.items()]
    _check_rows(X, y)
    return _with_target(table, len(X), y, target)


def _dense(series: Any) -> Any:
    return series.sparse.to_dense() if hasattr(series, "sparse") else series


def _seconds(duration: timedelta) -> str:
    return str(duration / timedelta(seconds=1)).removesuffix(".0")


def _from_pandas(name: str, series: Any) -> Column:
    series = _dense(series)
    dtype = series.dtype
    if dtype.kind == "f" and dtype.itemsize == 8:
        return Column(name, series.to_numpy(np.float64, na_value=np.nan))
    if dtype.name == "category":
        codes, values = series.cat.codes.to_numpy(), series.cat.categories
    elif dtype.kind == "f":
        # An index cannot hold every size of float, and a narrow one has its own shortest spelling.
        narrow = series.to_numpy(getattr(dtype, "numpy_dtype", dtype), na_value=np.nan)
        return Column(name, ["" if text == "nan" else text for text in map(str, narrow)], True)
    else:
        try:
            codes, values = series.factorize()
        except TypeError:
            codes, values = series.map(str, na_action="ignore").factorize()
    is_time = values.dtype.kind == "M"
    is_duration = all(isinstance(value, timedelta) for value in values)
    spell: Callable[[Any], str] = _seconds if is_duration else str
    # Arrow's dates, unlike its timestamps, have no zone to ask for.
    zone = getattr(values[0], "tzinfo", None) if is_time and len(values) else None
    # A missing cell has the code -1.
    texts = np.array([*(values.astype(str) if is_time else map(spell, values)), ""], dtype=object)
    return Column(
        name,
        texts[codes].tolist(),
        is_numeric=is_duration or all(isinstance(value, Number) for value in values),
        is_categorical=dtype.name == "category",
        zone=zone_name(zone),
    )


def _from_polars(series: Any) -> Column:
    name, dtype = series.name, series.dtype
    kind, zone = type(dtype).__name__, getattr(dtype, "time_zone", None)
    if kind == "Float64":
        return Column(name, series.to_numpy())
    if kind == "Duration":
        cells = ["" if cell is None else _seconds(cell) for cell in series.to_list()]
        return Column(name, cells, True)
    if kind == "Datetime" and zone is not None:
        texts = series.dt.to_string("%Y-%m-%d %H:%M:%S%.f%:z")
    elif kind == "Datetime":
        is_days = (series.dt.truncate("1d") == series).all()
        texts = series.dt.to_string("%Y-%m-%d" if is_days else "%Y-%m-%d %H:%M:%S%.f")
    elif dtype.is_numeric() or kind in ("String", "Categorical", "Enum", "Date"):
        texts = series.cast(str)
    else:
        return Column(name, ["" if cell is None else str(cell) for cell in series.to_list()])
    is_categorical = kind in ("Categorical", "Enum")
    return Column(name, texts.fill_null("").to_list(), dtype.is_numeric(), is_categorical, zone)


def to_frame(columns: Mapping[str, Sequence[Any]], like: Any) -> Any:
    """A frame of the same library as `like`, or else the columns as they are."""
    return type(like)(columns) if is_frame(like) else columns
