"""Loading a student's file, and the neighbours that it imports, as far as the update needs them."""

import __future__

import ast
import sys
from collections.abc import Sequence
from enum import EnumType
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from engine.homework.check.runner.faults import PLACES, Json, attempt, describe
from engine.homework.check.runner.names import Role, shared_roles
from engine.homework.check.runner.stand_ins import Environment
from engine.homework.check.runner.statements import Statement, bound_names, needed, parse


class Program:
    """A student's file and its neighbours. It is also the finder by which Python imports those."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.folders = [file.parent]  # where its neighbours are
        self.main = ModuleType("student")
        self.main.__file__ = str(file)
        self.statements: list[Statement] = []  # of the file itself
        self.modules: list[ModuleType] = []
        self.faults: dict[str, str] = {}  # why a name has no value
        self.lost_updates: list[str] = []  # the faults of statements that would have defined an update
        self._definitions: dict[tuple[str, int], ast.FunctionDef] = {}  # by their file and first line
        self._wanted: set[str] = set()  # the names that may be asked of a neighbour

    def load(self, cells: list[tuple[str, str]]) -> Json:
        """Run the file from its cells, each a place and a text. Raises SyntaxError if that spoils a definition."""
        for place, source in cells:
            name = f"{place}{self.file}"
            PLACES[name] = place
            try:
                self.statements += parse(source, name)
            except SyntaxError:
                if not place or "def " in source:
                    raise
        sys.modules[self.main.__name__] = self.main
        if self._is_in_a_package():
            self.folders.append(self.file.parents[1])
            self.main.__package__ = self.file.parent.name
        sys.path[:0] = map(str, self.folders)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        self.run(self.main, self.statements)
        return {}

    def _is_in_a_package(self) -> bool:
        """Whether the file is meant to be imported by a program in the folder above."""
        folder = self.file.parent
        if not folder.name.isidentifier():
            return False
        for statement in self.statements:
            is_relative = isinstance(statement.node, ast.ImportFrom) and statement.node.level > 0
            if is_relative or (folder.name in statement.modules and not self.is_neighbour(folder.name)):
                return True
        return folder.name == "src" or (folder / "__init__.py").is_file()

    def is_neighbour(self, name: str) -> bool:
        """Whether a top-level module is beside the file. With no name, it is a relative import."""
        return any((folder / f"{name}.py").is_file() or (folder / name).is_dir() for folder in self.folders)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """A neighbour's specification, with a loader that runs only what is needed."""
        if not self.is_neighbour(name.partition(".")[0]):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        if not Path(spec.loader.path).is_relative_to(self.folders[-1]):
            return None
        spec.loader = _NeighbourLoader(name, spec.loader.path, self)
        return spec

    def run(self, module: ModuleType, statements: list[Statement]) -> None:
        """Run the needed statements. One that fails costs only the names that it would have bound."""
        self.modules.append(module)
        chosen = needed(statements, self._wanted, self.is_neighbour)
        for statement in chosen:
            for node in ast.walk(statement.node):
                if isinstance(node, ast.FunctionDef):
                    first_line = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
                    self._definitions[statement.file, first_line] = node
            self._wanted |= statement.reads | statement.attributes
            if isinstance(statement.node, ast.ImportFrom):
                self._wanted |= {alias.name for alias in statement.node.names}
        shared = shared_roles(bound_names(statements))
        for name, role in shared.items():
            if role == Role.ENV:
                setattr(module, name, Environment(range(4)))
        for statement in chosen:
            answer, error = attempt(partial(_execute, statement, module))
            if error is not None:
                fault = self.cause_of(error) or describe(error)
                self.faults |= dict.fromkeys(statement.binds, fault)
                if statement.defines_update and "fault" in answer:
                    self.lost_updates.append(fault)
        for name in shared:
            vars(module).setdefault(name, None)

    def cause_of(self, error: BaseException | None) -> str | None:
        """The fault in loading that left a name undefined, if that is what the error is about."""
        if isinstance(error, NameError | ImportError | AttributeError):
            missing = getattr(error, "name", None)
            if isinstance(error, NameError):
                return self.faults.get(missing or "") or self.faults.get("*")
            if isinstance(error, ImportError) or isinstance(error.obj, ModuleType):
                return next((fault for name, fault in self.faults.items() if f"'{name}'" in str(error)), None)
        return None

    def lists_of_actions(self) -> list[tuple[object, ...]]:
        """What may be the student's own actions: the members of an Enum, or a list of words."""
        found: list[tuple[object, ...]] = []
        for module in self.modules:
            found += [tuple(kind) for kind in vars(module).values() if isinstance(kind, EnumType) and self.owns(kind)]
        for statement in self.statements:
            for node in ast.walk(statement.node):
                if isinstance(node, ast.List | ast.Tuple | ast.Set):
                    words = [item.value for item in node.elts if isinstance(item, ast.Constant)]
                    if len(words) == len(node.elts) and all(isinstance(word, str) for word in words):
                        found.append(tuple(words))
        return [actions for actions in dict.fromkeys(found) if len(set(actions)) == len(actions) > 1]

    def definition_of(self, function: object) -> ast.FunctionDef | None:
        """The `def` that made a function, if it is the student's."""
        code = getattr(function, "__code__", None)
        return self._definitions.get((code.co_filename, code.co_firstlineno)) if code else None

    def indexes_by(self, names: set[str]) -> bool:
        """Whether a function that is loaded indexes one of these attributes, as `Q.loc[s]` does `loc`."""
        parts = (part for definition in self._definitions.values() for part in ast.walk(definition))
        indexed = (part.value for part in parts if isinstance(part, ast.Subscript))
        return any(isinstance(part, ast.Attribute) and part.attr in names for part in indexed)

    def owns(self, thing: object) -> bool:
        """Whether a function or a class was defined in the student's code."""
        return getattr(thing, "__module__", None) in [module.__name__ for module in self.modules]


class _NeighbourLoader(SourceFileLoader):
    """Loads a module that lies beside the student's file."""

    def __init__(self, name: str, path: str, program: Program) -> None:
        super().__init__(name, path)
        self.program = program

    def exec_module(self, module: ModuleType) -> None:
        PLACES[self.path] = f"{Path(self.path).name}, "
        self.program.run(module, parse(decode_source(self.get_data(self.path)), self.path))


def _execute(statement: Statement, module: ModuleType) -> Json:
    tree = ast.Module([statement.node], type_ignores=[])
    exec(compile(tree, statement.file, "exec", flags=__future__.annotations.compiler_flag), vars(module))
    return {}
