"""A battery on hourly prices: apoc's search beside LightGBM's forecasts.

The table has a timestamp first, then features, and the price last. The days are split 70%, 10%
and 20%, oldest first. Both sides' predictions go through the same solver, in `apoc evaluate`.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd
from trees import LAGS, boost, parts

CAPACITY, POWER, EFFICIENCY, WEAR_COST = 4, 1, 0.9, 2
PROBLEMS = {
    "storage": f"kind = 'storage'\ncapacity = {CAPACITY}\npower = {POWER}\n"
    f"efficiency = {EFFICIENCY}\nwear_cost = {WEAR_COST}",
    "linear-program": "kind = 'linear-program'\nfile = 'battery.lp'\nvariables = 'net_{}'",
}


def program() -> str:
    """The battery as an LP file, in which the price of hour `t` belongs to `net_t`."""
    one_way, hours = EFFICIENCY**0.5, range(24)
    lines = ["Maximize", " ".join(f"- {WEAR_COST} sold_{t}" for t in hours), "Subject To"]
    for t in hours:
        before = f"- level_{t - 1}" if t else ""
        lines += [
            f"net_{t} - sold_{t} + bought_{t} = 0",
            f"level_{t} {before} - {one_way} bought_{t} + {1 / one_way} sold_{t} = 0",
            f"bought_{t} + sold_{t} <= {POWER}",
        ]
    bounds = [f"net_{t} free\nlevel_{t} <= {CAPACITY}" for t in hours]
    return "\n".join([*lines, "Bounds", *bounds, "End"])


def with_parts(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(part=parts(table["time"].dt.date))


def forecast(table: pd.DataFrame, features: list[str], seed: int) -> Any:
    """LightGBM on the features, the calendar, and each hour's lags and rolling means."""
    clock = table["time"].dt
    calendar = {key: getattr(clock, key) for key in ("hour", "day_of_week", "month", "day_of_year")}
    x, same_hour = table[features].assign(**calendar), table["price"].groupby(clock.hour)
    for lag in LAGS:
        x[f"lag_{lag}"] = same_hour.shift(lag)
    for days in (7, 28):
        rolling = x["lag_1"].groupby(clock.hour).rolling(days, min_periods=1)
        x[f"mean_{days}"] = rolling.mean().droplevel(0)
    return boost(x, table["price"], table["part"], seed)


def contest(
    options: argparse.Namespace, table: pd.DataFrame, problem: str, seed: int
) -> dict[str, float]:
    """Each side's mean test regret, and the CPU seconds that it took."""
    features, started = list(table.columns[1:-2]), time.process_time()
    table = table.assign(lightgbm=forecast(table, features, seed))
    their_seconds = time.process_time() - started
    data = (
        "path = 'prices.csv'\ninstance = 'time'\nperiod = 'day'\ntarget = 'price'\nsplit = 'part'\n"
        f"features = {json.dumps(['time', *features])}\nlags = {LAGS}\ndelay = 1\nordered = true"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table.to_csv(folder / "prices.csv", index=False)
        (folder / "battery.lp").write_text(program())
        (folder / "battery.toml").write_text(f"[data]\n{data}\n[problem]\n{PROBLEMS[problem]}")

        def run(line: str) -> Any:
            command = [options.apoc, *line.split(), "--json", "--quiet", "--threads", "1"]
            return json.loads(subprocess.check_output(command, cwd=folder))

        before = os.times()
        found = run(f"search battery.toml --out run --seed {seed} {options.flags}")
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        days = table["time"][table["part"] == "test"].dt.date.nunique()
        scored = run(f"evaluate run prices.csv --forecast lightgbm --last {days}")
    low, high = scored["forecast"]["saving"]["interval"]
    return {
        "apoc": scored["test"]["mean"],
        "its l2": found["baseline"]["test"]["mean"],
        "LightGBM": scored["forecast"]["test"]["mean"],
        "saving from": low,
        "saving to": high,
        "optimum": scored["test"]["mean"] / scored["test"]["normalized"],
        "apoc seconds": seconds,
        "LightGBM seconds": their_seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apoc", type=os.path.abspath, help="the command")
    parser.add_argument("prices", type=Path, help="the table")
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--flags", default="", help="more flags for `apoc search`")
    parser.add_argument("--develop", action="store_true", help="drop the test days and split anew")
    options = parser.parse_args()
    table = pd.read_csv(options.prices, skipinitialspace=True, parse_dates=[0])
    table = with_parts(table.set_axis(["time", *table.columns[1:-1], "price"], axis=1))
    if options.develop:
        table = with_parts(table[table["part"] != "test"])
    results = {
        (problem, seed): contest(options, table, problem, seed)
        for problem in options.problems
        for seed in options.seeds
    }
    print(pd.DataFrame(results).T.round(2).to_string())


if __name__ == "__main__":
    main()
