"""Every loss as a `torch.nn.Module`, for a network of your own."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from .. import _native
from .._arguments import FilePath, to_json, whole
from ..estimator import Estimator
from ..problems import Problem


class _Known(torch.autograd.Function):
    """A value whose gradient in `predicted` is already known."""

    @staticmethod
    def forward(ctx: Any, predicted: torch.Tensor, value: Any, gradient: Any) -> torch.Tensor:
        ctx.gradient = torch.as_tensor(gradient, dtype=predicted.dtype, device=predicted.device)
        return torch.as_tensor(value, dtype=predicted.dtype, device=predicted.device)

    @staticmethod
    def backward(ctx: Any, slope: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return slope.unsqueeze(-1) * ctx.gradient, None, None


def as_array(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    # NumPy has no such type.
    return (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)


class Loss(torch.nn.Module):
    """The loss `kind` for `problem`. `parameters` are the other keys of a config's `[loss]`.

    A loss's own numbers suit targets with a standard deviation of 1. For others, give theirs as
    `scale`, and their `mean`: the loss is then that of `predicted / scale`.
    """

    def __init__(
        self,
        problem: Problem,
        kind: str,
        *,
        reduction: str = "mean",
        scale: float = 1.0,
        mean: float = 0.0,
        seed: int = 0,
        **parameters: Any,
    ) -> None:
        super().__init__()
        if not isinstance(problem, Problem):
            raise TypeError(f"`problem` is {problem!r}; give one like apoc.TopK(3, 'min')")
        if reduction not in ("mean", "sum", "none"):
            raise ValueError(f'`reduction` is {reduction!r}; give "mean", "sum" or "none"')
        if not 0 < scale < float("inf"):
            raise ValueError(f"`scale` is {scale}; give a number above 0")
        self.problem, self.reduction = problem, reduction
        self._config = {"kind": kind, **parameters}
        self._setup = (float(scale), float(mean), whole("seed", seed))
        self._by_size: dict[int, _native.Loss] = {}

    def _build(self, size: int) -> _native.Loss:
        return _native.Loss(self.problem._pose(size), to_json(self._config), *self._setup)

    def forward(self, predicted: torch.Tensor, true: Any, *unused: Any) -> torch.Tensor:
        """Both are (instances, items). PyEPO's true solutions and objectives may follow."""
        if not (isinstance(predicted, torch.Tensor) and predicted.is_floating_point()):
            raise TypeError("`predicted` must be a tensor of floats")
        guess, truth = self.problem._batches(as_array(predicted), as_array(true))
        size = guess.shape[1]
        if size not in self._by_size:
            self._by_size[size] = self._build(size)
        values, gradient = self._by_size[size].evaluate(guess, truth)
        gradient = gradient.reshape(predicted.shape)
        if self.reduction == "none":
            return _Known.apply(predicted, values.reshape(predicted.shape[:-1]), gradient)
        count = len(values) if self.reduction == "mean" else 1
        return _Known.apply(predicted, values.sum() / count, gradient / count)

    def __getstate__(self) -> dict[str, Any]:
        # A copy starts its random draws and its caches afresh.
        return {**self.__dict__, "_by_size": {}}


class SPOPlus(Loss):
    """SPO+, with the arguments and the gradients of PyEPO's."""

    def __init__(self, problem: Problem, *, reduction: str = "mean") -> None:
        super().__init__(problem, "spo-plus", reduction=reduction)


class SearchedLoss(Loss):
    """The loss that a search found: `source` is a fitted `Estimator`, or a run folder.

    It takes targets and predictions in the units of that search's data.
    """

    def __init__(
        self,
        problem: Problem,
        source: Estimator | FilePath,
        *,
        reduction: str = "mean",
        seed: int = 0,
    ) -> None:
        if not isinstance(source, Estimator):
            model, text = _native.Model.open(source), Path(source, "loss.json").read_text("utf-8")
        elif hasattr(source, "loss_file_"):
            model, text = source.model_, source.loss_file_
        else:
            raise ValueError("`source` has no loss; fit it, or give the search's run folder")
        scale, mean = model.scaling()
        super().__init__(problem, "", reduction=reduction, scale=scale, mean=mean, seed=seed)
        self._text = text

    def _build(self, size: int) -> _native.Loss:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "loss.json").write_text(self._text, "utf-8")
            self._config = {"from": folder}
            return super()._build(size)


class RecipeLoss(Loss):
    """The loss that `search` found."""

    def __init__(self, problem: Problem, found: Mapping[str, Any], seed: int) -> None:
        super().__init__(problem, "", scale=found["scale"], mean=found["mean"], seed=seed)
        self._recipe, self._words = to_json(found["recipe"]), str(found["words"])

    def _build(self, size: int) -> _native.Loss:
        return _native.Loss.of_recipe(self.problem._pose(size), self._recipe, *self._setup)

    def extra_repr(self) -> str:
        return self._words
