"""Problems whose cost is not linear in what is forecast: orders, and a site with a battery."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _tables
from ._arguments import numbers, to_json, whole
from .problems import Problem

# A number, the name of a column, or a number for each item.
Setting = float | str | ArrayLike


class _Declared(Problem):
    """A problem that is posed from its config keys."""

    def __init__(self, kind: str, plain: Mapping[str, Any], **settings: Setting | None) -> None:
        self._keys: dict[str, Any] = {"kind": kind, **plain}
        self._columns: dict[str, Sequence[Any]] = {}
        for key, setting in settings.items():
            self._keys[key] = self._setting(key, setting)
        sizes = {len(cells) for cells in self._columns.values()}
        if len(sizes) > 1:
            raise ValueError(f"{' and '.join(self._columns)} need one number for each item")
        self._size = sizes.pop() if sizes else None

    def _setting(self, key: str, setting: Setting | None) -> Any:
        if isinstance(setting, str):
            return {"column": setting}
        if setting is None:
            return None
        values = numbers(key, setting, {0: "a number", 1: "(items,)"})
        if np.ndim(setting) == 0:
            return values.item()
        self._columns[key] = values.tolist()
        return {"column": key}

    def _pose(self, size: int) -> _native.Problem:
        section = to_json(self._section_for(_native.VALUES))
        return _native.Problem.declared(section, _tables.from_lists(self._columns), size)[0]

    def _section(self) -> dict[str, Any]:
        return dict(self._keys)

    def _item_columns(self) -> dict[str, Sequence[Any]]:
        return dict(self._columns)


class Order(_Declared):
    """Order an amount of each item. Their values are their demands.

    Give `shortage_cost` and `surplus_cost`, or `price` and `cost`. Each of those, `salvage` and
    `pack` is a number, a number for each item, or a column's name. All are a config's keys.
    """

    def __init__(
        self,
        shortage_cost: Setting | None = None,
        surplus_cost: Setting | None = None,
        *,
        price: Setting | None = None,
        cost: Setting | None = None,
        salvage: Setting | None = None,
        pack: Setting | None = None,
        amount: str = "integer",
        limits: Sequence[Mapping[str, Any]] = (),
        carry: bool = False,
        lead_time: int = 0,
    ) -> None:
        stock = {"carry": bool(carry), "lead_time": whole("lead_time", lead_time)}
        super().__init__(
            "order",
            {"amount": amount, "limits": [dict(limit) for limit in limits], **stock},
            shortage_cost=shortage_cost,
            surplus_cost=surplus_cost,
            price=price,
            cost=cost,
            salvage=salvage,
            pack=pack,
        )


class Site(_Declared):
    """Keep the bill of a site with a battery low. The items are slots in time order.

    Their values are the load less any generation, unless `load` or `generation` names a frame's
    column. A price is a number, one for each slot, or a column's name. All are a config's keys.
    """

    def __init__(
        self,
        capacity: float,
        power: float,
        buy_price: Setting,
        sell_price: Setting,
        *,
        load: str | None = None,
        generation: str | None = None,
        charge_power: float | None = None,
        efficiency: float = 1.0,
        wear_cost: float = 0.0,
        reserve: float | None = None,
        start: float | str | None = None,
        slot_hours: float | None = None,
    ) -> None:
        super().__init__(
            "site",
            {"load": load, "generation": generation},
            capacity=capacity,
            power=power,
            buy_price=buy_price,
            sell_price=sell_price,
            charge_power=charge_power,
            efficiency=efficiency,
            wear_cost=wear_cost,
            reserve=reserve,
            start=start,
            slot_hours=slot_hours,
        )

    def _section_for(self, target: str) -> dict[str, Any]:
        is_named = self._keys["load"] or self._keys["generation"]
        return self._section() | ({} if is_named else {"load": target})
