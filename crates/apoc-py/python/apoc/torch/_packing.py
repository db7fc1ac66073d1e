"""Tensors of any type as 32-bit floats, which the training loop keeps and averages.

A wider number becomes several floats that add up to it. So it comes back exactly, and the average
of the parts is the average of the numbers.
"""

import torch

_BASE = 2**16


def _real(tensor: torch.Tensor) -> torch.Tensor:
    return torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor


def _parts(real: torch.Tensor) -> int:
    if real.is_floating_point():
        return 3 if real.dtype == torch.float64 else 1
    return (real.element_size() + 1) // 2


def size(tensor: torch.Tensor) -> int:
    """How many floats `pack` gives."""
    real = _real(tensor)
    return _parts(real) * real.numel()


def pack(tensor: torch.Tensor) -> torch.Tensor:
    rest, parts = _real(tensor.detach()).reshape(-1).cpu(), []
    count = _parts(rest)
    if count == 1:
        return rest.float()
    if not rest.is_floating_point():
        rest = rest.long()
    for _ in range(count):
        if rest.is_floating_point():
            parts.append(rest.float())
            rest = rest - parts[-1]
        else:
            parts.append(rest.fmod(_BASE).float())
            rest = rest.div(_BASE, rounding_mode="trunc")
    return torch.cat(parts)


def unpack(floats: torch.Tensor, tensor: torch.Tensor) -> None:
    """Overwrites `tensor` with the `floats` of one like it."""
    real = _real(tensor.detach())
    parts = floats.view(_parts(real), *real.shape)
    if real.is_floating_point():
        values = parts[0] if len(parts) == 1 else parts.double().sum(0)
    else:
        whole = sum(part.round().long() * _BASE**at for at, part in enumerate(parts))
        left = sum((part - part.round()).double() * _BASE**at for at, part in enumerate(parts))
        values = whole + torch.as_tensor(left).round().long()
    tensor.detach().copy_(torch.view_as_complex(values.clone()) if tensor.is_complex() else values)
