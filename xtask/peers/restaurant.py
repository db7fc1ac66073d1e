"""A restaurant's daily orders: apoc's default search beside LightGBM's quantile.

The newest quarter of the days is the test part. LightGBM's orders enter the back-test as
`data.decisions`, so one simulator prices both.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import lightgbm
import pandas as pd
from trees import SETTINGS

SHORTAGE, SURPLUS = 7.5, 2.5
CONDITIONS = ["is_holiday", "is_closed", "wind", "clouds", "rain", "sunshine", "temperature"]


def orders(table: pd.DataFrame, start: str, seed: int) -> Any:
    """The quantile of demand ÷ its recent level, from the conditions, calendar, lags and means."""
    past, day = table.groupby("item")["demand"], pd.to_datetime(table["date"]).dt

    def mean(days: int) -> pd.Series:
        return past.transform(lambda demand: demand.shift().rolling(days, min_periods=1).mean())

    level = mean(28).fillna(1).clip(lower=1)
    recent = [past.shift(lag) for lag in (1, 2, 7, 14)] + [mean(3), mean(7)]
    recent += [sum(past.shift(7 * week + 7) for week in range(n)) / n for n in (4, 8)]
    x = table[CONDITIONS].assign(
        item=table["item"].astype("category"),
        weekday=day.day_of_week,
        day_of_year=day.day_of_year,
        level=level,
        **{f"past_{at}": column / level for at, column in enumerate(recent)},
    )
    settings = SETTINGS | {"objective": "quantile", "alpha": SHORTAGE / (SHORTAGE + SURPLUS)}
    settings |= {"num_leaves": 15, "seed": seed}

    def rows(chosen: pd.Series) -> lightgbm.Dataset:
        return lightgbm.Dataset(x[chosen], (table["demand"] / level)[chosen], weight=level[chosen])

    known = table["date"] < start
    early = table["date"] < table["date"][known].iloc[int(0.85 * known.sum())]
    stop = lightgbm.early_stopping(50, verbose=False)
    trial = lightgbm.train(settings, rows(early), 800, [rows(known & ~early)], callbacks=[stop])
    model = lightgbm.train(settings, rows(known), int(1.1 * max(trial.best_iteration, 30)))
    return (model.predict(x) * level).round().clip(lower=0)


def contest(apoc: str, table: pd.DataFrame, seed: int) -> dict[str, float]:
    """Each method's cost per test day, and the interval of apoc's saving against LightGBM."""
    start = table["date"].iloc[int(0.75 * len(table))]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table.assign(LightGBM=orders(table, start, seed)).to_csv(folder / "days.csv", index=False)
        (folder / "orders.toml").write_text(
            "[data]\npath = 'days.csv'\ninstance = 'date'\nitem = 'item'\ntarget = 'demand'\n"
            f"features = {['date', *CONDITIONS]}\ndecisions = ['LightGBM']\n"
            "history = true\ndelay = 1\n"
            f"[problem]\nkind = 'order'\nshortage_cost = {SHORTAGE}\nsurplus_cost = {SURPLUS}\n"
            f"[backtest]\nstart = '{start}'\nevery = {len(table)}"
        )
        command = [apoc, *f"backtest orders.toml --seed {seed} --json --quiet".split()]
        result = json.loads(subprocess.check_output(command, cwd=folder))
    methods = {method["name"]: method for method in result["methods"]}
    low, high = methods["LightGBM"]["saving"]["interval"]
    costs = {name: method["objective"] for name, method in methods.items()}
    return costs | {"days": result["decisions"], "saving from": low, "saving to": high}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apoc", type=os.path.abspath, help="the command")
    parser.add_argument("days", type=Path, help="restaurant.csv, from `cargo xtask fetch-data`")
    options = parser.parse_args()
    wide = pd.read_csv(options.days)
    items = [name for name in wide if name.startswith("demand_")]
    table = wide.melt(["date", *CONDITIONS], items, "item", "demand")
    table = table.sort_values(["date", "item"], ignore_index=True)
    results = {seed: contest(options.apoc, table, seed) for seed in range(3)}
    print(pd.DataFrame(results).T.round(2).to_string())


if __name__ == "__main__":
    main()
