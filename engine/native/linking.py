"""How the parts of a loop become machine code: once, in the function that Python calls.

Left to itself, numba optimises each part and makes machine code of it, and does both again in each of its callers.
"""

from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, codegen, compiler, datamodel
from numba.core.types.containers import NamedTuple

_ENVIRONMENT = "_ZN08NumbaEnv"  # begins the name of the one global that numba looks up for every function


class _InlinedLibrary(codegen.JITCodeLibrary):
    """Holds a part's LLVM code for its callers, and has no machine code."""

    def _optimize_final_module(self) -> None:
        """Optimised alone, a loop over actions is unrolled for any length, and then no longer for four."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
        stub = self._codegen._create_empty_module(self.name)
        for variable in self._get_module_for_linking().global_variables:
            if variable.name.startswith(_ENVIRONMENT):
                environment = ir.GlobalVariable(stub, cgutils.voidptr_t, variable.name)
                environment.linkage = "common"
                environment.initializer = cgutils.voidptr_t(None)
        self._final_module = binding.parse_assembly(str(stub))
        super()._finalize_final_module()


class _OutlinedLibrary(_InlinedLibrary):
    """The same for a part that stays a function."""

    def add_ir_module(self, module: Any) -> None:
        next(iter(module.functions)).attributes.add("noinline")
        super().add_ir_module(module)


class _OutermostLibrary(codegen.JITCodeLibrary):
    """Has the machine code of a function and of all its parts."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = binding.Linkage.internal  # so that LLVM may drop the arguments that it never reads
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
    """A notebook's own compiled code is left as it is."""
    if kind.instance_class.__module__.startswith("engine."):
        return _PassedWhole(manager, kind)
    return datamodel.models.TupleModel(manager, kind)
