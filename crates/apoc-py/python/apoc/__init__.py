"""Predict-then-optimize with an automatically searched training loss.

`apoc.torch` has the losses as PyTorch modules.
"""

from ._native import __version__
from .estimator import Estimator
from .jobs import compare, search, train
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

__all__ = [
    "Custom",
    "Estimator",
    "Knapsack",
    "LinearProgram",
    "Problem",
    "Schedule",
    "Selection",
    "ShortestPath",
    "Solutions",
    "Storage",
    "TopK",
    "__version__",
    "compare",
    "search",
    "train",
]
