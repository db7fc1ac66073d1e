"""The benchmarks' tables as tensors, split and scaled as apoc does it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
import torch

CALENDAR = ["holiday", "day_of_week", "week_of_year", "month"]
ENERGY = [*CALENDAR, "wind_forecast", "load_forecast", "price_forecast", "co2_intensity"]


@dataclass(frozen=True)
class Data:
    """Training and validation parts. Costs are in multiples of `unit`."""

    x: torch.Tensor
    c: torch.Tensor
    held_x: torch.Tensor
    held_c: torch.Tensor
    unit: float
    first: pd.DataFrame


@cache
def load(root: Path, name: str) -> Data:
    table = pd.read_csv(root / "datasets" / f"{name}.csv")
    if name.startswith("grid"):
        items, train, held, target = 40, 1000, 250, "cost"
        x = torch.tensor(table[[f"x{at}" for at in range(1, 6)]].to_numpy()[::items])
    else:
        items, train, held, target = 48, 552, 79, "price"
        x = torch.tensor(table[ENERGY].to_numpy(dtype=float)).reshape(-1, items, len(ENERGY))
    c = torch.tensor(table[target].to_numpy()).reshape(-1, items)
    rows, unit = x[:train].reshape(-1, x.shape[-1]), float(c[:train].std())
    x, c = ((x - rows.mean(0)) / rows.std(0)).float().contiguous(), (c / unit).float()
    later = slice(train, train + held)
    return Data(x[:train], c[:train], x[later], c[later], unit, table[:items])
