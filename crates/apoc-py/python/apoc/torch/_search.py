"""The search around a network of your own."""

import json
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import torch

from .. import _native, jobs
from .._arguments import Array, numbers, to_json, whole
from ..problems import Problem, Schedule, Storage
from . import _networks
from ._ensemble import Ensemble
from ._losses import Loss, RecipeLoss, as_array
from ._trainer import Trainer


@dataclass(frozen=True)
class Found:
    """What `search` found.

    `network` is trained and in evaluation mode, and its outputs are ready for the solver. `loss`
    takes predictions and targets in the units of `y`. `regret` is the mean on the validation data.
    """

    network: Ensemble
    loss: Loss
    learning_rate: float
    regret: float


def search(
    problem: Problem,
    make_network: Callable[..., torch.nn.Module],
    X: Any,
    y: Any,
    seed: int = 0,
    *,
    loss: str | Mapping[str, Any] | None = None,
    train: Mapping[str, Any] | None = None,
    search: Mapping[str, Any] | None = None,
    validation: float = 0.15,
    ordered: bool = False,
    progress: jobs.Progress = None,
) -> Found:
    """Finds a loss and a learning rate for the networks of `make_network`, and trains with them.

    `X` is (instances, ...) in any shape, and `y` is (instances, items), both oldest first. The
    last `validation` share of them is held out. `make_network` gives an untrained module, on the
    device to train on. Its outputs are standardised values, so end it with a linear layer.

    With `loss`, only the learning rate is tuned. It, `train` and `search` are a config's sections.
    `ordered` says that the items form a sequence, as those of a `Schedule` or `Storage` always do.
    """
    if not isinstance(problem, Problem):
        raise TypeError(f"`problem` is {problem!r}; give one like apoc.TopK(3, 'min')")
    if isinstance(make_network, torch.nn.Module) or not callable(make_network):
        raise TypeError("`make_network` must build a network; give one like `lambda: Network()`")
    if loss is not None and search:
        raise ValueError("with `loss` there is no search; leave out `loss` or `search`")
    x, values = _data(X, y)
    items = problem._check_size("y", values.shape[1])
    options = {
        "seed": whole("seed", seed),
        "training": _training_count(len(x), validation),
        "ordered": bool(ordered) or isinstance(problem, Schedule | Storage),
        "train": train,
        "search": search,
        "loss": {"kind": loss} if isinstance(loss, str) else loss,
    }

    def make_trainer(seed: int) -> Trainer:
        return Trainer(_networks.build(make_network, seed, is_shared), x, items)

    with ExitStack() as stack:
        stack.enter_context(torch.random.fork_rng(devices=[]))
        if not callable(progress):
            attended = sys.stderr.isatty() or "ipykernel" in sys.modules
            progress = jobs._Bar(attended if progress is None else progress)
            stack.callback(progress.clear)
        is_shared, posed = _networks.is_shared(make_network), problem._pose(items)
        text, parts = _native.search_around(posed, values, make_trainer, to_json(options), progress)
        seeds, weights, scales, offsets = zip(*parts, strict=True)
        trainers = [make_trainer(own) for own in seeds]
    for trainer, own in zip(trainers, weights, strict=True):
        trainer.set_weights(own)
    network = Ensemble([trainer.network for trainer in trainers], seeds).eval()
    network.scales.copy_(network.scales.new_tensor(scales))
    network.offset.fill_(sum(offsets))
    found = json.loads(text)
    best = RecipeLoss(problem, found, seed)
    return Found(network, best, found["learning_rate"], found["regret"])


def _data(X: Any, y: Any) -> tuple[torch.Tensor, Array]:
    x = _networks.tensor("X", X).detach()
    values = numbers("y", as_array(y), {2: "(instances, items)"})
    if x.shape[:1] != values.shape[:1]:
        raise ValueError(f"`y` has {len(values)} instances, but `X` has shape {tuple(x.shape)}")
    return x, values


def _training_count(instances: int, validation: float) -> int:
    if not 0 < validation < 1:
        raise ValueError(f"`validation` is {validation}; give a share between 0 and 1")
    count = instances - max(round(validation * instances), 1)
    if count < 2:
        raise ValueError(f"only {count} instances are left for training; give more")
    return count
