"""Building the user's network, and calling it."""

import copy
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import torch


def build(make_network: Callable[..., Any], seed: int, is_shared: bool) -> torch.nn.Module:
    """A network that is safe to train. `is_shared` if `make_network` keeps some of its tensors."""
    network = make_network(seed) if _needs_seed(make_network) else make_network()
    if not isinstance(network, torch.nn.Module):
        raise TypeError(f"`make_network` gave {network!r}; make it return a torch.nn.Module")
    if not any(weight.requires_grad for weight in network.parameters()):
        raise ValueError("`make_network` gave a network with nothing to train; add parameters")
    return copy.deepcopy(network) if is_shared else network


def _needs_seed(make_network: Callable[..., Any]) -> bool:
    try:
        inspect.signature(make_network).bind()
    except TypeError:
        return True
    return False


def is_shared(make_network: Callable[..., Any]) -> bool:
    """Whether two of its networks have a tensor in common, as with `lambda: pretrained`."""

    def places(network: torch.nn.Module) -> set[int]:
        tensors = [*network.parameters(), *network.buffers()]
        return {id(own) if torch.nn.parameter.is_lazy(own) else _address(own) for own in tensors}

    first, second = (build(make_network, seed, False) for seed in (0, 1))
    return bool(places(first) & places(second) - {0})


def _address(tensor: torch.Tensor) -> int:
    return tensor.data_ptr() if tensor.layout == torch.strided else id(tensor)


def first_weight(network: torch.nn.Module) -> torch.Tensor:
    """It tells the network's device and type."""
    return next(weight for weight in network.parameters() if weight.is_floating_point())


def tensor(name: str, value: Any) -> torch.Tensor:
    if isinstance(value, torch.Tensor):
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"`{name}` has dtype {array.dtype}; give a tensor or an array of numbers")
    # torch takes neither a reversed array nor a read-only one.
    return torch.from_numpy(np.require(array, requirements=["C", "W"]))


def outputs(network: torch.nn.Module, x: Any) -> torch.Tensor:
    """A row per instance of `x`. Floats take the network's type, and whole numbers keep theirs."""
    x, like = tensor("x", x), first_weight(network)
    result = network(x.to(like.device, like.dtype if x.is_floating_point() else x.dtype))
    if not isinstance(result, torch.Tensor):
        raise TypeError(f"the network gave a {type(result).__name__}; make it return one tensor")
    # A `squeeze()` takes away the first dimension of a single instance.
    if len(x) != 1 and result.shape[:1] != x.shape[:1]:
        raise ValueError(
            f"the network gave shape {tuple(result.shape)} for {len(x)} instances; make it give "
            "(instances, items)"
        )
    return result.reshape(len(x), -1)
