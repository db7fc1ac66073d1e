"""Building the user's network, and calling it."""

import copy
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import torch


def build(make_network: Callable[..., Any], seed: int, is_shared: bool) -> torch.nn.Module:
    """A network that is safe to train. `is_shared` if `make_network` keeps some of its tensors."""
    # NumPy's legacy generator takes no more bits, and `make_network` may pass it this seed.
    torch.manual_seed(seed := seed % 2**32)
    network = make_network(seed) if _needs_seed(make_network) else make_network()
    if not isinstance(network, torch.nn.Module):
        raise TypeError(f"`make_network` gave {network!r}; make it return a torch.nn.Module")
    if not any(weight.requires_grad for weight in network.parameters()):
        raise ValueError("`make_network` gave a network with nothing to train; add parameters")
    if not is_shared:
        return network
    # torch cannot copy a lazy buffer, so the copy is given new ones.
    lazy = filter(torch.nn.parameter.is_lazy, network.buffers())
    fresh = {id(each): type(each)(device=each.device, dtype=each.dtype) for each in lazy}
    return copy.deepcopy(network, fresh)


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


def device_and_type(network: torch.nn.Module) -> tuple[torch.device, torch.dtype]:
    """Those of its first weight, which may be lazy. A complex weight gives its parts' type."""
    weights = network.parameters()
    first = next(each for each in weights if each.dtype.is_floating_point or each.dtype.is_complex)
    return first.device, first.dtype.to_real()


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
    x, (device, dtype) = tensor("x", x), device_and_type(network)
    result = network(x.to(device, dtype if x.is_floating_point() else x.dtype))
    if not isinstance(result, torch.Tensor):
        raise TypeError(f"the network gave a {type(result).__name__}; make it return one tensor")
    if result.is_complex():
        raise TypeError("the network gave complex values; make it return real ones")
    # A `squeeze()` takes away the first dimension of a single instance.
    if len(x) != 1 and result.shape[:1] != x.shape[:1]:
        raise ValueError(
            f"the network gave shape {tuple(result.shape)} for {len(x)} instances; make it give "
            "(instances, items)"
        )
    return result.reshape(len(x), -1)
