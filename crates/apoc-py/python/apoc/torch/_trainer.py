"""One network and its Adam, which the native training loop drives."""

import numpy as np
import torch
from numpy.typing import NDArray

from .._arguments import Array
from . import _packing
from ._networks import outputs


class Trainer:
    """Trains `network` to give `items` values for each row of `x`."""

    def __init__(self, network: torch.nn.Module, x: torch.Tensor, items: int) -> None:
        self.network, self.x, self.items = network, x, items
        self.mode: tuple[bool, bool] | None = None
        if _lazy_names(network):
            self.forward([0, 1], False)
        for name in _lazy_names(network):
            raise ValueError(f"`{name}` is lazy, and evaluation never reaches it; give its size")
        trained = [weight for weight in network.parameters() if weight.requires_grad]
        self.adam = torch.optim.Adam(trained)
        # Running statistics change in training too. A mask of -inf does not.
        saved, buffers = network.state_dict(), network.named_buffers()
        self.changing = [name for name, buffer in buffers if _may_change(buffer, name in saved)]
        self.trained = trained

    def forward(self, rows: list[int], is_training: bool) -> Array:
        self._set_mode(is_training, len(rows) == 1)
        with torch.set_grad_enabled(is_training):
            self.outputs = outputs(self.network, self.x[rows])
        if self.outputs.shape[1] != self.items:
            raise ValueError(
                f"the network gave {self.outputs.shape[1]} values per instance, but `y` has "
                f"{self.items}; make them equal"
            )
        values = np.asarray(self.outputs.detach().cpu().double().numpy().ravel())
        if not np.isfinite(values).all():
            # Otherwise the learning rate is at fault, and only this trial fails.
            for row in (row for row in rows if not self.x[row].isfinite().all()):
                raise ValueError(f"`X` has NaN or inf in instance {row}; fill it, or leave it out")
        return values

    def _set_mode(self, is_training: bool, is_single: bool) -> None:
        if self.mode == (is_training, is_single):
            return
        self.mode = (is_training, is_single)
        for module in self.network.train(is_training).modules():
            # An epoch may end with one instance, which has no batch statistics.
            if is_single and isinstance(module, torch.nn.modules.batchnorm._BatchNorm):
                module.eval()

    def step(self, slopes: Array, learning_rate: float) -> None:
        """One step, given the loss's gradient in the last outputs."""
        self.adam.param_groups[0]["lr"] = learning_rate
        self.adam.zero_grad()
        self.outputs.backward(torch.from_numpy(slopes).to(self.outputs).view_as(self.outputs))
        self.adam.step()

    def _state(self) -> list[torch.Tensor]:
        # A module may replace a buffer, where it would change a parameter in place.
        return [*self.trained, *map(self.network.get_buffer, self.changing)]

    def weights(self) -> NDArray[np.float32]:
        return np.asarray(torch.cat([_packing.pack(tensor) for tensor in self._state()]).numpy())

    def set_weights(self, weights: NDArray[np.float32]) -> None:
        state = self._state()
        sizes = [_packing.size(tensor) for tensor in state]
        if sum(sizes) != len(weights):
            raise ValueError("a buffer changes its size in training; give it its full size at once")
        for tensor, floats in zip(state, torch.from_numpy(weights).split(sizes), strict=True):
            _packing.unpack(floats, tensor)


def _lazy_names(network: torch.nn.Module) -> list[str]:
    tensors = [*network.named_parameters(), *network.named_buffers()]
    return [name for name, tensor in tensors if torch.nn.parameter.is_lazy(tensor)]


def _may_change(buffer: torch.Tensor, is_saved: bool) -> bool:
    if buffer.layout != torch.strided or not buffer.is_contiguous() or buffer.is_quantized:
        return False
    # Whole numbers that are not saved are caches, such as positions, which may grow.
    is_state = is_saved or buffer.is_floating_point() or buffer.is_complex()
    return bool(is_state and _packing.pack(buffer).isfinite().all())
