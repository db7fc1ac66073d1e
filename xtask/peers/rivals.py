"""What a practitioner would use in place of apoc on daily slots: LightGBM, or a simple rule.

The request on standard input has the rows as apoc arranged them, oldest first. The answer has each
rival's forecasts for the same rows, which the caller turns into decisions.
"""

import json
import sys
import time
from typing import Any

import pandas as pd
from trees import boost

WEEK = 7


def known(rows: pd.DataFrame, delay: int) -> dict[str, pd.DataFrame]:
    """Summaries of each slot's targets that are at least `delay` days old, as days by slots."""
    targets = rows.pivot(index="day", columns="slot", values="target").asfreq("D")
    past, weeks_ago = targets.shift(delay), targets.shift(WEEK * -(-delay // WEEK))
    found = {
        "the last known day": past.ffill(),
        "the day before it": past.shift(),
        "the same weekday": weeks_ago,
        "the mean of all days": past.expanding().mean(),
    }
    for days in (7, 28):
        found[f"the mean of {days} days"] = past.rolling(days, min_periods=1).mean()
    same_weekday = weeks_ago.groupby(targets.index.day_of_week)
    for weeks in (4, 12):
        means = same_weekday.rolling(weeks, min_periods=1).mean().droplevel(0)
        found[f"the weekday's mean of {weeks} weeks"] = means.sort_index()
    return found


def answer(request: dict[str, Any]) -> dict[str, Any]:
    started = time.process_time()
    rows = pd.DataFrame(request["rows"])
    rows["day"] = pd.to_datetime(rows["day"])
    columns = pd.DataFrame(rows["features"].tolist(), dtype=float)
    if request["centred"]:
        # A day's level is hard to forecast, and makes no difference to which slots are best.
        rows["target"] -= rows["target"].groupby(rows["day"]).transform("mean")
        within = columns - columns.groupby(rows["day"]).transform("mean")
        columns = pd.concat([columns, within.round(9)], axis=1)
    places = pd.MultiIndex.from_frame(rows[["day", "slot"]])
    summaries = known(rows, request["delay"]).items()
    past = pd.DataFrame({name: own.stack().reindex(places).to_numpy() for name, own in summaries})
    day = rows["day"].dt
    x = pd.concat([columns, rows["slot"], day.day_of_week, day.day_of_year, past], axis=1)
    x.columns = [f"x{position}" for position in range(x.shape[1])]
    prepared = time.process_time()
    seeds = range(request["seeds"])
    lightgbm = [boost(x, rows["target"], rows["part"], seed).tolist() for seed in seeds]
    seconds = prepared - started + (time.process_time() - prepared) / len(seeds)

    usual = past["the mean of all days"].fillna(rows["target"][rows["part"] == "train"].mean())
    rules = {name: past[name].fillna(usual).tolist() for name in past}
    return {"lightgbm": lightgbm, "seconds": seconds, "rules": rules}


if __name__ == "__main__":
    json.dump(answer(json.load(sys.stdin)), sys.stdout)
