"""The search around a PyTorch network."""

import io
import os
import signal
import threading

import apoc
import numpy as np
import pytest
import torch
from conftest import arrays
from torch import nn

SIDE = 6
BRIEF = {
    "train": {"epochs": 4, "learning_rate": 0.1, "fixed_rate": True, "models": 2, "refit": False},
    "search": {"rounds": 1, "samples": 2},
}
ENDLESS = {"train": {"epochs": 100_000, "patience": 0}}
CHEAPEST = apoc.TopK(2, "min")


@pytest.fixture(autouse=True)
def one_thread():
    """Networks this small are quicker on one."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def linear():
    return nn.Linear(3, 6)


def crossing():
    """From a map's first cell to its last, moving east or south. A cell is an arc through it."""
    cells = [(row, column) for row in range(SIDE) for column in range(SIDE)]
    arcs = [(cell, (cell[0] + 1, cell[1])) for cell in cells if cell[0] + 1 < SIDE]
    arcs += [(cell, (cell[0], cell[1] + 1)) for cell in cells if cell[1] + 1 < SIDE]
    entered = [SIDE * row + column for _, (row, column) in arcs]
    return apoc.ShortestPath(arcs, cells[0], cells[-1]), entered


def terrain(count, seed):
    """Maps of height and wetness, two pixels to a cell, and each cell's cost, which is skewed."""
    generator = torch.Generator().manual_seed(seed)
    coarse = torch.randn(count, 2, SIDE, SIDE, generator=generator)
    maps = nn.functional.interpolate(coarse, scale_factor=2, mode="bilinear")
    height, wetness = nn.functional.avg_pool2d(maps, 2).flatten(2).unbind(1)
    noise = 0.5 + torch.rand(height.shape, generator=generator)
    return maps, (1 + 2 * height.abs() + torch.exp(3 * wetness)) * noise


class Convolutional(nn.Module):
    def __init__(self, entered):
        super().__init__()
        self.entered = entered
        self.layers = nn.Sequential(nn.Conv2d(2, 4, 2, stride=2), nn.ReLU(), nn.Conv2d(4, 1, 1))

    def forward(self, maps):
        return self.layers(maps).flatten(1)[:, self.entered]


def test_a_searched_convolutional_network_beats_itself_trained_with_l2():
    problem, entered = crossing()
    (maps, costs), (new_maps, new_costs) = terrain(190, 0), terrain(500, 1)
    data = (problem, lambda: Convolutional(entered), maps, costs[:, entered])
    # Each chooses its learning rate and when to stop on the validation maps.
    train = {"epochs": 15, "learning_rate": 0.01, "models": 1, "refit": False}
    searched = apoc.torch.search(*data, train=train, search={"rounds": 1, "samples": 4})
    l2 = apoc.torch.search(*data, train=train, loss="l2")
    ours, theirs = (
        problem.regret(own.network(new_maps).detach(), new_costs[:, entered]).mean()
        for own in (searched, l2)
    )
    assert ours < 0.8 * theirs


@pytest.mark.parametrize("sense", ["min", "max"])
def test_outputs_are_in_the_targets_sense_and_units_and_have_the_stated_regret(sense):
    problem, (x, c) = apoc.TopK(2, sense), arrays()
    c, train = 1000 * c, {**BRIEF["train"], "epochs": 12}
    found = apoc.torch.search(problem, linear, x, c, loss="l2", train=train)
    assert found.network(x).detach().numpy() == pytest.approx(c, abs=0.15 * c.std())

    found = apoc.torch.search(problem, linear, x, c, **BRIEF)
    predicted = found.network(x)
    regret = problem.regret(predicted.detach(), c)
    assert found.regret == pytest.approx(regret[102:].mean(), rel=1e-4, abs=1e-6)
    assert regret.mean() < 0.1 * problem.regret(np.roll(c, 1, axis=0), c).mean()
    assert found.loss(predicted, c) < found.loss(predicted.roll(1, 0), c)


def test_a_problem_that_weighs_values_against_a_fixed_cost_gets_calibrated_ones():
    battery, (x, c) = apoc.Storage(2, 1, wear_cost=3), arrays()
    found = apoc.torch.search(battery, linear, x, c, **BRIEF)
    regret = battery.regret(found.network(x).detach(), c).mean()
    assert regret < 0.05 * battery.solve(c).objectives.mean()


class Awkward(nn.Module):
    """Lazy, random in training, with running statistics, a mask, and a draw that is no weight."""

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.LazyLinear(8), nn.BatchNorm1d(8), nn.Dropout(0.05))
        self.head, self.order = nn.Linear(8, 6), torch.randperm(6)
        self.register_buffer("mask", torch.tensor(-torch.inf))

    def forward(self, x):
        return self.head(self.layers(x.flatten(1)))[:, self.order].maximum(self.mask).squeeze()


def test_an_awkward_network_is_learned_alike_for_a_seed_and_leaves_the_generator_alone():
    # An epoch of 97 instances ends with a batch of one.
    x, c = arrays(114)
    x, before = x.reshape(-1, 1, 3, 1), torch.get_rng_state()
    settings = {"loss": "l2", "train": {**BRIEF["train"], "epochs": 8}}
    first, again, other = (
        apoc.torch.search(CHEAPEST, Awkward, x, c, seed, **settings).network(x).detach()
        for seed in (1, 1, 2)
    )
    assert torch.equal(first, again) and not torch.equal(first, other)
    assert (first - torch.tensor(c)).abs().mean() < 0.25 * c.std()
    assert torch.equal(torch.get_rng_state(), before)


def test_a_given_network_is_copied_and_the_result_survives_its_file():
    (x, c), given = arrays(), linear().double()
    weights, file = given.weight.clone(), io.BytesIO()
    network = apoc.torch.search(CHEAPEST, lambda seed: given, x, c, **BRIEF).network
    assert torch.equal(given.weight, weights)
    assert not torch.equal(*(member.weight for member in network.members))
    torch.save(network.state_dict(), file)
    state = torch.load(io.BytesIO(file.getvalue()))
    assert torch.equal(apoc.torch.Ensemble.from_state_dict(lambda: given, state)(x), network(x))


def test_what_a_seed_settled_beside_the_weights_survives_the_file():
    class Projected(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.projection, self.head = torch.randn(3, 3), torch.nn.Linear(3, 6)

        def forward(self, x):
            return self.head(x @ self.projection)

    x, c = arrays()
    network = apoc.torch.search(CHEAPEST, Projected, x, c, loss="l2", train=BRIEF["train"]).network
    again = apoc.torch.Ensemble.from_state_dict(Projected, network.state_dict())
    assert torch.equal(again(x), network(x))


def test_a_slow_custom_solver_is_pooled_and_its_exception_reaches_the_caller():
    (x, c), asked = arrays(40), []

    def cheapest(costs):
        asked.append(costs)
        return costs == costs.min() if len(asked) < limit else 1 / 0

    problem, limit = apoc.Custom(cheapest, "min", solve_time=1), 10**9
    pooled = {**BRIEF, "train": {**BRIEF["train"], "pool": 4}}
    found = apoc.torch.search(problem, linear, x, c, **pooled)
    # Without a pool, one training with SPO+ would ask 136 times, and there are over ten.
    assert found.regret < 1 and len(asked) < 500
    limit = len(asked) + 100
    with pytest.raises(ZeroDivisionError):
        apoc.torch.search(problem, linear, x, c, **pooled)


def after(calls, act):
    """Builds networks that do `act` once they have been called this often between them."""
    threads = []

    def hook(*_):
        threads.append(threading.current_thread())
        if len(threads) == calls:
            act()

    def make():
        network = linear()
        network.register_forward_hook(hook)
        return network

    return make, threads


@pytest.mark.parametrize("calls", [1, 50])
def test_an_exception_in_the_network_ends_the_search_with_its_traceback(calls):
    def fail():
        raise LookupError("mine")

    make, threads = after(calls, fail)
    with pytest.raises(LookupError, match="mine") as raised:
        apoc.torch.search(CHEAPEST, make, *arrays(), **ENDLESS)
    assert raised.traceback[-1].name == "fail"
    assert threads == [threading.current_thread()] * calls


def test_ctrl_c_ends_the_search():
    make, threads = after(50, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        apoc.torch.search(CHEAPEST, make, *arrays(), **ENDLESS)
    assert len(threads) == 50


def test_progress_is_shown_and_can_end_the_search():
    def progress(stage, done, steps):
        if done > 30:
            raise TimeoutError(stage)

    with pytest.raises(TimeoutError, match="screening losses"):
        apoc.torch.search(CHEAPEST, linear, *arrays(), progress=progress, **ENDLESS)


def test_bad_arguments_are_named():
    x, c = arrays()
    given = {"problem": CHEAPEST, "make_network": linear, "X": x, "y": c}
    for change, error, words in [
        ({"make_network": linear()}, TypeError, "must build a network"),
        ({"make_network": lambda: None}, TypeError, "gave None"),
        ({"make_network": nn.ReLU}, ValueError, "nothing to train"),
        ({"make_network": lambda: nn.Linear(3, 5)}, ValueError, "5 values per instance"),
        ({"make_network": lambda: nn.GRU(3, 6)}, TypeError, "gave a tuple"),
        ({"X": x[1:]}, ValueError, "`y` has 120 instances"),
        ({"X": np.where(x == x[7, 1], np.nan, x)}, ValueError, "NaN or inf in instance 7"),
        ({"X": x[:2], "y": c[:2]}, ValueError, "left for training"),
        ({"validation": 1}, ValueError, "`validation` is 1"),
        ({"train": {"epoch": 1}}, ValueError, "`epoch`"),
        ({"train": {"epochs": 0}}, ValueError, "train.epochs is 0"),
        ({"loss": "l3"}, ValueError, "loss.kind"),
        ({"loss": "l2", "search": {"rounds": 1}}, ValueError, "no search"),
    ]:
        with pytest.raises(error, match=words):
            apoc.torch.search(**{**given, **change})
