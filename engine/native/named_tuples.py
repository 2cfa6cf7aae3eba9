"""How numba passes and names the engine's NamedTuples. A notebook's own compiled code is left as it is."""

import hashlib
from typing import Any

from numba.core import datamodel
from numba.core.types.containers import NamedTuple

_make_type = NamedTuple.__init__


def _is_the_engines(instance_class: type) -> bool:
    return instance_class.__module__.startswith("engine.")


class _PassedWhole(datamodel.models.TupleModel):
    """A NamedTuple as one argument. numba would take an agent apart into some hundred numbers at every call."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, builder: Any, value: Any) -> Any:
        return value


@datamodel.register_default(NamedTuple)
def _model_of(manager: Any, kind: Any) -> Any:
    if _is_the_engines(kind.instance_class):
        return _PassedWhole(manager, kind)
    return datamodel.models.TupleModel(manager, kind)


def _make_type_with_short_name(kind: Any, types: Any, instance_class: type) -> None:
    """numba names a type by all its fields, and a function by its types. Most of a compiled loop would be names."""
    _make_type(kind, types, instance_class)
    if _is_the_engines(instance_class):
        digest = hashlib.sha256(f"{instance_class.__module__} {kind.name}".encode()).hexdigest()
        kind.name = f"{instance_class.__name__}_{digest[:16]}"


NamedTuple.__init__ = _make_type_with_short_name
