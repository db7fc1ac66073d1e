"""The best 5% of a generated list of customers: apoc beside LightGBM's probabilities.

Both learn from one list, and choose from a new one. A choice is worth its customers' true chances.
"""

import argparse
import io
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from trees import SETTINGS

CONFIG = (
    "[data]\npath = 'past.csv'\ntarget = 'bought'\nsplit = [0.8, 0.2, 0]\n"
    "[problem]\nkind = 'top-k'\nk = '5%'\nsense = 'max'"
)


def customers(count: int, random: np.random.Generator) -> tuple[pd.DataFrame, Any]:
    """Their columns, and their chances of buying, which have thresholds and interactions."""
    age, visits = random.integers(18, 80, count), random.poisson(3, count)
    spent, days = random.lognormal(4, 1, count).round(2), random.integers(0, 365, count)
    plan = random.choice(["basic", "plus", "pro", "trial"], count, p=[0.5, 0.25, 0.15, 0.1])
    odds = -3.4 + 0.5 * np.log(spent / 55) + 0.25 * visits * (days < 90) - days / 400
    odds += 0.9 * ((plan == "trial") & (age < 35)) + 0.4 * (plan == "pro") - ((age - 45) / 30) ** 2
    table = pd.DataFrame({"age": age, "visits": visits, "spent": spent, "days": days, "plan": plan})
    noise = {f"noise_{at}": random.normal(size=count).round(3) for at in range(5)}
    return table.assign(**noise), 1 / (1 + np.exp(-odds))


def probabilities(past: pd.DataFrame, bought: Any, new: pd.DataFrame, seed: int) -> Any:
    """Stops early on a fifth of the rows, and refits with them."""
    past, new = (table.astype({"plan": "category"}) for table in (past, new))
    settings, cut = SETTINGS | {"objective": "binary", "seed": seed}, len(past) * 4 // 5
    held_out = [lightgbm.Dataset(past[cut:], bought[cut:])]
    stop = [lightgbm.early_stopping(50, verbose=False)]
    rows = lightgbm.Dataset(past[:cut], bought[:cut])
    trial = lightgbm.train(settings, rows, 600, held_out, callbacks=stop)
    rounds = int(1.1 * max(trial.best_iteration, 30))
    return lightgbm.train(settings, lightgbm.Dataset(past, bought), rounds).predict(new)


def contest(apoc: str, rows: int, seed: int) -> dict[str, float]:
    """The percentage of each choice that is expected to buy."""
    random = np.random.default_rng(seed)
    (past, past_chances), (new, chances) = customers(rows, random), customers(100_000, random)
    bought = (random.random(rows) < past_chances).astype(int)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        past.assign(bought=bought).to_csv(folder / "past.csv", index=False)
        new.to_csv(folder / "new.csv", index=False)
        (folder / "list.toml").write_text(CONFIG)

        def run(line: str) -> bytes:
            return subprocess.check_output([apoc, *line.split(), "--quiet"], cwd=folder)

        run(f"search list.toml --out run --seed {seed}")
        decisions = pd.read_csv(io.BytesIO(run("decide run new.csv")))["decision"].to_numpy()
    scores = {"apoc": decisions, "LightGBM": probabilities(past, bought, new, seed)}
    return {
        name: 100 * chances[np.argsort(-score)[: len(new) // 20]].mean()
        for name, score in (scores | {"best": chances}).items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apoc", type=os.path.abspath, help="the command")
    parser.add_argument("--rows", type=int, default=20_000, help="customers to learn from")
    options = parser.parse_args()
    results = pd.DataFrame([contest(options.apoc, options.rows, seed) for seed in range(5)])
    print(pd.concat([results, results.agg(["mean", "sem"])]).round(2).to_string())


if __name__ == "__main__":
    main()
