"""`engine.native.lanes` as LLVM's vectors. numba alone keeps no block of a matrix product in registers."""

import operator
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model

from engine.native import lanes


class LanesType(types.Type):
    """numba's type for a vector."""

    def __init__(self, item: Any) -> None:
        self.item = item
        self.length = lanes.LANES[item.name]
        super().__init__(name=f"Lanes({item.name})")


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.item).get_value_type(), kind.length))


def _address(context: Any, builder: Any, array_type: Any, array: Any, first: Any) -> Any:
    items = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(LanesType(array_type.dtype))
    return builder.bitcast(builder.gep(items, [first]), vector.as_pointer())


@templates.infer_global(lanes.load)
class _Load(templates.AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> object:
        return LanesType(arguments[0].dtype)(arguments[0], types.uint64)


@lower_builtin(lanes.load, types.Array, types.uint64)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature.args[0], *arguments), align=4)


@templates.infer_global(lanes.store)
class _Store(templates.AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> object:
        return types.none(arguments[0], types.uint64, LanesType(arguments[0].dtype))


@lower_builtin(lanes.store, types.Array, types.uint64, LanesType)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _address(context, builder, signature.args[0], *arguments[:2]), align=4)
    return context.get_dummy_value()


@templates.infer_global(operator.add)
@templates.infer_global(operator.iadd)
class _Add(templates.AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> object:
        vector = arguments[0]
        return vector(vector, vector) if isinstance(vector, LanesType) else None


@lower_builtin(operator.add, LanesType, LanesType)
@lower_builtin(operator.iadd, LanesType, LanesType)
def _add(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if isinstance(signature.return_type.item, types.Integer):
        return builder.add(*arguments)
    return builder.fadd(*arguments)


@templates.infer_global(operator.mul)
class _Multiply(templates.AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> object:
        vector = arguments[0]
        return vector(vector, vector.item) if isinstance(vector, LanesType) else None


@lower_builtin(operator.mul, LanesType, types.Float)
def _multiply(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector, factor = arguments
    empty = ir.Constant(vector.type, ir.Undefined)
    first = builder.insert_element(empty, factor, ir.IntType(32)(0))
    everywhere = ir.Constant(ir.VectorType(ir.IntType(32), vector.type.count), None)
    return builder.fmul(vector, builder.shuffle_vector(first, empty, everywhere))
