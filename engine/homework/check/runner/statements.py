"""Which top-level statements of a file its update needs. Training and plotting are not among them."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from engine.homework.check.runner.names import Role, algorithm_in, says_update, shared_roles, takes_a_step
from engine.homework.check.runner.packing import argument_names, packed_step

_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$|(?:pip|conda) install )")
_PYTHON_CELL_MAGIC = re.compile(r"\s*%%(time|timeit|capture|prun|writefile)\b")
_FUNCTION = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_DEFINITION = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORT = (ast.Import, ast.ImportFrom)


@dataclass(frozen=True, eq=False)
class Statement:
    """A top-level statement, and the names that it touches."""

    node: ast.stmt
    file: str  # the name to compile it under
    binds: set[str]
    changes: set[str]  # as `x[0] = 1` and `x.append(1)` change x
    reads: set[str]  # also in the functions that it defines
    attributes: set[str]  # which may be the global names of a neighbour
    calls: set[str]  # when it runs; a method has a dot before its name

    @property
    def modules(self) -> set[str]:
        """The top-level modules that it imports."""
        found = set()
        for node in _run_at_once(self.node):
            if isinstance(node, ast.Import):
                found |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                found.add((node.module or "").partition(".")[0])
        return found

    @property
    def defines_update(self) -> bool:
        """Whether it defines something with the name or the arguments of an update."""
        for node in ast.walk(self.node):
            if isinstance(node, ast.Lambda) and takes_a_step(argument_names(node)):
                return True
            if isinstance(node, ast.FunctionDef):
                packed = packed_step(node)
                names = argument_names(node) + (packed.parts if packed else [])
                if takes_a_step(names) or (says_update(node.name) and len(names) >= 4):
                    return True
        if isinstance(self.node, _DEFINITION + _IMPORT):
            return any(map(algorithm_in, self.binds))
        return any(re.fullmatch("(?i)q_?learning|(expected_?)?sarsa", name) for name in self.binds)


def parse(source: str, file: str) -> list[Statement]:
    """The statements of a file or a cell, without IPython's magics. Raises SyntaxError."""
    if source.lstrip().startswith("%%") and not _PYTHON_CELL_MAGIC.match(source):
        return []
    lines = source.split("\n")
    while True:
        try:
            tree = ast.parse("\n".join(lines), file)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            magic = _MAGIC.match(lines[index])
            if magic is None:
                raise
            lines[index] = magic[1] + "pass"
        else:
            return [_statement(node, file) for node in _top_level(tree.body)]


def _top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            yield from node.body
        elif isinstance(node, ast.Import):  # so that each module is needed, or fails, by itself
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        else:
            yield node


def _run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    """The node and those in it, but not the insides of functions and classes."""
    yield node
    if not isinstance(node, _FUNCTION + _DEFINITION):
        for child in ast.iter_child_nodes(node):
            yield from _run_at_once(child)


def _reads(node: ast.AST) -> set[str]:
    """The global names that a node reads. Annotations are never evaluated, so they do not count."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        return {node.id}
    annotations = (getattr(node, "annotation", None), getattr(node, "returns", None))
    names: set[str] = set()
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            names |= _reads(child)
    if isinstance(node, _FUNCTION):
        inside = list(ast.walk(node))
        declared = {name for part in inside if isinstance(part, ast.Global) for name in part.names}
        stored = {part.id for part in inside if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
        names = (names - stored - set(argument_names(node))) | declared | _reads(node.args)
    return names


def _root(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if isinstance(node, ast.Name):
        return {node.id}
    return set()


def _statement(top: ast.stmt, file: str) -> Statement:
    binds = set()
    changes = set()
    calls = set()
    parts = list(_run_at_once(top))
    counters = {name for part in parts if isinstance(part, ast.comprehension) for name in ast.walk(part.target)}
    for node in parts:
        if isinstance(node, _DEFINITION):
            binds.add(node.name)
        elif isinstance(node, ast.alias):
            binds.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node not in counters:
            binds.add(node.id)
        elif isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            changes |= _root(node)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if isinstance(node.value.func, ast.Attribute):
                changes |= _root(node.value.func)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            calls.add("." + node.func.attr)
        elif isinstance(node, ast.Call):
            calls |= _root(node.func)
    attributes = {node.attr for node in ast.walk(top) if isinstance(node, ast.Attribute)}
    return Statement(top, file, binds, changes, _reads(top), attributes, calls)


def bound_names(statements: Iterable[Statement]) -> list[str]:
    """Every name that the statements bind."""
    return sorted({name for statement in statements for name in statement.binds})


def needed(statements: list[Statement], wanted: set[str], is_neighbour: Callable[[str], bool]) -> list[Statement]:
    """In their order, the statements that the file's updates depend on, or the `wanted` names do."""
    imported = set(bound_names(s for s in statements if s.modules and not isinstance(s.node, _DEFINITION)))
    defined = set(bound_names(s for s in statements if isinstance(s.node, _DEFINITION)))
    own = defined | set(bound_names(s for s in statements if any(map(is_neighbour, s.modules))))
    shared = shared_roles([name for name in bound_names(statements) if name not in defined | imported])
    usable = [statement for statement in statements if not _is_training(statement, own)]
    chosen = {s for s in usable if s.defines_update or _opens_imports(s) or any(map(is_neighbour, s.modules))}
    if not any(statement.defines_update for statement in usable):
        chosen |= {statement for statement in usable if isinstance(statement.node, _IMPORT)}
    # The check gives these variables their values. The first of the file's own shows what type they have.
    for name, role in shared.items():
        first = next((statement for statement in usable if name in statement.binds), None)
        if first and role != Role.ENV and not first.calls & own:
            chosen.add(first)
    while True:
        names = wanted.union(*(statement.reads for statement in chosen)) - set(shared)
        classes = set(bound_names(s for s in chosen if isinstance(s.node, ast.ClassDef | ast.ImportFrom)))
        more = {s for s in usable if (s.binds | (s.changes - imported)) & names or _bases(s) & classes}
        if more <= chosen:
            return [statement for statement in statements if statement in chosen]
        chosen |= more


def _bases(statement: Statement) -> set[str]:
    if isinstance(statement.node, ast.ClassDef):
        return {name for base in statement.node.bases for name in _root(base)}
    return set()


def _opens_imports(statement: Statement) -> bool:
    """Whether it is a `from x import *`, or changes `sys.path`."""
    return "*" in statement.binds or ("sys" in statement.changes and "path" in statement.attributes)


def _is_training(statement: Statement, own_functions: set[str]) -> bool:
    parts = list(_run_at_once(statement.node))
    if any(isinstance(part, ast.While) for part in parts) or statement.calls & {".step", ".train", ".fit"}:
        return True
    if not any(isinstance(part, ast.For) for part in parts):
        return False
    changes_table = Role.TABLE in shared_roles(sorted(statement.changes)).values()
    return changes_table or bool(statement.calls & (own_functions | {".update", ".learn"}))
