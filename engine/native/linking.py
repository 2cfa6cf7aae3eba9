"""How the parts of a loop become machine code: once, in the function that Python calls.

Left to itself, numba optimises each part and makes machine code of it, and does both again in each of its callers.
"""

from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, codegen, compiler

_ENVIRONMENT = "_ZN08NumbaEnv"  # begins the name of the one global that numba looks up for every function


class _Library(codegen.JITCodeLibrary):
    """Knows a function's own environment from those of its parts, which are never read and can be left out."""

    def __init__(self, generator: Any, name: str) -> None:
        super().__init__(generator, name)
        self._environments: set[str] = set()

    def add_ir_module(self, module: Any) -> None:
        self._environments.update(name for name in module.globals if name.startswith(_ENVIRONMENT))
        super().add_ir_module(module)


class _InlinedLibrary(_Library):
    """Holds a part's LLVM code for its callers, and has no machine code."""

    def _optimize_final_module(self) -> None:
        """Optimised alone, a loop over actions is unrolled for any length, and then no longer for four."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
        stub = self._codegen._create_empty_module(self.name)
        self._get_module_for_linking()  # numba keeps this, so the stub can take the module's place
        for name in self._environments:
            environment = ir.GlobalVariable(stub, cgutils.voidptr_t, name)
            environment.linkage = "common"
            environment.initializer = cgutils.voidptr_t(None)
        self._final_module = binding.parse_assembly(str(stub))
        super()._finalize_final_module()


class _OutlinedLibrary(_InlinedLibrary):
    """The same for a part that stays a function."""

    def add_ir_module(self, module: Any) -> None:
        next(iter(module.functions)).attributes.add("noinline")
        super().add_ir_module(module)


class _OutermostLibrary(_Library):
    """Has the machine code of a function and of all its parts."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = binding.Linkage.internal  # so that LLVM may drop the arguments that it never reads
        for variable in self._final_module.global_variables:
            if variable.name.startswith(_ENVIRONMENT) and variable.name not in self._environments:
                variable.linkage = binding.Linkage.linkonce_odr  # so that LLVM may drop it if nothing reads it
        super()._optimize_final_module()


def _pipeline(library: type) -> type:
    class Pipeline(compiler.Compiler):
        def define_pipelines(self) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
            self.state.library.enable_object_caching()
            return super().define_pipelines()

    return Pipeline


PIPELINES = {
    "inlined": _pipeline(_InlinedLibrary),
    "outlined": _pipeline(_OutlinedLibrary),
    "outermost": _pipeline(_OutermostLibrary),
}
