"""The search, in scikit-learn's manner."""

import json
import logging
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from inspect import Parameter
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from . import _labels, _native, _tables, jobs, saved
from ._arguments import Array, FilePath, thread_count, to_json
from ._parameters import Parameters, not_fitted
from .problems import Custom, LinearProgram, Problem

Section = Mapping[str, Any] | None
Self = TypeVar("Self", bound="Estimator")


class Estimator(Parameters):
    """Learns to predict values that lead to good decisions for `problem`.

    With arrays, `X` is (instances, features) or (instances, items, features), and `y` is
    (instances, items). With `data={"instance": ...}`, `X` is a pandas or polars frame with a row
    per item, and `y` is a value per row unless `data` names a target column. Without instances, a
    value per row makes the rows one list to choose from.

    `problem` is a `Problem`, or a config's `[problem]`. Without `loss`, one is searched for.
    `data`, `model`, `train`, `search` and `loss` are a config's sections of those names.
    """

    def __init__(
        self,
        problem: Problem | Mapping[str, Any],
        *,
        loss: str | Section = None,
        data: Section = None,
        model: Section = None,
        train: Section = None,
        search: Section = None,
        seed: int = 0,
        threads: int | None = None,
        client: Any = None,
        progress: jobs.Progress = None,
    ) -> None:
        self.problem, self.loss = problem, loss
        self.data, self.model, self.train, self.search = data, model, train, search
        self.seed, self.threads, self.client, self.progress = seed, threads, client, progress

    def fit(self: Self, X: Any, y: Any = None) -> Self:
        """Trains on all the rows, oldest first. The newest 15% also serve as validation data."""
        if not isinstance(self.problem, Problem | Mapping):
            raise TypeError(f"`problem` is {self.problem!r}; give one like apoc.TopK(3, 'min')")
        data, tables = self._training_tables(X, y)
        sections = {
            "data": {"split": [0.85, 0.15, 0.0], **data, "path": "X"},
            "problem": _section(self.problem, data["target"]),
            "model": self.model,
            "train": {"refit": True, **(self.train or {})},
            "search": self.search,
            "loss": {"kind": self.loss} if isinstance(self.loss, str) else _paths(self.loss),
        }
        with _run_folder() as run:
            config = _native.Config.from_json(to_json(sections), "Estimator", [])
            options = {key: getattr(self, key) for key in ("seed", "threads", "client", "progress")}
            options |= {"out": run, "solver": self._solver()}
            try:
                command = "search" if self.loss is None else "train"
                summary = jobs.run(command, config, options, tables)
            except KeyboardInterrupt:
                if not (run / "loss.json").exists():
                    raise KeyboardInterrupt from None
                self._keep(run, X, y)
                raise KeyboardInterrupt("the estimator holds the best model so far") from None
            self._keep(run, X, y)
        self.summary_: dict[str, Any] = {
            key: own for key, own in summary.items() if key not in ("model", "report")
        }
        return self

    def _keep(self, run: Path, X: Any, y: Any) -> None:
        self.model_ = _native.Model.open(run)
        self.loss_file_ = (run / "loss.json").read_text(encoding="utf-8")
        self.summary_ = {}
        self._describe(_labels.of(X, y))

    def _describe(self, labels: _labels.Labels) -> None:
        """Sets what scikit-learn expects an estimator to say of its training data."""
        self.columns_, schema = labels, json.loads(self.model_.schema())
        vars(self).pop("feature_names_in_", None)
        if _labels.are_names(labels.get("X")):
            self.feature_names_in_ = np.array(labels["X"], dtype=object)
        if "X" in labels:
            self.n_features_in_ = len(labels["X"])
        else:
            self.n_features_in_ = _instance_shape(schema)[-1]

    def _training_tables(self, X: Any, y: Any) -> tuple[dict[str, Any], _tables.Tables]:
        """The config's `[data]`, and the tables that stand for its files."""
        data, problem = _paths(self.data), self.problem
        fixed = problem._item_columns() if isinstance(problem, Problem) else {}
        has_target = y is None and "target" in data
        if "instance" in data or (_tables.is_frame(X) and (has_target or "series" in data)):
            if fixed:
                raise ValueError("with a data frame, give `problem` as a dict that names columns")
            if y is None and "target" not in data:
                raise ValueError(
                    '`y` is missing; give it, or name the column in data={"target": ...}'
                )
            if y is not None and not isinstance(data.get("target", ""), str):
                raise ValueError("with several targets, leave out `y` and give them in `X`")
            data.setdefault("target", "target")
            return data, (_tables.from_frame(X, y, data["target"]), None)
        if y is not None and np.ndim(y) == 1:
            if not _tables.is_frame(X):
                data.setdefault("features", ["x_*"])
            return data, (self._list(X, y, data.setdefault("target", "target")), None)
        x, c = _tables.arrays(X, y)
        if c is None:
            raise ValueError("`y` is missing; give the true values as (instances, items)")
        if len(x) == 1:
            raise ValueError("`X` has one sample, which leaves none to validate on; give more")
        if isinstance(problem, Problem):
            problem._check_size("y", c.shape[1])
        numbered = [str(item) for item in range(c.shape[1])]
        items = problem.variables if isinstance(problem, LinearProgram) else numbered
        if x.ndim == 3:
            data["item_columns"] = [f"x{feature}_*" for feature in range(x.shape[2])]
        tables = (_tables.from_arrays(x, c, items), _tables.from_lists(fixed) or None)
        return {**data, "wide": True, "target": _tables.TARGET}, tables

    def _list(self, X: Any, y: Any, target: str) -> _tables.Table:
        """A row per item, with any columns that the problem brings."""
        if not isinstance(self.problem, Problem):
            return _tables.from_list(X, y, target)
        self.problem._check_size("X", len(X))
        return _tables.from_list(X, y, target) + _tables.from_lists(self.problem._item_columns())

    def predict(self, X: Any, *, allow: saved.Allowed = ()) -> Array:
        """A score per item, in the shape of `y`. With `l2` or `pinball`, they are forecasts."""
        return self._rows(X, "prediction", allow)

    def decide(self, X: Any, *, allow: saved.Allowed = ()) -> Array:
        """The decisions, in the shape of `y`: 1 for a chosen item, or an amount."""
        return self._rows(X, "decision", allow)

    def decisions(
        self,
        X: Any,
        *,
        partial: bool = False,
        explain: bool = False,
        strict: bool = False,
        allow: saved.Allowed = (),
        history: Any = None,
        set: saved.Changes = (),
        known: bool = False,
        start: str | None = None,
        plan: saved.Plans = (),
    ) -> Any:
        """What `apoc decide` prints: `instance`, `item`, `prediction` and `decision`.

        They are a frame like `X`, or for arrays a dict of lists. With `partial`, an instance that
        has no decision is left out with a warning, where otherwise it is an error. The other
        arguments are as for `apoc.decide`, and `history` may be a frame.
        """
        flags = {"partial": bool(partial), "explain": bool(explain), "strict": bool(strict)}
        changes = saved.as_changes(set, known, start, plan)
        rows = self._decided(self._table(X, None)[0], history, allow, **flags, **changes)
        return _tables.to_frame(saved.as_columns(rows, bool(explain)), X)

    def evaluate(
        self, X: Any, y: Any = None, *, forecast: str | None = None, unseen: bool = False
    ) -> dict[str, Any]:
        """What `apoc evaluate --json` prints: what its decisions earned or cost, and baselines."""
        return self._evaluated(X, y, forecast=forecast, unseen=bool(unseen))

    def regret(self, X: Any, y: Any = None) -> float:
        """The mean regret of its decisions, in the target's units."""
        regret = self._evaluated(X, y, regret_only=True)["test"]
        if regret["unproven"]:
            message = "this regret includes %d decisions that rest on a failed or unproven solve"
            logging.getLogger("apoc").warning(message, regret["unproven"])
        return float(regret["mean"])

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the regret, since scikit-learn maximises."""
        return -self.regret(X, y)

    def _rows(self, X: Any, key: str, allow: saved.Allowed) -> Array:
        table, from_arrays = self._table(X, None)
        rows = self._decided(table, None, allow)
        values = np.array([row[key] for row in rows], dtype=np.float64)
        return values.reshape(len(X), -1) if from_arrays else values

    def _decided(
        self, table: _tables.Table, history: Any, allow: saved.Allowed, **switches: Any
    ) -> list[dict[str, Any]]:
        past = None if history is None else saved.as_rows(history)
        flags = self._flags({**switches, "allow": saved.as_codes(allow)})
        decided = self._model().decide(table, past, self._solver(), flags)
        return list(json.loads(decided)["rows"])

    def _evaluated(self, X: Any, y: Any, **flags: Any) -> dict[str, Any]:
        table, from_arrays = self._table(X, y)
        if from_arrays and y is None:
            raise ValueError("`y` is missing; give the true values as (instances, items)")
        return dict(json.loads(self._model().evaluate(table, self._solver(), self._flags(flags))))

    def _flags(self, flags: Mapping[str, Any]) -> str:
        # With a client, `threads` counts the trials on the cluster. A subclass may have neither.
        is_local = getattr(self, "client", None) is None
        threads = getattr(self, "threads", None) if is_local else None
        return to_json({**flags, "threads": thread_count(threads)})

    def _table(self, X: Any, y: Any) -> tuple[_tables.Table, bool]:
        """A table like the training table, and whether that came from arrays."""
        schema = json.loads(self._model().schema())
        columns, labels = schema["columns"], getattr(self, "columns_", {})
        if _is_list(schema):
            if not _tables.is_frame(X) and (width := np.shape(X)[-1]) != self.n_features_in_:
                expected = f"{type(self).__name__} is expecting {self.n_features_in_} features"
                raise ValueError(f"X has {width} features, but {expected} as input")
            return self._list(X, y, columns["target"]), False
        if not _is_from_arrays(schema) or (y is None and _is_named_as_arrays(schema, labels, X)):
            return _tables.from_frame(X, y, columns["target"]), False
        _labels.check(labels, X, y)
        (x, c), items = _tables.arrays(X, y), schema["stacking"]["items"]
        if x.shape[1:] != (trained := _instance_shape(schema)):
            fault = f"`X` has instances of shape {x.shape[1:]}, but training had {trained}"
            if x.shape[-1] != trained[-1]:
                expected = f"{type(self).__name__} is expecting {trained[-1]} features as input"
                fault += f": X has {x.shape[-1]} features, but {expected}"
            raise ValueError(fault)
        if c is not None and c.shape[1] != len(items):
            raise ValueError(f"`y` has {c.shape[1]} items per row, but training had {len(items)}")
        return _tables.from_arrays(x, c, items), True

    def save(self, path: FilePath) -> None:
        """Writes the model file, which `apoc decide` reads too."""
        self._model().save(path)
        if labels := getattr(self, "columns_", None):
            _labels.add_to_file(path, labels)

    @classmethod
    def load(cls: type[Self], path: FilePath, *, solver: Custom | None = None) -> Self:
        """Opens a model file or a run folder. A model with a custom `solver` needs it again."""
        model = _native.Model.open(path)
        problem = solver or json.loads(model.schema())["problem"]
        # A subclass may pose its own problem.
        defaults = cls._defaults()
        needs_one = any(own is Parameter.empty for own in defaults.values())
        named: dict[str, Any] = {"problem": problem} if "problem" in defaults else {}
        estimator = cls(problem) if needs_one and not named else cls(**named)
        estimator.problem, estimator.model_ = problem, model
        estimator._describe(_labels.from_file(path))
        return estimator

    def _model(self) -> _native.Model:
        if not self.__sklearn_is_fitted__():
            name = type(self).__name__
            raise not_fitted(f"this {name} is not fitted; call `fit` or `{name}.load` first")
        return self.model_

    def _solver(self) -> Custom | None:
        return self.problem if isinstance(self.problem, Custom) else None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        target = TargetTags(required=False, multi_output=True, single_output=False)
        return Tags(None, target_tags=target, input_tags=InputTags(three_d_array=True))


def _is_from_arrays(schema: Mapping[str, Any]) -> bool:
    return schema["columns"]["wide"] is not None and schema["columns"]["target"] == _tables.TARGET


def _is_list(schema: Mapping[str, Any]) -> bool:
    return not schema["columns"]["instance"] and schema["columns"]["series"] is None


def _instance_shape(schema: Mapping[str, Any]) -> tuple[int, ...]:
    if _is_from_arrays(schema) and (by_item := schema["columns"]["wide"]["item_columns"]):
        return len(schema["stacking"]["items"]), len(by_item)
    return (len(schema["features"]),)


def _is_named_as_arrays(schema: Mapping[str, Any], labels: _labels.Labels, X: Any) -> bool:
    """Whether `X` has the model's own names for the columns of an array: `x_0`, `x_1` and so on."""
    if not _tables.is_frame(X):
        return False
    own, given = [feature["column"] for feature in schema["features"]], _tables.names(X)
    trained = _tables.spelled(labels["X"]) if "X" in labels else None
    # A training frame may have had those names in another order.
    return set(own) <= set(given) and given != trained and trained in (None, own)


@contextmanager
def _run_folder() -> Iterator[Path]:
    """A place for the run while it lasts. No error names it, nor the config that `fit` makes up."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder, "run")
        except (ValueError, RuntimeError) as error:
            hidden = re.escape(folder) + r".|^Estimator(, line \d+)?: "
            if error.args and isinstance(error.args[0], str) and re.search(hidden, error.args[0]):
                error.args = (re.sub(hidden, "", error.args[0]),)
            raise


def _section(problem: Problem | Mapping[str, Any], target: str) -> dict[str, Any]:
    if isinstance(problem, Problem):
        return problem._section_for(target)
    return _paths({"directory": ".", **problem} if problem.get("kind") == "command" else problem)


def _paths(section: Section) -> dict[str, Any]:
    """`section`, with its paths taken from the current folder."""
    keys = ("directory", "file", "items", "trips") + (
        () if "kind" in (section or {}) else ("from",)
    )
    return {
        key: Path(value).absolute() if key in keys and value is not None else value
        for key, value in (section or {}).items()
    }
