"""SPO+ in a PyTorch loop, with PyEPO's loss or with apoc's."""

import importlib
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

import apoc
import apoc.torch
import numpy as np
import pyepo
import torch
from tables import load

TABLES = {"grid": "grid-4", "knapsack": "sem-o-knapsack"}


@cache
def prepare(root: Path, task: str, side: str) -> tuple[Any, ...]:
    """The problem, the loss, and its labels in PyEPO's order of the items."""
    data = load(root, TABLES[task])
    package = importlib.import_module(f"pyepo.model.{'grb' if side == 'gurobi' else 'ort'}")
    problem: apoc.Problem
    if task == "grid":
        model = package.shortestPathModel((5, 5))
        listed = list(zip(data.first["from"], data.first["to"], strict=True))
        order, problem = (
            [listed.index(arc) for arc in model.arcs],
            apoc.ShortestPath(model.arcs, 0, 24),
        )
    else:
        weights = data.first["weight"].to_numpy()
        model = package.knapsackModel(weights[None], [120])
        order, problem = list(range(len(weights))), apoc.Knapsack(weights, 120)
    c = data.c[:, order]
    best = problem.solve(c.numpy())
    labels = [
        c,
        torch.tensor(best.decisions).float(),
        torch.tensor(best.objectives).float()[:, None],
    ]
    theirs, ours = pyepo.func.SPOPlus(model), apoc.torch.SPOPlus(problem)

    # The sides do equal work only if their gradients agree.
    torch.manual_seed(0)
    guess = (c[:64] + torch.randn(64, c.shape[1]) / 2).requires_grad_()
    first = [own[:64] for own in labels]
    slopes = [torch.autograd.grad(loss(guess, *first), guess)[0] for loss in (theirs, ours)]
    differing = int((slopes[0] - slopes[1]).abs().amax(1).gt(1e-6).sum())
    print(f"{task}, {side}: {differing} of 64 gradients differ from PyEPO's", file=sys.stderr)
    return problem, ours if side == "apoc" else theirs, labels, data.held_c[:, order]


def loop(root: Path, side: str, task: str = "grid", epochs: int = 20) -> tuple[float, float] | None:
    data = load(root, TABLES[task])
    try:
        problem, loss, labels, held_c = prepare(root, task, side)
    except Exception as error:
        if side != "gurobi":
            raise
        print(f"Gurobi does not run here: {error}", file=sys.stderr)
        return None
    torch.manual_seed(0)
    linear = torch.nn.Linear(data.x.shape[-1], held_c.shape[1] if task == "grid" else 1)
    torch.nn.init.constant_(linear.bias, float(data.c.mean()))
    adam = torch.optim.Adam(linear.parameters(), lr=0.02, fused=True)
    started = time.perf_counter()
    for _ in range(epochs):
        for batch in torch.randperm(len(data.x)).split(32):
            adam.zero_grad()
            loss(linear(data.x[batch]).flatten(1), *(own[batch] for own in labels)).backward()
            adam.step()
    seconds = time.perf_counter() - started
    predicted = linear(data.held_x).flatten(1).detach().numpy()
    return seconds, data.unit * float(np.mean(problem.regret(predicted, held_c.numpy())))
