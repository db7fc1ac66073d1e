"""Checks whose errors name the argument."""

import json
import operator
import os
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
FilePath: TypeAlias = str | os.PathLike[str]


def numbers(name: str, value: Any, shapes: dict[int, str]) -> Array:
    """`value` as finite floats. `shapes` words each number of dimensions that it may have."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"`{name}` has rows of different lengths; make them equal") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"`{name}` has dtype {array.dtype}; give real numbers")
    if array.ndim not in shapes or array.size == 0:
        raise ValueError(f"`{name}` has shape {array.shape}; give {' or '.join(shapes.values())}")
    array = np.ascontiguousarray(array, dtype=np.float64)
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0]
        found = array[tuple(place)]
        raise ValueError(f"`{name}` has {found} at {place.tolist()}; NaN and inf are not allowed")
    return array


def whole(name: str, value: Any, least: int = 0) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` is {value!r}; give a whole number") from None
    if not least <= number < 2**63:
        raise ValueError(f"`{name}` is {number}; give {least} or more, below 2**63")
    return number


def thread_count(threads: int | None) -> int | None:
    return None if threads is None else whole("threads", threads, 1)


def zone_name(zone: tzinfo | None) -> str | None:
    """Such as Europe/Berlin, if `zone` is one of the world's zones."""
    # zoneinfo, pytz and dateutil each keep it in their own place.
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    name = name or getattr(zone, "_filename", "").rpartition("zoneinfo/")[2]
    return name or ("UTC" if zone is not None and zone.tzname(None) == "UTC" else None)


def to_json(settings: Any) -> str:
    """Settings as JSON, with NumPy's numbers, paths and times as plain ones, and without None."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: plain(own) for key, own in value.items() if own is not None}
        if isinstance(value, list | tuple):
            return [plain(own) for own in value]
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, datetime):
            return value.isoformat(" ").removesuffix(" 00:00:00")
        if isinstance(value, date | time):
            return value.isoformat()
        if isinstance(value, timedelta):
            return f"{value.total_seconds():f}".rstrip("0").rstrip(".") + "s"
        if isinstance(value, tzinfo):
            return zone_name(value) or str(value).removeprefix("UTC")
        return plain(value.tolist()) if hasattr(value, "tolist") else value

    return json.dumps(plain(settings), allow_nan=False)


def as_overrides(settings: str | Sequence[str] | Mapping[str, Any]) -> list[str]:
    """Each as `--set` takes it."""
    if isinstance(settings, Mapping):
        return [f"{key}={to_json(value)}" for key, value in settings.items()]
    return [settings] if isinstance(settings, str) else list(settings)
