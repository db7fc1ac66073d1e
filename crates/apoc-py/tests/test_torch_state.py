"""All that a network holds survives the search, and a reload."""

import apoc
import numpy as np
import pytest
import torch
from apoc.torch import Ensemble, _packing
from conftest import arrays
from torch import nn

CHEAPEST = apoc.TopK(2, "min")
X, Y = arrays()


def search(make_network, x=X, y=Y, epochs=3):
    train = {"epochs": epochs, "learning_rate": 0.05, "fixed_rate": True, "models": 1}
    return apoc.torch.search(CHEAPEST, make_network, x, y, loss="l2", train=train)


class Projected(nn.Module):
    def __init__(self, seed):
        super().__init__()
        self.projection = torch.tensor(np.random.RandomState(seed).normal(size=(3, 8))).float()
        self.head = nn.Linear(8, 6)

    def forward(self, x):
        return self.head(x @ self.projection)


def lazy():
    return nn.Sequential(nn.LazyLinear(4), nn.LazyBatchNorm1d(), nn.LazyLinear(6))


@pytest.mark.parametrize("make_network", [Projected, lazy])
def test_a_reloaded_network_gives_the_same_values(make_network):
    found = search(make_network).network
    assert torch.equal(Ensemble.from_state_dict(make_network, found.state_dict())(X), found(X))


class Spectral(nn.Module):
    def __init__(self):
        super().__init__()
        self.filter = nn.Parameter(0.1 * torch.randn(5, dtype=torch.cfloat))

    def forward(self, x):
        return torch.fft.irfft(torch.fft.rfft(x) * self.filter)


def test_complex_weights_learn_a_shift():
    x = np.random.default_rng(0).normal(size=(150, 8))
    found = search(Spectral, x, np.roll(x, 2, 1), epochs=15)
    assert found.regret < 0.02
    assert CHEAPEST.regret(found.network(x).detach().numpy(), np.roll(x, 2, 1)).mean() < 0.02


class Stateful(nn.Linear):
    def __init__(self):
        super().__init__(3, 6)
        self.register_buffer("origin", torch.tensor(1.7e9 + 0.123, dtype=torch.float64))
        self.register_buffer("salt", torch.tensor(0))
        self.register_buffer("is_started", torch.tensor(False))

    def forward(self, x):
        if self.training:
            self.salt.fill_(2**62 + 1)
            self.is_started.fill_(True)
        return super().forward(x)


def test_wide_buffers_are_kept_exactly():
    [member] = search(Stateful).network.members
    assert (member.origin.item(), member.salt.item()) == (1.7e9 + 0.123, 2**62 + 1)
    assert member.is_started


@pytest.mark.parametrize(
    "tensor",
    [
        torch.tensor([[np.pi, -1e-9], [1e30 / 3, 0]], dtype=torch.float64),
        torch.tensor([np.pi - 1j / 3], dtype=torch.complex128),
        torch.tensor([-(2**63), 2**63 - 1, -1, 65536]),
        torch.tensor([-(2**31), 7], dtype=torch.int32),
        torch.tensor(1.5, dtype=torch.bfloat16),
        torch.tensor([True, False]),
        torch.zeros(0, 3),
    ],
)
def test_every_type_comes_back_from_floats(tensor):
    floats, copy = _packing.pack(tensor), torch.zeros_like(tensor)
    _packing.unpack(floats, copy)
    assert floats.dtype == torch.float32 and len(floats) == _packing.size(tensor)
    assert torch.equal(copy, tensor)


def test_what_cannot_be_kept_is_refused():
    def with_spare():
        network = nn.Linear(3, 6)
        network.spare = nn.LazyLinear(2)
        return network

    with pytest.raises(ValueError, match="`spare.weight` is lazy"):
        search(with_spare)
