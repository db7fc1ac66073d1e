"""Trained networks, with the line that turns their outputs into values."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from ._networks import build, device_and_type, outputs


class Ensemble(torch.nn.Module):
    """Gives `offset + Σ scales[i] * members[i](x)`, as (instances, items).

    After a search, these are values for the solver, in the problem's own sense and units.
    """

    def __init__(self, members: Sequence[torch.nn.Module], seeds: Sequence[int] = ()) -> None:
        super().__init__()
        self.members, (device, dtype) = torch.nn.ModuleList(members), device_and_type(members[0])
        offset = torch.zeros((), device=device, dtype=torch.promote_types(dtype, torch.float32))
        self.register_buffer("scales", offset.new_ones(len(members)) / len(members))
        self.register_buffer("offset", offset)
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
        seeds = [high * 2**32 + low for high, low in state["seeds"].tolist()]
        with torch.random.fork_rng(devices=[]):
            members = [build(make_network, seed, True) for seed in seeds]
        ensemble = cls(members)
        ensemble.load_state_dict(state)
        return ensemble.eval()
