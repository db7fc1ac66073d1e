import copy
import json

import apoc
import numpy as np
import pytest
import torch
from apoc.torch import Loss, SearchedLoss, SPOPlus
from conftest import QUICK, ROOT, arrays

KINDS = "l2 spo-plus dbb neural-sort qptl intopt pfy imle nce ltr-listwise ltr-pairwise atgp"


def remaining_regret(make_loss):
    """The regret after training a linear network, as a share of that before."""
    problem, (x, c) = apoc.TopK(2, "max"), (torch.tensor(own).float() for own in arrays())
    torch.manual_seed(0)
    network, loss = torch.nn.Linear(3, 6), make_loss(problem)
    adam = torch.optim.Adam(network.parameters(), lr=0.05)
    before = problem.regret(network(x).detach(), c).mean()
    for _ in range(80):
        adam.zero_grad()
        loss(20 + network(x), c).backward()
        adam.step()
    return problem.regret(network(x).detach(), c).mean() / before


@pytest.mark.parametrize("kind", KINDS.split())
def test_every_loss_trains_a_network(kind):
    own = {"field": 3, "gamma": 3} if kind == "atgp" else {}
    assert remaining_regret(lambda problem: Loss(problem, kind, scale=3, mean=20, **own)) < 0.15


def test_a_searched_loss_trains_a_network():
    def searched(problem):
        return copy.deepcopy(SearchedLoss(problem, apoc.Estimator(problem, **QUICK).fit(*arrays())))

    assert remaining_regret(searched) < 0.15


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("kind", ["l2", "atgp", "neural-sort"])
def test_gradients_match_finite_differences(kind, reduction):
    predicted, true = torch.tensor(np.random.default_rng(0).normal(size=(2, 3, 6)))
    loss = Loss(apoc.TopK(2, "max"), kind, reduction=reduction, scale=2.5, mean=0.3)
    assert torch.autograd.gradcheck(lambda own: 3 * loss(own, true), predicted.requires_grad_())


def test_bad_arguments_are_named():
    loss, row = SPOPlus(apoc.TopK(2, "min")), torch.ones(1, 6)
    with pytest.raises(ValueError, match="`predicted` has nan"):
        loss(row * torch.nan, row)
    with pytest.raises(ValueError, match="but `true` has"):
        loss(row, row[:, 1:])
    with pytest.raises(ValueError, match="unknown key `tau`"):
        Loss(apoc.TopK(2, "min"), "pfy", tau=1)(row, row)


def test_spo_plus_has_pyepos_values_and_gradients():
    reference = ROOT / "crates/pto-losses/tests/fixtures/baselines.json"
    cases = json.loads(reference.read_text())["cases"]
    assert cases
    for case in cases:
        predicted = torch.tensor([case["predicted"]], dtype=torch.float64, requires_grad=True)
        loss = SPOPlus(apoc.Knapsack(case["weights"], case["capacity"]))(predicted, [case["true"]])
        loss.backward()
        assert loss.item() == pytest.approx(case["spo_plus"])
        assert predicted.grad[0].tolist() == case["spo_plus_gradient"]
