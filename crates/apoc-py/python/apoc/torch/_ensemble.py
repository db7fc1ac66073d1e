"""Trained networks, with the line that turns their outputs into values."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from ._networks import build, first_weight, outputs


class Ensemble(torch.nn.Module):
    """Gives `offset + Σ scales[i] * members[i](x)`, as (instances, items).

    After a search, these are values for the solver, in the problem's own sense and units.
    """

    def __init__(self, members: Sequence[torch.nn.Module], seeds: Sequence[int] = ()) -> None:
        super().__init__()
        self.members, like = torch.nn.ModuleList(members), first_weight(members[0])
        dtype = torch.promote_types(like.dtype, torch.float32)
        self.register_buffer("scales", like.new_ones(len(members), dtype=dtype) / len(members))
        self.register_buffer("offset", like.new_zeros((), dtype=dtype))
        # A seed may have settled more than the weights, such as a fixed projection.
        halves = [divmod(seed, 2**32) for seed in seeds or [0] * len(members)]
        self.register_buffer("seeds", torch.tensor(halves))

    def forward(self, x: Any) -> torch.Tensor:
        """`x` is a batch like the search's `X`. It is moved to the members' device."""
        parts = zip(self.scales, self.members, strict=True)
        return self.offset + sum(scale * outputs(own, x).to(scale.dtype) for scale, own in parts)

    @classmethod
    def from_state_dict(
        cls, make_network: Callable[..., torch.nn.Module], state: Mapping[str, Any]
    ) -> "Ensemble":
        """The ensemble whose `state_dict()` was `state`, in evaluation mode."""
        if "scales" not in state:
            raise ValueError("`state` is not an Ensemble's; save `found.network.state_dict()`")
        members = []
        with torch.random.fork_rng(devices=[]):
            for high, low in state["seeds"].tolist():
                torch.manual_seed(seed := high * 2**32 + low)
                members.append(build(make_network, seed, True))
        ensemble = cls(members)
        ensemble.load_state_dict(state)
        return ensemble.eval()
