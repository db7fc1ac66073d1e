"""The rival in the comparisons of whole decisions: LightGBM, as a careful analyst sets it up."""

from typing import Any

import lightgbm
import numpy as np
import pandas as pd

LAGS = [1, 2, 7]
SETTINGS = {
    "objective": "l2",
    "learning_rate": 0.05,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.6,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "lambda_l2": 1,
    "max_bin": 127,
    "num_threads": 1,
    "verbose": -1,
}


def parts(instances: pd.Series) -> Any:
    """Each row's part: 70%, 10% and 20% of the instances, oldest first."""
    order, distinct = pd.factorize(instances)
    ends = [round(share * len(distinct)) for share in (0.7, 0.8)]
    return np.array(["train", "validation", "test"])[np.searchsorted(ends, order, side="right")]


def boost(x: pd.DataFrame, target: pd.Series, part: pd.Series, seed: int) -> Any:
    """Stops early on the validation rows, refits with them, and forecasts every row."""
    train, validation = part == "train", part == "validation"
    mean, spread = target[train].mean(), target[train].std()
    y, settings = (target - mean) / spread, {**SETTINGS, "seed": seed}

    def rows(chosen: pd.Series) -> lightgbm.Dataset:
        return lightgbm.Dataset(x[chosen], y[chosen])

    stop = lightgbm.early_stopping(50, verbose=False)
    trial = lightgbm.train(settings, rows(train), 600, [rows(validation)], callbacks=[stop])
    rounds = int(1.1 * max(trial.best_iteration, 30))
    return mean + spread * lightgbm.train(settings, rows(train | validation), rounds).predict(x)
