"""The paper's network and its search in PyTorch, on the dearest 15 half-hours of SEM-O."""

import math
import multiprocessing
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from tables import load

K, FIELD, SIGMA, RATE = 15, 16, 0.2, 2e-4
Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def fit(
    root: Path,
    hidden: Sequence[int],
    batch: int,
    epochs: int,
    loss: Loss,
    labels: torch.Tensor,
    onednn: bool = False,
) -> tuple[float, float]:
    """Trains on `labels`, a row per day. Gives the seconds and the validation regret."""
    data = load(root, "sem-o")
    torch.manual_seed(0)
    widths = [data.x.shape[-1], *hidden]
    layers = [torch.nn.Linear(a, b) for a, b in zip(widths, hidden, strict=False)]
    head = torch.nn.Linear(hidden[-1], 1)
    weights = torch.nn.ModuleList([*layers, head]).parameters()
    adam = torch.optim.Adam(weights, lr=RATE, fused=True)

    def predict(days: torch.Tensor) -> torch.Tensor:
        rows = days.flatten(0, 1)
        rows = rows.to_mkldnn() if onednn else rows
        for layer in layers:
            rows = layer(rows).relu_()
        return head(rows.to_dense()).view(len(days), -1)

    started = time.perf_counter()
    for _ in range(epochs):
        for days in torch.randperm(len(data.x)).split(batch):
            adam.zero_grad()
            loss(predict(data.x[days]), labels[days]).backward()
            adam.step()
    seconds = time.perf_counter() - started
    with torch.no_grad():
        chosen = data.held_c.gather(1, predict(data.held_x).topk(K).indices).sum(1)
    return seconds, data.unit * float((data.held_c.topk(K).values.sum(1) - chosen).mean())


def epochs(
    root: Path, hidden: Sequence[int], batch: int, epochs: int, onednn: bool
) -> tuple[float, float]:
    c = load(root, "sem-o").c
    return fit(root, hidden, batch, epochs, torch.nn.functional.mse_loss, c - c.mean(), onednn)


def taps(order: float, width: float) -> NDArray[np.float64]:
    u = ((FIELD - 1) / 2 - np.arange(FIELD)) / max(width, 0.1)
    whole = [np.polynomial.HermiteE.basis(int(order) + up)(u) * np.exp(-u * u / 2) for up in (0, 1)]
    lower, upper = (own / np.linalg.norm(own) for own in whole)
    blend = lower + order % 1 * (upper - lower)
    return np.asarray(blend / np.linalg.norm(blend))


def trial(root: Path, epochs: int, point: NDArray[np.float64]) -> float:
    """The validation regret of ATGP over the filters at `point`."""
    c = load(root, "sem-o").c
    spare = c.shape[1] - FIELD
    bank = [taps(order, width) for order, width in point.reshape(-1, 2)]
    rows = [np.pad(own, (at, spare - at)) for own in bank for at in range(spare + 1)]
    matrix = torch.tensor(np.array(rows).T, dtype=torch.float32)

    def atgp(predicted: torch.Tensor, signs: torch.Tensor) -> torch.Tensor:
        return ((predicted @ matrix).tanh() - signs).square().sum(1).mean()

    return fit(root, [500, 300], 16, epochs, atgp, ((c - c.mean()) @ matrix).sign())[1]


def search(root: Path, epochs: int, rounds: int, samples: int, share: float) -> tuple[float, float]:
    """REINFORCE, with a process of one thread on each of two cores, which beats two threads."""
    random, theta = np.random.default_rng(0), np.array([1.0, 1.0, 3.0, 1.0, 5.0, 7.0])
    trial(root, 1, theta)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        started = time.perf_counter()
        for _ in range(rounds):
            # θ stays many σ above 0, so the truncation has no effect.
            points = np.abs(random.normal(theta, SIGMA, (samples, len(theta))))
            run = partial(trial, root, math.ceil(share * epochs))
            rewards = -np.array(pool.map(run, list(points), chunksize=1))
            theta = (
                theta
                + 1.5 * (rewards - rewards.mean()) / rewards.std() @ (points - theta) / samples
            )
    torch.set_num_threads(2)
    regret = trial(root, epochs, theta)
    torch.set_num_threads(1)
    return time.perf_counter() - started, regret
