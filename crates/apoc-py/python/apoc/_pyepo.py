"""A PyEPO model as a custom solver."""

from typing import Any

import numpy as np

from ._arguments import Array


class Solver:
    """A model from `pyepo.dsl` may have variables that are not predicted, and known costs."""

    def __init__(self, model: Any) -> None:
        self.model, self.sense = model, "min" if _value(model.modelSense) == 1 else "max"
        self.predicted = getattr(model, "c_pred_index", None)
        self.known: Any = getattr(model, "problem", None) if self.predicted is not None else None
        self.fixed_part = self.known is not None and bool(
            self.known.fixed_cost.any() or self.known.obj_offset or self.known.obj_Q is not None
        )

    def __call__(self, values: Array) -> Any:
        # PyEPO would take values for all the variables in place of the known costs.
        if self.predicted is not None and len(values) != len(self.predicted):
            count = len(self.predicted)
            raise ValueError(f"there are {len(values)} items, but the model predicts {count} costs")
        self.model.setObj(values)
        solution = self.model.solve()[0]
        if self.predicted is None:
            return solution
        x = np.asarray(solution, dtype=np.float64)
        if not self.fixed_part:
            return x[self.predicted]
        quadratic = 0 if self.known.obj_Q is None else x @ (self.known.obj_Q @ x)
        return x[self.predicted], self.known.fixed_cost @ x + self.known.obj_offset + quadratic


def _value(sense: Any) -> Any:
    return getattr(sense, "value", sense)
