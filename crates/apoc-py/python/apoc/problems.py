"""Optimisation problems, solved a batch at a time."""

import json
import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _pyepo, _tables
from ._arguments import Array, FilePath, numbers, to_json, whole

_SHAPES = {1: "(items,)", 2: "(instances, items)"}


class Solutions(NamedTuple):
    """The best decision for each row of values."""

    decisions: Array
    objectives: Array
    proven: NDArray[np.bool_]


class Problem(ABC):
    """The rules of a decision, and what it costs or earns under the items' values."""

    _size: int | None = None

    @abstractmethod
    def _pose(self, size: int) -> _native.Problem: ...

    @abstractmethod
    def _section(self) -> dict[str, Any]:
        """A config's `[problem]`."""

    def _section_for(self, target: str) -> dict[str, Any]:
        """The same, where the values are the column `target`."""
        return self._section()

    def _item_columns(self) -> dict[str, Sequence[Any]]:
        """The columns that `_section` names."""
        return {}

    def _check_size(self, name: str, size: int) -> int:
        if self._size not in (None, size):
            raise ValueError(f"`{name}` has {size} items per row, but the problem has {self._size}")
        return size

    def _batches(self, predicted: ArrayLike, true: ArrayLike) -> tuple[Array, Array]:
        guess, truth = numbers("predicted", predicted, _SHAPES), numbers("true", true, _SHAPES)
        if guess.shape != truth.shape:
            raise ValueError(f"`predicted` has shape {guess.shape}, but `true` has {truth.shape}")
        size = self._check_size("predicted", guess.shape[-1])
        return guess.reshape(-1, size), truth.reshape(-1, size)

    def solve(self, values: ArrayLike) -> Solutions:
        """Solves each row of `values`, or the one vector."""
        array = numbers("values", values, _SHAPES)
        size, rows = self._check_size("values", array.shape[-1]), array.shape[:-1]
        decisions, objectives, proven = self._pose(size).solve(array.reshape(-1, size))
        return Solutions(
            decisions.reshape(array.shape), objectives.reshape(rows), np.reshape(proven, rows)
        )

    def regret(self, predicted: ArrayLike, true: ArrayLike) -> Array:
        """For each row, how much worse than the best it is to decide by `predicted`."""
        guess, truth = self._batches(predicted, true)
        return self._pose(guess.shape[1]).regret(guess, truth).reshape(np.shape(true)[:-1])

    def __deepcopy__(self, memo: Any) -> "Problem":
        # It never changes, and a solver inside it may not be copyable.
        return self


def _sense(sense: str) -> str:
    if sense not in ("min", "max"):
        raise ValueError(f'`sense` is {sense!r}; give "min" or "max"')
    return sense


class TopK(Problem):
    """Take the `k` smallest or largest values. `k` may be a share, like "5%"."""

    def __init__(self, k: int | str, sense: str) -> None:
        is_share = isinstance(k, str) and k.endswith("%")
        self.k, self.sense = k if is_share else whole("k", k), _sense(sense)

    def _pose(self, size: int) -> _native.Problem:
        if isinstance(self.k, str):
            return _native.Problem.declared(to_json(self._section()), [], size)[0]
        return _native.Problem.top_k(size, self.k, self.sense)

    def _section(self) -> dict[str, Any]:
        return {"kind": "top-k", "k": self.k, "sense": self.sense}


class Knapsack(Problem):
    """Take the items of most value whose `weights` sum to at most `capacity`."""

    def __init__(self, weights: ArrayLike, capacity: float) -> None:
        self.weights, self.capacity = numbers("weights", weights, {1: "(items,)"}), float(capacity)
        self._size = len(self.weights)
        self._pose(self._size)

    def _pose(self, size: int) -> _native.Problem:
        return _native.Problem.knapsack(self.weights.tolist(), self.capacity)

    def _section(self) -> dict[str, Any]:
        return {"kind": "knapsack", "weight": "weight", "capacity": self.capacity}

    def _item_columns(self) -> dict[str, Sequence[Any]]:
        return {"weight": self.weights.tolist()}


class Selection(Problem):
    """Take the best amounts of items within `limits`, which are dicts as in a config.

    `items` has the columns that the limits name, with a cell per item: a dict of lists, or a frame.
    Leave it out for an `Estimator` whose frame has those columns. `most` is a number or a column's
    name. The other arguments are the config's keys of those names.
    """

    # A pickle may lack these.
    role_column: str | None = None
    roles: Sequence[Mapping[str, Any]] = ()

    def __init__(
        self,
        limits: Sequence[Mapping[str, Any]],
        sense: str,
        items: Any = None,
        *,
        role_column: str | None = None,
        roles: Sequence[Mapping[str, Any]] = (),
        amount: str = "integer",
        most: float | str | None = None,
        quantity: str | None = None,
        solver: str = "built-in",
        time_limit: float | None = None,
    ) -> None:
        if isinstance(limits, Mapping) or not all(isinstance(own, Mapping) for own in limits):
            raise TypeError(f'`limits` is {limits!r}; give a list like [{{"exactly": 11}}]')
        self.limits, self.sense = [dict(limit) for limit in limits], _sense(sense)
        self.amount, self.most, self.quantity = amount, most, quantity
        self.solver, self.time_limit = solver, time_limit
        self.role_column, self.roles = role_column, [dict(role) for role in roles]
        self.items = _tables.cells(items) if items is not None else {}
        named = _native.Problem.columns(to_json(self._section()))
        if items is None:
            return
        sizes = {len(cells) for cells in self.items.values()}
        if len(sizes) != 1:
            raise ValueError("`items` needs columns, all of one length")
        if unknown := [name for name in named if name not in self.items]:
            raise ValueError(f"`items` has no column `{unknown[0]}`; it has {list(self.items)}")
        self.items, self._size = {name: self.items[name] for name in named}, sizes.pop()
        for warning in self._declare(self._size)[1]:
            logging.getLogger("apoc").warning(warning)

    def _declare(self, size: int) -> tuple[_native.Problem, list[str]]:
        section = to_json(self._section())
        return _native.Problem.declared(section, _tables.from_lists(self.items), size)

    def _pose(self, size: int) -> _native.Problem:
        return self._declare(size)[0]

    def _section(self) -> dict[str, Any]:
        keys = "sense limits role_column roles amount quantity solver time_limit".split()
        most = {"column": self.most} if isinstance(self.most, str) else self.most
        return {"kind": "selection", "most": most, **{key: getattr(self, key) for key in keys}}

    def _item_columns(self) -> dict[str, Sequence[Any]]:
        return dict(self.items)


class ShortestPath(Problem):
    """Take the cheapest path over directed `arcs`, each a pair of nodes. The arcs are the items."""

    def __init__(
        self, arcs: Sequence[Sequence[Hashable]], source: Hashable, destination: Hashable
    ) -> None:
        if any(len(arc) != 2 for arc in arcs):
            raise ValueError("`arcs` must hold pairs of nodes")
        self.arcs = [(str(start), str(end)) for start, end in arcs]
        self.source, self.destination = str(source), str(destination)
        self._size = len(self.arcs)
        self._pose(self._size)

    def _pose(self, size: int) -> _native.Problem:
        nodes = list(dict.fromkeys(node for arc in self.arcs for node in arc))
        at = {node: position for position, node in enumerate(nodes)}
        for name, node in [("source", self.source), ("destination", self.destination)]:
            if node not in at:
                raise ValueError(f"`{name}` is {node}, which is not a node of `arcs`")
        arcs = [(at[start], at[end]) for start, end in self.arcs]
        return _native.Problem.shortest_path(nodes, arcs, at[self.source], at[self.destination])

    def _section(self) -> dict[str, Any]:
        ends = {"source": self.source, "destination": self.destination}
        return {"kind": "shortest-path", "from": "from", "to": "to", **ends}

    def _item_columns(self) -> dict[str, Sequence[Any]]:
        return {"from": [arc[0] for arc in self.arcs], "to": [arc[1] for arc in self.arcs]}


class Schedule(Problem):
    """Run in exactly `length` of the slots, which are the items in time order.

    Each run lasts at least `min_run` slots and costs `start_cost`. There are at most `max_runs`.
    No run lasts over `max_run` slots, and no time off over `max_pause`.
    """

    # A pickle may lack these.
    max_run: int | None = None
    max_pause: int | None = None

    def __init__(
        self,
        length: int,
        sense: str,
        *,
        min_run: int = 1,
        max_runs: int | None = None,
        start_cost: float = 0.0,
        max_run: int | None = None,
        max_pause: int | None = None,
    ) -> None:
        self.length, self.sense = whole("length", length), _sense(sense)
        self.min_run, self.start_cost = whole("min_run", min_run), float(start_cost)
        self.max_runs = None if max_runs is None else whole("max_runs", max_runs)
        self.max_run = None if max_run is None else whole("max_run", max_run)
        self.max_pause = None if max_pause is None else whole("max_pause", max_pause)

    def _pose(self, size: int) -> _native.Problem:
        runs = (self.min_run, self.max_runs, self.start_cost, (self.max_run, self.max_pause))
        return _native.Problem.schedule(size, self.length, self.sense, *runs)

    def _section(self) -> dict[str, Any]:
        runs = {"min_run": self.min_run, "max_runs": self.max_runs, "start_cost": self.start_cost}
        longest = {"max_run": self.max_run, "max_pause": self.max_pause}
        return {"kind": "schedule", "length": self.length, "sense": self.sense, **runs, **longest}


class Storage(Problem):
    """Trade through a store that holds `capacity`, and buys or sells up to `power` an hour.

    The items are slots in time order, their values are prices, and the decision is what is sold
    less what is bought. The other arguments are the config's keys of those names. `solve` plans
    each row alone, even with `carry`.
    """

    # A pickle may lack these.
    carry = False
    reserve: float | None = None

    def __init__(
        self,
        capacity: float,
        power: float,
        *,
        charge_power: float | None = None,
        efficiency: float = 1.0,
        wear_cost: float = 0.0,
        carry: bool = False,
        reserve: float | None = None,
        start: float | None = None,
        end: float | None = None,
        max_cycles: float | None = None,
        slot_hours: float | None = None,
    ) -> None:
        self.capacity, self.power, self.charge_power = capacity, power, charge_power
        self.efficiency, self.wear_cost, self.max_cycles = efficiency, wear_cost, max_cycles
        self.start, self.end, self.slot_hours = start, end, slot_hours
        self.carry, self.reserve = bool(carry), reserve

    def _pose(self, size: int) -> _native.Problem:
        return _native.Problem.storage(size, self)

    def _section(self) -> dict[str, Any]:
        limits = ("capacity", "power", "charge_power", "start", "end", "max_cycles")
        keys = (*limits, "efficiency", "wear_cost", "slot_hours", "carry", "reserve")
        return {"kind": "storage", **{key: getattr(self, key) for key in keys}}

    def levels(self, values: ArrayLike) -> Array:
        """The level after each slot, under the decisions of `solve(values)`."""
        array = numbers("values", values, _SHAPES)
        size = array.shape[-1]
        others = np.array(self._pose(size).others(array.reshape(-1, size)))
        # The starting level comes first.
        return others[:, 1 : size + 1].reshape(array.shape)


class LinearProgram(Problem):
    """An LP or MPS `file`. The items are `variables`; any other keeps the file's coefficient.

    `solver` is "built-in", or "highs" in a build that has it.
    """

    def __init__(
        self, file: FilePath, variables: Sequence[str], *, solver: str = "built-in"
    ) -> None:
        self.file, self.variables, self.solver = Path(file).absolute(), list(variables), solver
        self._text = self.file.read_text(encoding="utf-8-sig", errors="replace")
        self._size = len(self.variables)
        self._pose(self._size)

    def _pose(self, size: int) -> _native.Problem:
        return _native.Problem.linear_program(self._text, self.variables, self.solver)

    def _section(self) -> dict[str, Any]:
        return {"kind": "linear-program", "file": self.file, "solver": self.solver}


class Custom(Problem):
    """Your own `solver`: a callable from the items' values to an amount for each item.

    It gets any finite values, and must give equal answers for equal ones. Only one thread calls it
    at a time. With a data frame, each of `columns` is passed as a keyword argument.
    `solve_time` is its typical seconds per call, from which default budgets follow.

    With `fixed_part`, it returns a pair: the amounts, and the rest of the objective, which no
    item's value accounts for.
    """

    _lock = threading.RLock()
    # One that an earlier version pickled has no such attribute.
    fixed_part = False

    def __init__(
        self,
        solver: Callable[..., Any],
        sense: str,
        *,
        columns: Sequence[str] = (),
        solve_time: float = 1e-3,
        fixed_part: bool = False,
    ) -> None:
        if not callable(solver):
            raise TypeError(f"`solver` is {solver!r}; give a callable")
        if not 0 < solve_time < 1e6:
            raise ValueError(f"`solve_time` is {solve_time}; give seconds, above 0")
        self.solver, self.sense = solver, _sense(sense)
        self.columns, self.solve_time, self.fixed_part = list(columns), solve_time, bool(fixed_part)

    @classmethod
    def from_pyepo(cls, model: Any, *, solve_time: float = 1e-3) -> "Custom":
        """A PyEPO `optModel`, with whichever solver it uses. Its predicted costs are the items."""
        solver = _pyepo.Solver(model)
        return cls(solver, solver.sense, solve_time=solve_time, fixed_part=solver.fixed_part)

    def _answer(self, values: Array, data: str) -> tuple[Array, float]:
        with self._lock:
            answer, fixed = self.solver(values, **json.loads(data)), 0.0
        if self.fixed_part:
            if not (isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) == 1):
                raise TypeError("with `fixed_part`, `solver` must return (amounts, fixed part)")
            answer, fixed = answer[0], numbers("the fixed part", answer[1], {0: "a number"}).item()
        decision = numbers("the solver's decision", answer, {1: "(items,)"})
        if decision.shape != values.shape:
            raise ValueError(f"`solver` gave {len(decision)} amounts for {len(values)} items")
        return decision, fixed

    def _pose(self, size: int) -> _native.Problem:
        return _native.Problem.custom(self, size)

    def _section(self) -> dict[str, Any]:
        own = {"sense": self.sense, "columns": self.columns, "solve_time": self.solve_time}
        return {"kind": "command", "command": ["apoc.Custom"], "fixed_part": self.fixed_part, **own}
