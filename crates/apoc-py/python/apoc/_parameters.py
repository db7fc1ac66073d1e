"""scikit-learn's protocol for parameters, copies and errors, without importing it beforehand."""

import copy
import inspect
from collections.abc import Mapping
from typing import Any, TypeVar

Self = TypeVar("Self", bound="Parameters")


class Parameters:
    """An object whose parameters are the arguments of its `__init__`, kept under their names.

    Its `client` is a live connection: copies share it, and a pickle goes without it.
    """

    client: Any

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        """Each parameter's default. `*args` and `**kwargs` stand for those of the base class."""
        found: dict[str, Any] = {}
        takes_positions = True
        for init in (
            vars(base)["__init__"] for base in cls.__mro__[:-1] if "__init__" in vars(base)
        ):
            arguments = list(inspect.signature(init).parameters.values())[1:]
            for own in arguments:
                is_position = own.kind == own.POSITIONAL_OR_KEYWORD
                if own.kind == own.KEYWORD_ONLY or (is_position and takes_positions):
                    found.setdefault(own.name, own.default)
            if not any(own.kind == own.VAR_KEYWORD for own in arguments):
                break
            takes_positions &= any(own.kind == own.VAR_POSITIONAL for own in arguments)
        return found

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """As in scikit-learn."""
        # A subclass that does not keep its arguments has those of the nearest base that does.
        lists = (own._defaults() for own in type(self).__mro__ if issubclass(own, Parameters))
        names = next(own for own in lists if all(hasattr(self, name) for name in own))
        params = {name: getattr(self, name) for name in names}
        for name, value in list(params.items()):
            if deep and hasattr(value, "get_params") and not isinstance(value, type):
                params |= {f"{name}__{key}": own for key, own in value.get_params().items()}
        return params

    def set_params(self: Self, **params: Any) -> Self:
        """As in scikit-learn. `train__epochs` is the key `epochs` of the section `train`."""
        # A whole section is set before any of its keys.
        for path, value in sorted(params.items(), key=lambda item: item[0].count("__")):
            name, _, key = path.partition("__")
            if name not in self._defaults() and (name.endswith("_") or name not in vars(self)):
                known = ", ".join(self._defaults())
                raise ValueError(f"there is no parameter `{name}`; use one of {known}")
            setattr(self, name, _with_key(name, getattr(self, name), key, value) if key else value)
        return self

    def __sklearn_clone__(self: Self) -> Self:
        from sklearn.base import clone

        params = self.get_params(deep=False).items()
        copies = {name: own if name == "client" else clone(own, safe=False) for name, own in params}
        return type(self)(**copies)

    def __copy__(self: Self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self: Self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(self.__getstate__(), memo), client=self.client)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "client": None}

    def __repr__(self) -> str:
        given = [(name, getattr(self, name, own), own) for name, own in self._defaults().items()]
        changed = [f"{name}={now!r}" for name, now, own in given if repr(now) != repr(own)]
        return f"{type(self).__name__}({', '.join(changed)})"


def _with_key(name: str, section: Any, path: str, value: Any) -> Any:
    """`section` with `value` at `path`. A dict is copied, since other estimators may share it."""
    if hasattr(section, "set_params"):
        return section.set_params(**{path: value})
    if name == "loss" and isinstance(section, str):
        section = {"kind": section}
    if not isinstance(section, Mapping | None):
        raise ValueError(f"`{name}` is not a dict, so it has no key `{path}`; set it whole")
    (key, _, rest), section = path.partition("__"), section or {}
    return {**section, key: _with_key(key, section.get(key), rest, value) if rest else value}


def not_fitted(message: str) -> ValueError:
    """scikit-learn's `NotFittedError` where it is installed, which is a `ValueError` too."""
    try:
        from sklearn.exceptions import NotFittedError
    except ImportError:
        return ValueError(message)
    return NotFittedError(message)
