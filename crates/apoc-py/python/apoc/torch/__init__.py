"""The search around a `torch.nn.Module` of your own, and every loss as one."""

from ._ensemble import Ensemble
from ._losses import Loss, SearchedLoss, SPOPlus
from ._search import Found, search

__all__ = ["Ensemble", "Found", "Loss", "SPOPlus", "SearchedLoss", "search"]
