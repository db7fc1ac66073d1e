"""Data frames go in as they are, and mean what the same table means as a file."""

import datetime
import io
import tempfile
from decimal import Decimal
from zoneinfo import ZoneInfo

import apoc
import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import QUICK

CHEAPEST = apoc.TopK(2, "min")
COLUMNS = {"instance": "day", "item": "slot", "target": "price"}
HOURS = {"instance": "time", "period": "day", "target": "price"}
# Each clock changes on these days. The last two are half an hour off.
CLOCKS = {
    "Europe/Berlin": {"2024-03-31": 23, "2024-10-27": 25},
    "America/St_Johns": {"2024-03-10": 23, "2024-11-03": 25},
    "Asia/Kolkata": {"2024-03-31": 24, "2024-10-27": 24},
}


def fit(table, data, problem=CHEAPEST):
    return apoc.Estimator(problem, data=data, loss="l2", **QUICK).fit(table)


def fit_file(path, data):
    """Trains from a file, with the settings that `fit` gives a frame."""
    config = {
        **QUICK,
        "data": {**data, "path": path, "split": [0.85, 0.15, 0.0]},
        "problem": {"kind": "top-k", "k": 2, "sense": "min"},
        "train": {**QUICK["train"], "refit": True},
        "loss": {"kind": "l2"},
    }
    apoc.train(config, out=path.with_name("run"), force=True)
    return apoc.Estimator.load(path.with_name("run"))


def to_polars(frame):
    """Without pyarrow, which the libraries' own conversion needs."""

    def series(own):
        if not isinstance(own.dtype, pd.DatetimeTZDtype):
            return own.tolist()
        utc = pl.Series(own.dt.tz_convert(None).to_numpy("datetime64[us]"))
        return utc.dt.replace_time_zone("UTC").dt.convert_time_zone(str(own.dt.tz))

    return pl.DataFrame({name: series(own) for name, own in frame.items()})


def hourly(zone, days, seed=0):
    """Every hour of the week around each of `days`, on the clock of `zone`."""
    random = np.random.default_rng(seed)
    week = [[pd.Timestamp(day) + pd.Timedelta(days=gap) for gap in (-3, 4)] for day in days]
    parts = [pd.date_range(*ends, freq="h", tz=zone, inclusive="left") for ends in week]
    table = pd.DataFrame({"time": parts[0].append(parts[1:])})
    table["wind"] = random.random(len(table)).round(4)
    return table.assign(price=(50 - 20 * table.wind + random.random(len(table))).round(3))


@pytest.mark.parametrize("zone", CLOCKS)
@pytest.mark.parametrize("is_stated", [True, False])
def test_the_same_instants_give_the_same_decisions_in_any_zone_and_form(
    zone, is_stated, cli, tmp_path
):
    local = hourly(zone, CLOCKS[zone])
    data = {**HOURS, "zone": ZoneInfo(zone)} if is_stated else HOURS
    model = fit(local, data)
    model.save(tmp_path / "model")
    expected = model.decisions(local)
    # pandas' own calendar says which day each row belongs to.
    assert expected.instance.tolist() == local.time.dt.strftime("%Y-%m-%d").tolist()
    assert expected.item.str[:5].tolist() == local.time.dt.strftime("%H:%M").tolist()
    sizes = expected.groupby("instance").size()
    assert {day: sizes[day] for day in CLOCKS[zone]} == CLOCKS[zone]
    assert (expected.groupby("instance").decision.sum() == 2).all()

    rows = expected.to_numpy().tolist()
    for other in [zone, "UTC", "America/Los_Angeles", "Australia/Lord_Howe"]:
        moved = local.assign(time=local.time.dt.tz_convert(other))
        polars = to_polars(moved)
        for frame in [moved, moved.set_index("time"), polars]:
            learnt = fit(frame, data) if is_stated or other == zone else model
            assert learnt.decisions(frame).to_numpy().tolist() == rows, other
        moved.to_csv(tmp_path / "new.csv", index=False)
        polars.write_parquet(tmp_path / "new.parquet")
        for file in ["new.csv", "new.parquet"]:
            printed = io.BytesIO(cli("decide", "model", file))
            decided = pd.read_csv(printed, converters={"prediction": float})
            assert decided.to_numpy().tolist() == rows, (other, file)
            if is_stated or other == zone:
                learnt = fit_file(tmp_path / file, data)
                assert learnt.decisions(local).to_numpy().tolist() == rows, (other, file)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_categorical_column_of_numbers_is_a_category(library, frame):
    # No line through the stores' numbers puts 20 first.
    frame["store"] = np.random.default_rng(2).permuted([[10, 20, 30] * 2] * 60, axis=1).ravel()
    frame["price"] -= 100 * (frame.store == 20)
    if library == "pandas":
        coded = frame.astype({"store": "category"})
    else:
        coded = to_polars(frame).with_columns(pl.col("store").cast(str).cast(pl.Categorical))
    listed = fit(frame, {**COLUMNS, "categories": ["store"]})
    assert (fit(coded, COLUMNS).predict(coded) == listed.predict(frame)).all()
    assert listed.regret(frame) < 0.1 * fit(frame, COLUMNS).regret(frame)


def test_every_type_of_column_reads_as_its_csv_does(frame, cli, tmp_path):
    gap = frame.index == 5
    frame = frame.assign(
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.day, unit="D"),
        narrow=frame.wind.astype("float32").mask(gap),
        nullable=frame.wind.astype("Float64").mask(gap),
        count=pd.Series(frame.index % 7, dtype="Int64").mask(gap),
        flag=(frame.wind > 0.5).astype("boolean").mask(gap),
        exact=[Decimal(f"{wind:.3f}") for wind in frame.wind],
        month=pd.period_range("2020-01", periods=len(frame), freq="M"),
        tags=[["a", "b"][: 1 + row % 2] for row in frame.index],
        kind=pd.Series(["x, y", "z"] * 180, dtype="string").mask(gap),
    )
    model = fit(frame, COLUMNS)
    model.save(tmp_path / "model")
    frame.to_csv(tmp_path / "new.csv", index=False)
    printed = io.BytesIO(cli("decide", "model", "new.csv"))
    expected = pd.read_csv(printed, converters={"prediction": float}).to_numpy().tolist()
    assert model.decisions(frame).to_numpy().tolist() == expected

    types = {"narrow": pl.Float32, "exact": pl.Decimal(6, 3), "day": pl.Datetime}
    polars = pl.read_csv(tmp_path / "new.csv", schema_overrides=types)
    assert model.decisions(polars).rows() == [tuple(row) for row in expected]


def test_stacked_labels_are_joined_and_an_unnamed_index_is_no_feature(frame):
    plain = fit(frame, COLUMNS).predict(frame)
    leaky = frame.set_axis(frame.price.rank().astype(int).to_numpy())
    assert (fit(leaky, COLUMNS).predict(leaky) == plain).all()

    wide = frame.pivot(index="day", columns="slot")
    data = {"wide": True, "instance": "day", "target": "price *", "item_columns": ["wind *"]}
    assert fit(wide, data).predict(wide) == pytest.approx(plain)


def test_the_keys_that_shape_a_table_take_pythons_own_values():
    hours = hourly("UTC", ["2024-01-10", "2024-01-17"])
    quarters = pd.concat(
        hours.assign(time=hours.time + pd.Timedelta(minutes=15 * part)) for part in range(4)
    )
    areas = pd.concat(quarters.assign(area=area) for area in "NSW").reset_index(drop=True)
    data = {
        **HOURS,
        "where": {"area": np.array(["N", "S"])},
        "series": "area",
        "zone": datetime.timezone(datetime.timedelta(hours=-2)),
        "day_start": datetime.time(22),
        "slot": pd.Timedelta(hours=1),
        "split": [datetime.date(2024, 1, 14), pd.Timestamp("2024-01-17")],
    }
    model = fit(areas, data, {"kind": "top-k", "k": datetime.timedelta(hours=3), "sense": "min"})
    decided = model.decisions(areas)
    assert len(decided) == 2 * len(hours) and decided.instance.nunique() == 2 * 14
    assert decided.item[0] == "22:00" and decided.decision.sum() == 2 * 14 * 3
    assert "2024-01-17" in model.summary_["tested_on"]["first"]


def test_one_short_instance_need_not_stop_the_others(frame, caplog):
    model = fit(frame, COLUMNS)
    short = frame.iloc[5:18]
    with pytest.raises(ValueError, match="instance `0`"):
        model.decide(short)
    assert model.decisions(short, partial=True).instance.unique().tolist() == ["1", "2"]
    assert "instance `0`" in caplog.text


def test_messages_name_the_argument_and_its_row(frame, caplog, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    frame.loc[7, "price"] = np.nan
    model = fit(frame, COLUMNS)
    # From here on, a temporary file would be an error.
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    model.decide(frame.assign(wind=frame.wind.mask(frame.index == 3)))
    assert "X, row 3: `wind` is missing" in caplog.text
    assert all(line.startswith("X") for line in caplog.messages) and len(caplog.messages) > 1
    with pytest.raises(ValueError, match='^X, row 4, column "wind"'):
        model.decide(frame.assign(wind=frame.wind.mask(frame.index == 4, np.inf)))
