"""Handing functions to numba, and keeping what it makes. Its private parts are worth 10 to 45% of the speed."""

import functools
import hashlib
import pickle
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import caching, compiler, imputils, registry, serialize
from numba.core.types import Any as AnyType
from numba.core.types.containers import BaseNamedTuple
from numba.core.types.functions import BoundFunction
from numba.core.types.misc import VarArg
from numba.core.typing import templates
from numba.extending import intrinsic, overload

from engine.native import cache, instructions, lanes_compiler, named_tuples  # noqa: F401  (the last two register)
from engine.native.activity import compiling
from engine.native.linking import PIPELINES
from engine.native.memory import shrink

# Without reference counts (`_nrt`), a tuple of arrays costs nothing to pass; the price is that nothing may allocate.
_OPTIONS = {"_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def dispatcher_for(function: Callable[..., Any], kind: str) -> Any:
    """numba's form of a function that `engine.native.jit` has marked."""
    if kind == "pasted":
        return numba.njit(function, inline="always", **_OPTIONS)
    dispatcher = numba.njit(
        function,
        forceinline=kind == "inlined",
        no_cpython_wrapper=kind != "outermost",
        pipeline_class=PIPELINES[kind],
        **_OPTIONS,
    )
    # Inlined functions are cached too, so that a new variant of a loop compiles only the parts that are new.
    dispatcher._cache = _Cache(function, outermost=kind == "outermost")
    return dispatcher


def machine() -> str:
    """What compiled code depends on beside the sources: numba's version and the processor."""
    return f"{numba.__version__} {registry.cpu_target.target_context.codegen().magic_tuple()}"


class _Cache(caching.NullCache):
    """A file for each signature of a function, so that two processes never share an index."""

    def __init__(self, function: Callable[..., Any], outermost: bool) -> None:
        self._function = function
        self._outermost = outermost  # only then is the compiling over when this function is

    def load_overload(self, signature: object, context: Any) -> object:
        name = self._file_name(signature, context.codegen())
        payload = cache.read(name)
        if payload is not None:
            cache.names_in_use.add(name)
            try:
                reduced = pickle.loads(payload)
                result = compiler.CompileResult._rebuild(context, *reduced)
            except Exception:  # whatever the cause, compiling again mends it
                pass
            else:
                shrink(result, reduced)
                return result
        compiling.set()
        return None

    def save_overload(self, signature: object, result: Any) -> None:
        if self._outermost:
            compiling.clear()
        if not result.library.has_dynamic_globals:
            name = self._file_name(signature, result.codegen)
            cache.names_in_use.add(name)
            reduced = result._replace(type_annotation=None)._reduce()  # the annotation is for people, and long
            cache.write(name, serialize.dumps(reduced))
            shrink(result, reduced)

    def _file_name(self, signature: object, codegen: Any) -> str:
        key = (self._function.__module__, self._function.__qualname__, signature, codegen.magic_tuple())
        digest = hashlib.sha256(f"{numba.__version__} {key}".encode()).hexdigest()
        return f"{self._function.__name__}.{digest[:20]}"


@templates.infer_getattr
class _Methods(templates.AttributeTemplate):
    """Lets compiled code call the `inlined` methods of a NamedTuple. The class is part of the type, so it is free."""

    key = BaseNamedTuple

    def generic_resolve(self, receiver: Any, name: str) -> object:
        method = getattr(receiver.instance_class, name, None)
        if not hasattr(method, "_numba_type_"):
            return None
        function_type = method._numba_type_  # type: ignore[union-attr]
        _register_call(name)

        class Call(templates.AbstractTemplate):
            key = (BaseNamedTuple, name)

            def generic(self, arguments: Any, keywords: Any) -> object:
                return function_type.get_call_type(self.context, (receiver, *arguments), keywords).as_method()

        return BoundFunction(Call, receiver)


@functools.cache
def _register_call(name: str) -> None:
    @imputils.lower_builtin((BaseNamedTuple, name), BaseNamedTuple, VarArg(AnyType))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = getattr(signature.args[0].instance_class, name)._numba_type_
        implementation = context.get_function(function_type, signature)
        context.add_linking_libs(implementation.libs if hasattr(implementation, "libs") else ())
        return implementation(builder, arguments)


def _replace_by_instruction(function: Callable[..., Any], name: str, *flags: bool) -> None:
    """In compiled code, replace a function of one integer by the LLVM instruction that does the same."""

    @intrinsic
    def instruction(typing_context: object, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = [*arguments, *(ir.Constant(ir.IntType(1), flag) for flag in flags)]
            kind = ir.FunctionType(operands[0].type, [operand.type for operand in operands])
            return builder.call(builder.module.declare_intrinsic(name, [operands[0].type], kind), operands)

        return value(value), generate

    overload(function, inline="always")(lambda value: lambda value: instruction(value))


@intrinsic
def _folded_product(typing_context: object, one: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), arguments[0].type)

    return one(one, other), generate


_replace_by_instruction(instructions.lowest_bit, "llvm.cttz", True)
_replace_by_instruction(instructions.count_bits, "llvm.ctpop")
_replace_by_instruction(instructions.rarely, "llvm.expect", False)
overload(instructions.folded_product, inline="always")(
    lambda one, other: lambda one, other: _folded_product(one, other)
)
