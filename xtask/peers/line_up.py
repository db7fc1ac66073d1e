"""Daily fantasy basketball: apoc's default search beside LightGBM's forecasts.

The table has `instance` (a date), `item`, `target`, `salary`, `position` and any other features.
The days are split 70%, 10% and 20%, oldest first. Both sides' predictions go through the same
solver, in `apoc evaluate`.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
from trees import LAGS, boost, parts

LIMITS = """[
    { exactly = 8 },
    { sum = "salary", max = 50000 },
    { where = { position = ["PG", "SG", "PG/SG", "PG/SF", "SG/SF"] }, min = 3, max = 4 },
    { where = { position = ["SF", "PF", "SF/PF"] }, min = 2, max = 4 },
    { where = { position = ["C", "PF/C"] }, min = 1, max = 2 },
]"""


def with_parts(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(part=parts(table["instance"]))


def forecast(table: pd.DataFrame, features: list[str], seed: int) -> Any:
    """LightGBM on the features, the player, the calendar, and the player's lags and means."""
    x = table[[*features, "item"]]
    x = x.astype({name: "category" for name in x if not pd.api.types.is_numeric_dtype(x[name])})
    day, past = pd.to_datetime(table["instance"]).dt, table.groupby("item")["target"]
    x = x.assign(weekday=day.day_of_week, day_of_year=day.day_of_year)
    for lag in LAGS:
        x[f"lag_{lag}"] = past.shift(lag)
    for games in (7, 28):
        rolling = x["lag_1"].groupby(table["item"]).rolling(games, min_periods=1)
        x[f"mean_{games}"] = rolling.mean().droplevel(0)
    return boost(x, table["target"], table["part"], seed)


def contest(apoc: str, table: pd.DataFrame, seed: int, flags: str) -> dict[str, float]:
    """Each side's mean test regret, and the CPU seconds of the search."""
    features = [name for name in table if name not in ("instance", "item", "target", "part")]
    data = (
        "path = 'games.csv'\ninstance = 'instance'\nitem = 'item'\ntarget = 'target'\n"
        f"split = 'part'\nfeatures = {json.dumps([*features, 'instance', 'item'])}\n"
        f"lags = {LAGS}\ndelay = 1"
    )
    problem = f"kind = 'selection'\nsense = 'max'\nlimits = {LIMITS}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table = table.assign(lightgbm=forecast(table, features, seed))
        table.to_csv(folder / "games.csv", index=False)
        (folder / "eight.toml").write_text(f"[data]\n{data}\n[problem]\n{problem}")

        def run(line: str) -> Any:
            command = [apoc, *line.split(), "--json", "--quiet", "--threads", "1"]
            return json.loads(subprocess.check_output(command, cwd=folder))

        before = os.times()
        found = run(f"search eight.toml --out run --seed {seed} {flags}")
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        days = table["instance"][table["part"] == "test"].nunique()
        scored = run(f"evaluate run games.csv --forecast lightgbm --last {days}")
    low, high = scored["forecast"]["saving"]["interval"]
    return {
        "apoc": scored["test"]["mean"],
        "its l2": found["baseline"]["test"]["mean"],
        "LightGBM": scored["forecast"]["test"]["mean"],
        "saving from": low,
        "saving to": high,
        "optimum": scored["test"]["mean"] / scored["test"]["normalized"],
        "apoc seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apoc", type=os.path.abspath, help="the command")
    parser.add_argument("games", type=Path, help="the table")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--develop", action="store_true", help="drop the test days and split anew")
    parser.add_argument("--flags", default="", help="for apoc search")
    options = parser.parse_args()
    table = with_parts(pd.read_csv(options.games))
    if options.develop:
        table = with_parts(table[table["part"] != "test"])
    results = {seed: contest(options.apoc, table, seed, options.flags) for seed in options.seeds}
    print(pd.DataFrame(results).T.round(2).to_string())


if __name__ == "__main__":
    main()
