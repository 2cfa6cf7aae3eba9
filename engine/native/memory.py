"""Giving back what numba and LLVM would keep of each compiled function, which in a long session is hundreds of MB."""

import zlib
from typing import Any

from llvmlite import binding
from llvmlite.binding.newpassmanagers import NewPassManager

# llvmlite 0.50 never frees a pass manager, since these inherit an empty `_dispose` ahead of the real one.
binding.ModulePassManager._dispose = NewPassManager._dispose
binding.FunctionPassManager._dispose = NewPassManager._dispose


def shrink(result: Any, reduced: Any) -> None:
    """Keep only a function's machine code, and bitcode for its callers. `reduced` is its form in the cache.

    numba's `inspect_types`, `inspect_llvm` and `inspect_asm` then show nothing of it.
    """
    library = result.library
    _, _, (_, bitcode) = reduced[0]
    packed = zlib.compress(bitcode, 1)
    library._get_module_for_linking = lambda: binding.parse_bitcode(zlib.decompress(packed))
    library._shared_module = None
    library._compiled_object = None
    library.codegen._engine._ee.remove_module(library._final_module)
    library._final_module = binding.parse_assembly("")
    if result.metadata:  # it has just been compiled, so numba's own form of it is still there too
        result.metadata.clear()
        vars(result.type_annotation).clear()
