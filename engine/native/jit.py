"""The only import of numba: how qboard compiles, where it keeps the result, and a few machine instructions.

With NUMBA_DISABLE_JIT=1 the same functions run as plain Python and give the same bits, which suits a debugger.
"""

import functools
import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs
from llvmlite import ir
from numba.core import caching, compiler
from numba.extending import intrinsic, overload

from engine.native.activity import compiling

Function = TypeVar("Function", bound=Callable[..., Any])

# Without reference counts (`_nrt`), a tuple of arrays costs nothing to pass; the price is that nothing may allocate.
_OPTIONS = {"_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _LeftForTheCaller(compiler.Compiler):
    """Optimised alone, a loop over actions is unrolled for any length, and then no longer for the four that it gets."""

    def define_pipelines(self) -> Any:
        self.state.library = self.state.targetctx.codegen().create_library(self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        self.state.library._optimize_final_module = lambda: None
        return super().define_pipelines()


def inlined(function: Function) -> Function:
    """A small function that only compiled code calls, and that melts into its caller.

    It is kept on disk too, so that a new variant of a loop compiles only the parts that are new.
    """
    return _kept(function, False, forceinline=True, no_cpython_wrapper=True, pipeline_class=_LeftForTheCaller)


def pasted(function: Function) -> Function:
    """Like `inlined`, for one that returns a record, which numba cannot. It is compiled afresh within each caller."""
    return numba.njit(function, inline="always", **_OPTIONS)


def compiled(function: Function, variant: str = "") -> Function:
    """A function that Python calls. It runs without the GIL, and is compiled once for each machine.

    The closures of one function must each have their own `variant`, which names them in the cache.
    """
    function.__qualname__ = "_".join(filter(None, [function.__name__, variant.replace("-", "_")]))
    return _kept(function, True)


def _kept(function: Function, outermost: bool, **options: Any) -> Function:
    dispatcher = numba.njit(function, **_OPTIONS, **options)
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = _Cache(function, outermost)
    return dispatcher


@functools.cache
def _sources_hash() -> str:
    """numba watches only a function's own file, so it would miss a change in a function that it calls."""
    digest = hashlib.sha256(f"{numba.__version__} {sys.version_info[:2]}".encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        if b"engine.native.jit" in (source := path.read_bytes()) or path.name in (
            "jit.py",
            "records.py",
            "registry.py",
        ):
            digest.update(source)
    return digest.hexdigest()[:16]


def cache_folder() -> Path:
    return Path(os.environ.get("QBOARD_CACHE") or platformdirs.user_cache_dir("qboard", False)) / _sources_hash()


class _Locator(caching._CacheLocator):
    @classmethod
    def from_function(cls, function: object, file: str) -> "_Locator":
        return cls()

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return _sources_hash()

    def get_disambiguator(self) -> str:
        return "0"


class _Files(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):
    """One folder for each version of the sources, wherever qboard is installed or started from."""

    _impl_class = _Files

    def __init__(self, function: Callable[..., Any], outermost: bool) -> None:
        super().__init__(function)
        self._outermost = outermost  # only then is the compiling over when this function is

    def _index_key(self, signature: object, codegen: Any) -> object:
        return signature, codegen.magic_tuple()

    def load_overload(self, signature: object, context: object) -> object:
        """numba would first import all that it needs to compile, which code that is only loaded does without."""
        self._turn_to(signature)
        found = None
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(signature, context)
        if found is None:
            compiling.set()
        return found

    def save_overload(self, signature: object, result: object) -> None:
        if self._outermost:
            compiling.clear()
        self._turn_to(signature)
        super().save_overload(signature, result)

    def _turn_to(self, signature: object) -> None:
        """Each signature has files of its own. In a shared index, two processes could take the same number."""
        name = f"{self._impl.filename_base}.{hashlib.sha256(str(signature).encode()).hexdigest()[:12]}"
        self._cache_file = caching.IndexDataCacheFile(self._cache_path, name, _sources_hash())

    @contextmanager
    def _guard_against_spurious_io_errors(self) -> Iterator[None]:
        with suppress(OSError):  # a full or read-only disk costs a compilation, not the run
            yield


def _instruction(name: str, *flags: bool) -> Callable[[Function], Function]:
    """In compiled code, replace a function of one integer by the LLVM instruction that does the same."""

    @intrinsic
    def instruction(typing_context: object, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = [*arguments, *(ir.Constant(ir.IntType(1), flag) for flag in flags)]
            kind = ir.FunctionType(operands[0].type, [operand.type for operand in operands])
            return builder.call(builder.module.declare_intrinsic(name, [operands[0].type], kind), operands)

        return value(value), generate

    def replace(function: Function) -> Function:
        overload(function, inline="always")(lambda value: lambda value: instruction(value))
        return function

    return replace


@_instruction("llvm.cttz", True)
def lowest_bit(value: Any) -> Any:
    """The place of the lowest bit that is set; there must be one."""
    return type(value)((int(value) & -int(value)).bit_length() - 1)


@_instruction("llvm.ctpop")
def count_bits(value: Any) -> Any:
    return type(value)(int(value).bit_count())


@_instruction("llvm.expect", False)
def rarely(value: Any) -> Any:
    """The condition itself, with a hint to lay out the code for the case that it is false."""
    return value


def folded_product(one: Any, other: Any) -> Any:
    """The high half of a 128-bit product, exclusive-or its low half."""
    product = int(one) * int(other)
    return type(one)((product >> 64 ^ product) % 2**64)


@intrinsic
def _folded_product(typing_context: object, one: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), arguments[0].type)

    return one(one, other), generate


overload(folded_product, inline="always")(lambda one, other: lambda one, other: _folded_product(one, other))
