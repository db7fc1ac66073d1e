"""Durations, Arrow's types and sparse columns mean what plain columns do."""

import datetime

import apoc
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import QUICK, arrays

CHEAPEST = apoc.TopK(2, "min")
COLUMNS = {"instance": "day", "item": "slot", "target": "price"}


def predictions(table):
    return apoc.Estimator(CHEAPEST, data=COLUMNS, loss="l2", **QUICK).fit(table).predict(table)


def test_a_duration_is_its_seconds(frame, tmp_path):
    seconds = (frame.wind * 200_000).round() + 0.5
    expected = predictions(frame.assign(wind=seconds))
    durations = frame.assign(wind=pd.to_timedelta(seconds, unit="s"))
    for dtype in ["timedelta64[ms]", "timedelta64[ns]", pd.ArrowDtype(pa.duration("us")), object]:
        assert (predictions(durations.astype({"wind": dtype})) == expected).all(), dtype
    assert (predictions(pl.from_pandas(durations)) == expected).all()

    apoc.Estimator(CHEAPEST, data=COLUMNS, loss="l2", **QUICK).fit(durations).save(tmp_path / "m")
    durations.to_csv(tmp_path / "t.csv", index=False)
    durations.astype({"wind": "timedelta64[ns]"}).to_parquet(tmp_path / "t.parquet")
    pl.from_pandas(durations).write_parquet(tmp_path / "polars.parquet")
    for name in ["t.csv", "t.parquet", "polars.parquet"]:
        rows = apoc.decide(tmp_path / "m", tmp_path / name)["rows"]
        assert [row["prediction"] for row in rows] == expected.tolist(), name


@pytest.mark.parametrize("kind", [pa.date32(), pa.date64(), pa.timestamp("s")])
def test_arrows_dates_are_dates(frame, kind):
    dated = frame.assign(day=[datetime.date(2024, 1, 1) + datetime.timedelta(n) for n in frame.day])
    arrow = dated.assign(day=pd.array(pa.array(dated.day).cast(kind), pd.ArrowDtype(kind)))
    assert (predictions(arrow) == predictions(dated)).all()


def test_sparse_columns_are_as_dense_ones(frame):
    dense = frame.assign(windy=frame.wind > 0.5, gusts=(frame.wind * 3).astype(int))
    kinds = {"wind": float, "windy": bool, "gusts": int, "slot": object}
    sparse = dense.astype({name: pd.SparseDtype(kind) for name, kind in kinds.items()})
    assert (predictions(sparse) == predictions(dense)).all()

    x, c = arrays()
    model = apoc.Estimator(CHEAPEST, loss="l2", **QUICK).fit(x, c)
    thin = pd.DataFrame(x).astype(pd.SparseDtype(float, 0.0))
    assert np.array_equal(model.predict(thin), model.predict(x))
