"""The estimator keeps scikit-learn's conventions."""

import copy
import io
import pickle

import apoc
import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import QUICK, arrays
from distributed import Client
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted

CHEAPEST = apoc.TopK(2, "min")
LIBRARIES = pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame])


def estimator(**changes):
    return apoc.Estimator(CHEAPEST, **{"loss": "l2", **QUICK, **changes})


def named(library, values, names):
    return library(dict(zip(names, values.T, strict=True)))


@parametrize_with_checks(
    [apoc.Estimator({"kind": "top-k", "k": 1, "sense": "min"}, loss="l2", **QUICK)]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@LIBRARIES
@pytest.mark.parametrize("names", [["wind", "sun", "load"], ["x_2", "x_0", "x_1"]])
def test_reordered_columns_are_refused_however_the_model_was_kept(library, names, tmp_path):
    x, c = arrays()
    X, y = named(library, x, names), named(library, c, "abcdef")
    model = estimator().fit(X, y)
    model.save(tmp_path / "model")
    assert [file.name for file in tmp_path.iterdir()] == ["model"]
    for kept in [model, apoc.Estimator.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))]:
        assert kept.feature_names_in_.tolist() == names and kept.n_features_in_ == 3
        for reader in [pd.DataFrame, pl.DataFrame]:
            assert np.array_equal(kept.predict(named(reader, x, names)), model.predict(x))
            with pytest.raises(ValueError, match="`X` has the columns"):
                kept.decide(named(reader, x, names)[sorted(names)])
            with pytest.raises(ValueError, match="`y` has the columns"):
                kept.regret(X, named(reader, c, "fedcba"))


def test_the_command_reads_a_model_that_has_column_names(cli, tmp_path, caplog):
    x, c = arrays()
    model = estimator().fit(named(pd.DataFrame, x, "uvw"), c)
    model.save(tmp_path / "model")
    np.savez(tmp_path / "new.npz", x=x)
    decided = pd.read_csv(io.BytesIO(cli("decide", "model", "new.npz")))
    assert (model.decide(x).ravel() == decided.decision).all()
    assert "no column names" in caplog.text

    saved = (tmp_path / "model").read_bytes()
    (tmp_path / "model").write_bytes(saved.replace(b'{"version": 1,', b'{"version": 2,'))
    with pytest.raises(ValueError, match="newer apoc"):
        apoc.Estimator.load(tmp_path / "model")


@LIBRARIES
def test_bool_nullable_and_dummy_columns_are_numbers(library, caplog):
    random = np.random.default_rng(0)
    columns = {
        "wind": random.normal(size=120),
        "holiday": random.random(120) < 0.5,
        "guests": random.integers(0, 5, 120),
        "never": np.zeros(120, bool),
        "shop": random.choice(["north", "south", "west"], 120),
    }
    if library is pd.DataFrame:
        X = pd.get_dummies(library(columns)).astype({"guests": "Int64", "holiday": "boolean"})
        gappy = X.assign(guests=X.guests.mask(X.index == 3))
    else:
        X = library(columns).to_dummies("shop")
        gappy = X.with_columns(X["guests"].clone().scatter(3, None))
    x = np.column_stack([X[name].to_list() for name in X.columns]).astype(float)
    c = 20 + x @ random.normal(size=(7, 6))
    model = estimator().fit(X, c)
    assert np.array_equal(model.predict(X), estimator().fit(x, c).predict(x))
    assert model.regret(X, c) < 0.1

    with pytest.raises(ValueError, match="empty-column"):
        model.predict(gappy)
    moved = (model.predict(gappy, allow="all") != model.predict(X)).any(axis=1)
    assert np.flatnonzero(moved).tolist() == [3] and "missing" in caplog.text
    assert estimator().fit(gappy, c).regret(X, c) < 0.1
    with pytest.raises(TypeError, match="not numbers, such as `shop`"):
        estimator().fit(library(columns), c)


@LIBRARIES
def test_long_frames_with_such_columns_are_cross_validated(library, frame):
    frame["rush"] = np.random.default_rng(3).random(360) < 0.4
    frame["price"] += 30 * frame.rush
    X = library({name: frame[name].tolist() for name in ["day", "slot", "wind", "rush"]})
    X = pd.get_dummies(X.convert_dtypes(), columns=["rush"]) if library is pd.DataFrame else X
    y = library({"price": frame.price.tolist()})["price"]
    model = estimator(data={"instance": "day", "item": "slot"}, train={"epochs": 60})
    folds = {"cv": GroupKFold(2), "groups": frame.day, "error_score": "raise"}
    assert cross_val_score(model, X, y, **folds).min() > -1
    assert np.array_equal(model.fit(X, y).decide(X[list(X.columns)[::-1]]), model.decide(X))
    assert model.n_features_in_ == X.shape[1] and type(model.decisions(X)) is library


def test_a_grid_sets_the_keys_of_a_loss_that_is_given_by_name():
    grid = GridSearchCV(estimator(loss="pfy"), {"loss__sigma": [1e6, 0.5]}, cv=2)
    best = grid.set_params(error_score="raise").fit(*arrays()).best_estimator_
    assert best.loss == {"kind": "pfy", "sigma": 0.5} and grid.estimator.loss == "pfy"
    assert estimator().set_params(loss__sigma=2, loss="pfy").loss == {"kind": "pfy", "sigma": 2}
    with pytest.raises(ValueError, match="`problem` is not a dict"):
        estimator().set_params(problem__k=3)
    with pytest.raises(ValueError, match="no parameter `los`"):
        estimator().set_params(los="l2")


def test_copies_share_a_client_and_a_pickle_goes_without():
    x, c = arrays()
    settings = {"processes": False, "n_workers": 1, "dashboard_address": None}
    with Client(**settings) as client:
        model = estimator(client=client)
        assert all(twin(model).client is client for twin in [clone, copy.copy, copy.deepcopy])
        model = clone(model).fit(x, c)
        kept = pickle.loads(pickle.dumps(model))
    assert kept.client is None and model.client is client
    assert np.array_equal(kept.predict(x), model.predict(x))
    assert np.array_equal(kept.fit(x, c).predict(x), model.predict(x))


class Picker(apoc.Estimator):
    def __init__(self, k=2, epochs=15):
        self.k, self.epochs = k, epochs
        super().__init__(apoc.TopK(k, "min"), loss="l2", train={"epochs": epochs})


class Noted(apoc.Estimator):
    def __init__(self, problem, note="", **rest):
        super().__init__(problem, **rest)
        self.note = note


def test_subclasses_keep_their_own_parameters(tmp_path):
    x, c = arrays()
    assert repr(clone(Picker(3))) == "Picker(k=3)"
    assert Picker(3).get_params() == {"k": 3, "epochs": 15}
    noted = clone(Noted(CHEAPEST, "a", loss="l2", **QUICK).set_params(note="b", seed=4))
    assert (type(noted), noted.note, noted.seed, noted.loss) == (Noted, "b", 4, "l2")
    for model, taken in [(clone(Picker(3)), 3), (noted, 2)]:
        model.fit(x, c).save(tmp_path / "model")
        loaded = type(model).load(tmp_path / "model")
        assert type(loaded) is type(model) and (loaded.decide(x).sum(axis=1) == taken).all()


def test_it_says_whether_it_is_fitted_and_on_how_many_features(tmp_path):
    (x, c), model = arrays(), estimator()
    for method in [model.predict, model.decide, model.decisions, model.score, model.save]:
        with pytest.raises(NotFittedError):
            method(x)
    with pytest.raises(NotFittedError):
        check_is_fitted(model)
    assert not hasattr(model, "n_features_in_")

    pipeline = make_pipeline(StandardScaler(), model).fit(x, c)
    assert pipeline.score(x, c) > -0.5
    model.fit(named(pd.DataFrame, x, "uvw"), c)
    for features, count in [(x[:, :2], 2), (np.stack([c, c**2, c**3, c**4], axis=2), 4)]:
        model.fit(features, c).save(tmp_path / "model")
        for kept in [model, apoc.Estimator.load(tmp_path / "model")]:
            check_is_fitted(kept)
            assert kept.n_features_in_ == count and not hasattr(kept, "feature_names_in_")


def test_a_subclass_may_rename_its_problem_or_not_keep_its_arguments(tmp_path):
    class Renamed(apoc.Estimator):
        def __init__(self, choice, **more):
            super().__init__(choice, **more)

    x, c = arrays()
    model = Renamed(apoc.TopK(2, "min"), loss="l2", **QUICK).fit(x, c)
    assert model.get_params()["problem"] is model.problem
    model.save(tmp_path / "model.safetensors")
    assert (Renamed.load(tmp_path / "model.safetensors").decide(x) == model.decide(x)).all()
