"""LightGBM with l2 on one thread, each tree on half the rows.

Standard input names a file of 32-bit floats, every row's inputs and then every row's target.
Standard output gets the seconds to bin and train, and the mean squared error on the later rows.
"""

import json
import sys
import time

import lightgbm
import numpy as np


def main() -> None:
    request = json.load(sys.stdin)
    values = np.fromfile(request["table"], dtype="<f4")
    rows, train, shape = len(values) // (request["columns"] + 1), request["train"], request["shape"]
    x, y = values[:-rows].reshape(rows, -1), values[-rows:]
    settings = {
        "objective": "l2",
        "learning_rate": request["rate"],
        "num_leaves": shape["leaves"],
        "min_data_in_leaf": shape["leaf_items"],
        "feature_fraction": shape["feature_share"],
        "lambda_l2": shape["ridge"],
        "max_bin": shape["bins"],
        "bagging_fraction": 0.5,
        "bagging_freq": 1,
        "num_threads": 1,
        "seed": request["seed"],
        "verbose": -1,
    }
    started = time.perf_counter()
    model = lightgbm.train(settings, lightgbm.Dataset(x[:train], y[:train]), request["rounds"])
    seconds = time.perf_counter() - started
    errors = np.asarray(model.predict(x[train:], num_threads=1)) - y[train:]
    json.dump([seconds, float(np.mean(errors**2))], sys.stdout)


if __name__ == "__main__":
    main()
