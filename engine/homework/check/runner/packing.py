"""A step that is one argument, as in `update(Q, transition, alpha, gamma)`. The code that takes it apart shows how."""

import ast
import keyword
from collections.abc import Callable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

from engine.homework.check.runner.names import role_of, takes_a_step

UNUSED = "unused_"  # begins the name of a part that the code has no name for, and never reads
_LENGTHS = range(4, 8)  # from s, a, r and s′ to those with a′, terminated and truncated


class Packed(NamedTuple):
    """The argument that holds the step, the names of its parts, and what makes it of them."""

    argument: str
    parts: list[str]
    make: Callable[..., object]  # takes the parts by name, in their order

    def pack(self, values: Mapping[str, Any]) -> object:
        """The argument, with None for a part that has no value."""
        return self.make(**{part: values.get(part) for part in self.parts})


def argument_names(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[str]:
    """Those of a function's arguments, without `*args` and `**kwargs`."""
    return [argument.arg for argument in (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs)]


def packed_step(function: ast.FunctionDef) -> Packed | None:
    """How a function takes its step, if that is in one argument."""
    arguments = argument_names(function)
    if takes_a_step(arguments):
        return None
    nodes = list(ast.walk(function))
    for argument in arguments:
        if role_of(argument) is None and argument != "self":
            for packed in _readings(argument, nodes):
                if len(set(packed.parts) - set(arguments)) == len(packed.parts):
                    return packed
    return None


def _readings(argument: str, nodes: list[ast.AST]) -> Iterator[Packed]:
    """The argument as a tuple that is unpacked or indexed, as a dict, and as an object."""

    def is_argument(node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id == argument

    stored_as: dict[ast.expr, str] = {}
    for target, value in _assignments(nodes):
        if isinstance(target, ast.Name):
            stored_as[value] = target.id
        elif isinstance(target, ast.Tuple | ast.List) and is_argument(value) and len(target.elts) in _LENGTHS:
            names = [getattr(item, "id", "_") for item in target.elts]
            parts = [f"{UNUSED}{index}" if name == "_" else name for index, name in enumerate(names)]
            yield Packed(argument, parts, _as_tuple)
    items: dict[object, str | None] = {}
    for node in nodes:
        if isinstance(node, ast.Subscript) and is_argument(node.value) and isinstance(node.slice, ast.Constant):
            items[node.slice.value] = items.get(node.slice.value) or stored_as.get(node)
    if len(items) in _LENGTHS and set(items) == set(range(len(items))):
        yield Packed(argument, [items[index] or f"{argument}_{index}" for index in range(len(items))], _as_tuple)
    keys = [key for key in items if isinstance(key, str) and key.isidentifier() and not keyword.iskeyword(key)]
    attributes = [node.attr for node in nodes if isinstance(node, ast.Attribute) and is_argument(node.value)]
    for names, make in ((keys, dict), (attributes, SimpleNamespace)):
        parts = sorted(set(names), key=lambda name: (len(name), name))  # so that s comes before s2
        if takes_a_step(parts):
            yield Packed(argument, parts, make)


def _assignments(nodes: list[ast.AST]) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each target with its value. `s, a = t[0], t[1]` makes two."""
    for node in nodes:
        if isinstance(node, ast.Assign):
            target = node.targets[0]
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                yield from zip(target.elts, node.value.elts, strict=False)
            else:
                yield target, node.value


def _as_tuple(**parts: object) -> tuple[object, ...]:
    return tuple(parts.values())
