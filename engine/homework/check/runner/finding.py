"""Finding the updates in a student's file, and the algorithm that each is meant to be."""

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

from engine.homework.check.runner import template
from engine.homework.check.runner.faults import PLACES, Json
from engine.homework.check.runner.loading import Program
from engine.homework.check.runner.names import (
    Role,
    algorithm_in,
    argument_roles,
    is_other_work,
    letters,
    role_of,
    says_update,
    takes_a_step,
)
from engine.homework.check.runner.packing import UNUSED, Packed, packed_step

_MAX_LISTED = 8


class Rank(IntEnum):
    """How sure it is that a function is the update. A rank is tried only if nothing of a surer one is checked."""

    SAME_NAME = 0
    NAMES_THE_ALGORITHM = 1
    SAYS_UPDATE = 2
    TAKES_A_STEP = 3
    IMPORTED = 4
    ANOTHER_SHAPE = 5


@dataclass(frozen=True, eq=False)
class Candidate:
    """A function, or a method of a class, that may be an update."""

    name: str  # in the module or in the class
    function: Callable[..., Any]
    definition: ast.FunctionDef | None
    owner: type | None = None

    @property
    def title(self) -> str:
        """Its name, after that of its class."""
        if self.owner is None:
            return self.name
        return f"{self.owner.__name__}.{self.name}"

    @cached_property
    def packed(self) -> Packed | None:
        """How it takes its step, if that is one argument."""
        return packed_step(self.definition) if self.definition else None

    @property
    def own_parameters(self) -> list[inspect.Parameter]:
        """Those that have names of their own, without `self`."""
        parameters = named_parameters(self.function)
        if self.owner is not None and inspect.isfunction(inspect.getattr_static(self.owner, self.name)):
            return parameters[1:]
        return parameters

    @property
    def parameters(self) -> list[inspect.Parameter]:
        """Its own parameters, with the parts of a packed step in place of that."""
        parameters = []
        for own in self.own_parameters:
            if self.packed and own.name == self.packed.argument:
                for part in self.packed.parts:
                    parameters.append(own.replace(name=part, default=None if part.startswith(UNUSED) else own.empty))
            else:
                parameters.append(own)
        return parameters

    def call_text(self, texts: Mapping[str, str]) -> str:
        """A call of it, with the parameters that have a text. A packed step is in brackets."""
        if self.packed:
            parts = ", ".join(texts.get(part, "_") for part in self.packed.parts)
            texts = {**texts, self.packed.argument: f"({parts})"}
        return f"{self.title}({', '.join(texts[own.name] for own in self.own_parameters if own.name in texts)})"

    @cached_property
    def code(self) -> str:
        """Its definition, as Python would write it. Empty if it has no `def`."""
        return ast.unparse(self.definition) if self.definition else ""

    @property
    def arguments(self) -> list[str]:
        """The names of its parameters."""
        return [parameter.name for parameter in self.parameters]

    @property
    def algorithm(self) -> str | None:
        """The algorithm that its name, or that of its class, speaks of."""
        return algorithm_in(self.name) or algorithm_in(getattr(self.owner, "__name__", ""))

    @property
    def is_training_loop(self) -> bool:
        """Whether it is given an environment or a number of episodes, and no step."""
        trains = any(role_of(name) == Role.ENV or "episode" in name.lower() for name in self.arguments)
        return trains and not takes_a_step(self.arguments)

    def fits_template(self, rates: Json) -> bool:
        """Whether it is called as `(q, step, alpha, gamma)`."""
        if self.owner or self.is_training_loop:
            return False
        if self.packed:
            has_its_step = self.algorithm is not None and template.is_its_step(self.packed)
        else:
            has_its_step = Role.REWARD not in argument_roles(self.arguments).values()
        return has_its_step and template.takes(self.function, rates)


def named_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """A function's parameters, without `*args` and `**kwargs`."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]


def candidates(program: Program, wanted: str, rates: Json, is_only_one: bool) -> list[list[Candidate]]:
    """What may be the wanted algorithm's update, in groups, the surest first."""
    ranked: dict[Rank, dict[object, Candidate]] = {}
    for candidate in sorted(_callables(program), key=lambda candidate: candidate.title != wanted):
        rank = _rank(program, candidate, wanted, rates, is_only_one)
        identity = (id(candidate.function), candidate.owner)  # one function may have two names
        if rank is not None and not any(identity in group for group in ranked.values()):
            ranked.setdefault(rank, {})[identity] = candidate
    return [list(ranked[rank].values()) for rank in sorted(ranked)]


def _callables(program: Program) -> Iterator[Candidate]:
    for name, thing in list(vars(program.main).items()):
        if not inspect.isclass(thing):
            if callable(thing) and (program.owns(thing) or algorithm_in(name)):
                yield Candidate(name, thing, program.definition_of(thing))
        elif program.owns(thing) and not inspect.isabstract(thing):
            for method, function in inspect.getmembers(thing, inspect.isroutine):
                candidate = Candidate(method, function, program.definition_of(function), thing)
                # An inherited method is checked in its own class, unless this one is named for an algorithm.
                is_own = method in vars(thing) or algorithm_in(name)
                if is_own and program.owns(function) and not method.startswith("__"):
                    yield candidate


def _rank(program: Program, candidate: Candidate, wanted: str, rates: Json, is_only_one: bool) -> Rank | None:
    if is_other_work(candidate.name) or is_other_work(getattr(candidate.owner, "__name__", "")):
        return None
    is_same_name = letters(candidate.title) == letters(wanted)
    fits_template = candidate.fits_template(rates)
    has_step = takes_a_step(candidate.arguments)
    may_have_step = len(candidate.arguments) >= 4 and not candidate.is_training_loop
    may_have_step = may_have_step and bool(says_update(candidate.name) or algorithm_in(candidate.name))
    if candidate.algorithm is None:
        guess = _guess(program, candidate)
        is_meant = guess == wanted or is_only_one
        if fits_template or not is_meant or not (has_step or may_have_step):
            return None
        if guess != wanted or not has_step:
            return Rank.ANOTHER_SHAPE
    elif candidate.algorithm != wanted:
        return None
    elif not (fits_template or has_step):
        if is_same_name or may_have_step:
            return Rank.ANOTHER_SHAPE
        return None
    if is_same_name:
        return Rank.SAME_NAME
    if getattr(candidate.owner or candidate.function, "__module__", None) != program.main.__name__:
        return Rank.IMPORTED
    if candidate.owner and not says_update(candidate.name):
        return Rank.TAKES_A_STEP
    if candidate.algorithm:
        return Rank.NAMES_THE_ALGORITHM
    if says_update(candidate.name):
        return Rank.SAYS_UPDATE
    return Rank.TAKES_A_STEP


def _guess(program: Program, candidate: Candidate) -> str:
    """The algorithm of an update whose name does not tell."""
    roles = argument_roles(candidate.arguments).values()
    if Role.NEXT_ACTION in roles:
        return "sarsa"
    code = getattr(candidate.function, "__code__", None)
    weighs_by_epsilon = Role.EPSILON in roles or Role.EPSILON in map(role_of, getattr(code, "co_names", ()))
    says_expected = "expect" in " ".join([candidate.function.__doc__ or "", *getattr(code, "co_varnames", ())]).lower()
    if algorithm_in(program.file.stem) == "expected_sarsa" or (weighs_by_epsilon and says_expected):
        return "expected_sarsa"
    return "q_learning"


def definitions(program: Program) -> list[str]:
    """What the file defines, for a message: `train(env, episodes)`, `Agent.act(self, state)`."""
    found = []
    for statement in program.statements:
        node = statement.node
        if isinstance(node, ast.FunctionDef):
            found.append(_heading(node))
        elif isinstance(node, ast.ClassDef):
            methods = [part for part in node.body if isinstance(part, ast.FunctionDef) and part.name != "__init__"]
            found += [f"{node.name}.{_heading(method)}" for method in methods]
    found.sort(key=lambda heading: not says_update(heading.partition("(")[0]))
    if len(found) > _MAX_LISTED:
        return [*found[:_MAX_LISTED], f"{len(found) - _MAX_LISTED} more"]
    return found


def update_in_a_loop(program: Program) -> str | None:
    """The place where a loop that steps an environment writes into Q, if there is one."""
    for statement in program.statements:
        loops = (node for node in ast.walk(statement.node) if isinstance(node, ast.For | ast.While))
        for parts in (list(ast.walk(loop)) for loop in loops):
            if not any(isinstance(part, ast.Attribute) and part.attr == "step" for part in parts):
                continue
            for part in parts:
                if isinstance(part, ast.Subscript) and isinstance(part.ctx, ast.Store):
                    name = ast.unparse(part).partition("[")[0].removeprefix("self.")
                    if role_of(name) == Role.TABLE:
                        return f"{PLACES[statement.file]}line {part.lineno}"
    return None


def _heading(function: ast.FunctionDef) -> str:
    return f"{function.name}({', '.join(argument.arg for argument in function.args.args)})"
