"""Predict-then-optimize with an automatically searched training loss.

`apoc.torch` has the search around a PyTorch network, and the losses as modules.
"""

import importlib
from types import ModuleType

from ._native import __version__
from .estimator import Estimator
from .jobs import backtest, compare, search, train
from .problems import (
    Custom,
    Knapsack,
    LinearProgram,
    Problem,
    Schedule,
    Selection,
    ShortestPath,
    Solutions,
    Storage,
    TopK,
)
from .quantities import Order, Site
from .saved import decide, evaluate

__all__ = [
    "Custom",
    "Estimator",
    "Knapsack",
    "LinearProgram",
    "Order",
    "Problem",
    "Schedule",
    "Selection",
    "ShortestPath",
    "Site",
    "Solutions",
    "Storage",
    "TopK",
    "__version__",
    "backtest",
    "compare",
    "decide",
    "evaluate",
    "search",
    "train",
]


def __getattr__(name: str) -> ModuleType:
    # PyTorch is optional, and slow to import.
    if name == "torch":
        try:
            return importlib.import_module("apoc.torch")
        except ModuleNotFoundError as cause:
            raise AttributeError(f"apoc.torch needs PyTorch: {cause}") from cause
    raise AttributeError(f"module 'apoc' has no attribute {name!r}")
