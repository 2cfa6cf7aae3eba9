"""Calling an update as tutorials write it: a function or a method that takes a state, an action, and so on."""

import inspect
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from engine.homework.check.runner import habits
from engine.homework.check.runner.arguments import Given, call_with, constructed, roles_of_update
from engine.homework.check.runner.faults import Json, Uncheckable, as_answer, attempt
from engine.homework.check.runner.finding import Candidate, named_parameters
from engine.homework.check.runner.loading import Program
from engine.homework.check.runner.names import RATES, Role, role_of, shared_roles
from engine.homework.check.runner.stand_ins import Settings
from engine.homework.check.runner.tables import FRAME_INDEXERS, Form, States, forms_like, forms_with_actions, is_table

_N_TRIALS = 12  # cases on which each form of table is tried
_OF_A_WRONG_FORM = (TypeError, LookupError, AttributeError, ValueError)
_NAMES = {Role.ALPHA: "alpha or lr", Role.GAMMA: "gamma or discount", Role.EPSILON: "epsilon", Role.TABLE: "Q"}


class Call(NamedTuple):
    """What one call came to."""

    answer: Json
    error: BaseException | None
    given: Given

    @property
    def misfit(self) -> int:
        """How strongly it suggests that the table has the wrong form."""
        return ("fault" in self.answer) + isinstance(self.error, _OF_A_WRONG_FORM) + bool(self.given.missed)


class UsualUpdate:
    """An update, and how it gets its table and rates: as arguments, attributes or global variables."""

    def __init__(self, program: Program, candidate: Candidate, wanted: str, cases: list[Json]) -> None:
        self.program = program
        self.candidate = candidate
        self.cases = cases
        self.variables = [
            (module, name, role)
            for module in program.modules
            for name, role in shared_roles(list(vars(module))).items()
            if _can_hold(role, getattr(module, name))
        ]
        self.attributes: dict[str, Role] = {}
        self.other_table: str | None = None  # the type of a Q that is none of the known forms
        self.constructor_roles: set[Role | None] = set()
        tables = [getattr(module, name) for module, name, role in self.variables if role == Role.TABLE]
        if candidate.owner is not None:
            tables = self._study_class(candidate.owner) + tables
        self.own_table = next(filter(is_table, tables), None)
        held = {role for _, _, role in self.variables} | set(self.attributes.values())
        held |= {role for role in self.constructor_roles if role}
        self.roles = roles_of_update(candidate, wanted, held)
        held |= set(self.roles.values())
        self.lacking = [role for role in (Role.TABLE, *map(Role, cases[0]["rates"])) if role not in held]
        for role in self.lacking:
            if role == Role.TABLE or Role.SETTINGS not in held:
                raise Uncheckable(self._why_it_lacks(role))
        self.knows_actions = Role.NEXT_ACTIONS in self.roles.values()
        self.names_the_end = habits.names_the_end(candidate, self.roles)
        self.place_of_new_value = habits.place_of_new_value(candidate)
        self.writes_in_place = False
        self.switch = habits.algorithm_switch(candidate) if wanted == "sarsa" else None

    def _why_it_lacks(self, role: Role) -> str:
        if role == Role.TABLE and self.other_table:
            return f"its Q is a {self.other_table}, and a numpy array, a list, a dict or a DataFrame is needed"
        for name in getattr(getattr(self.candidate.function, "__code__", None), "co_names", ()):
            if name in self.program.faults:
                return self.program.faults[name]
        return f"it needs an argument, an attribute or a global variable called {_NAMES[role]}"

    def _study_class(self, owner: type) -> list[object]:
        """Make one agent to see what it holds. Returns its tables."""
        made = []

        def make() -> Json:
            given = Given(self.cases[0], forms_like(None)[0], sees_the_end=False, knows_actions=False)
            made.append(constructed(owner, given))
            return {}

        answer, error = attempt(make)
        if error is not None:
            cause = self.program.cause_of(error) or answer.get("fault", "it is not written")
            required = [one.name for one in named_parameters(owner) if one.default is one.empty]
            if unknown := [name for name in required if role_of(name) is None]:
                cause += f". It is not known what to give it for {', '.join(unknown)}"
            raise Uncheckable(f"while {owner.__name__}(…) is made, {cause}")
        members = dict(inspect.getmembers_static(made[0]))
        self.constructor_roles = {role_of(parameter.name) for parameter in named_parameters(owner)}
        for name, role in shared_roles(list(members)).items():
            if _can_hold(role, members[name]):
                self.attributes[name] = role
            elif role == Role.TABLE:
                self.other_table = type(members[name]).__name__
        unnamed = [name for name, value in members.items() if is_table(value) and not name.startswith("__")]
        if Role.TABLE not in self.attributes.values() and len(unnamed) == 1:
            self.attributes[unnamed[0]] = Role.TABLE
        return [members[name] for name, role in self.attributes.items() if role == Role.TABLE]

    def answers(self) -> Iterator[Json]:
        """Which cases the update is given, and then its answer to each."""
        form = self._try_forms()
        kind = "with_actions" if self.knows_actions else "without_actions"
        chosen = [index for index, case in enumerate(self.cases) if case[kind] and _suits(form, case)]
        if self.switch and not any(self._heeds_next_action(self.cases[index], form) for index in chosen):
            raise Uncheckable(
                f"it chooses its algorithm by `{self.switch}`, and as it stands that is not SARSA. "
                "Name the one to check with --algorithm"
            )
        yield {"cases": chosen}
        for index in chosen:
            call = self._call(self.cases[index], form)
            self._refuse_if_uncheckable(call)
            yield call.answer | {"given": call.given.lines(self.candidate, self.roles), "layout": form.layout}

    def _heeds_next_action(self, case: Json, form: Form) -> bool:
        """Whether another a′ would change its answer."""
        steps = [case["step"] | {"next_action": action} for action in case["step"]["next_actions"]]
        return len({self._call(case | {"step": step}, form).answer.get("value") for step in steps}) > 1

    def _try_forms(self) -> Form:
        """The form of table that the update works with. On the way it shows what it asks for, and what it changes."""
        forms = forms_like(self.own_table, may_be_frame=self._may_be_frame())
        forms = [habits.in_its_order(form, self.candidate, self.roles) for form in forms]
        calls = self._trials(forms)
        if all(call.misfit for tried in calls.values() for call in tried):
            for actions in self.program.lists_of_actions():
                with_actions = self._trials(forms_with_actions(forms, actions))
                calls |= {form: tried for form, tried in with_actions.items() if not all(c.misfit for c in tried)}
        form = min(calls, key=lambda form: fmean(call.misfit for call in calls[form]))
        if all(call.given.missed for call in calls[form]):
            raise Uncheckable(
                f"it looks up {calls[form][0].given.missed[0]!r} in Q, whose states and actions are numbers here. "
                "Take the actions from the table, or from an argument or a variable called actions"
            )
        if all(isinstance(call.error, _OF_A_WRONG_FORM) for call in calls[form]):
            self._refuse_if_uncheckable(calls[form][0])
            raise Uncheckable(
                f"at every step {calls[form][0].answer['fault']}. "
                f"Q was {form.layout}, the state {form.state(1)!r} and the action a number"
            )
        for role in self.lacking:
            if not any(role in call.given.values[Role.SETTINGS].roles_read for call in calls[form]):
                raise Uncheckable(self._why_it_lacks(role))
        self.knows_actions = self.knows_actions or any(call.given.was_asked for call in calls[form])
        self.writes_in_place = any(call.given.was_written for call in calls[form])
        return form

    def _may_be_frame(self) -> bool:
        """Whether the code indexes as pandas does. Raises Uncheckable if that is so, and pandas is missing."""
        if self.own_table is not None or not self.program.indexes_by(FRAME_INDEXERS):
            return False
        if find_spec("pandas") is None:
            raise Uncheckable("it indexes Q as a DataFrame, which raises ModuleNotFoundError: No module named 'pandas'")
        return True

    def _trials(self, forms: list[Form]) -> dict[Form, list[Call]]:
        """A few calls with each form, up to the first that fits them all."""
        calls = {}
        for form in forms:
            plain = [case for case in self.cases if case["without_actions"] and _suits(form, case)]
            calls[form] = [self._call(case, form) for case in plain[:: len(plain) // _N_TRIALS or 1]]
            if not any(call.misfit for call in calls[form]):
                break
        return calls

    def _refuse_if_uncheckable(self, call: Call) -> None:
        if isinstance(call.error, Uncheckable):
            raise Uncheckable(call.answer["fault"])
        if cause := self.program.cause_of(call.error):
            raise Uncheckable(cause)

    def _call(self, case: Json, form: Form) -> Call:
        sees_the_end = self.knows_actions or Role.DONE in self.roles.values()
        if self.names_the_end and case["step"]["terminal"] and form.states != States.GRID:
            form = form._replace(names_the_end=True)
        given = Given(case, form, sees_the_end=sees_the_end, knows_actions=self.knows_actions)
        answer, error = attempt(partial(self._update, given))
        return Call(answer, error, given)

    def _update(self, given: Given) -> Json:
        holders: list[tuple[object, str, Role]] = list(self.variables)
        for holder, name, role in holders:
            given.put(holder, name, role)
        function = self.candidate.function
        if self.candidate.owner is not None:
            agent = constructed(self.candidate.owner, given)
            for name, role in self.attributes.items():
                # What the constructor does with a rate is part of the student's work.
                if role not in RATES or role not in self.constructor_roles:
                    given.put(agent, name, role)
                    holders.append((agent, name, role))
            if hasattr(agent, "getLegalActions"):  # as in Berkeley's course
                agent.getLegalActions = given.legal_actions
            function = getattr(agent, self.candidate.name)
        returned = call_with(function, self.candidate, self.roles, given)
        tables = [getattr(holder, name) for holder, name, role in holders if role == Role.TABLE]
        return self._new_value(given, returned, tables)

    def _new_value(self, given: Given, returned: Any, held_tables: list[object]) -> Json:
        """The new value, from a table that was returned or changed, or else as it was returned."""
        results = returned if isinstance(returned, tuple) else (returned,)
        copies = [table for table in (*results, *held_tables) if is_table(table) and table is not given.table]
        table = next(iter(copies), given.table)
        given.missed += given.form.added_keys(table, len(given.names))
        if fault := given.other_change(table):
            return {"fault": fault}
        value = given.entry(table)
        given.was_written = value != given.old
        if given.was_written and isinstance(self.own_table, np.ndarray) and self.own_table.dtype.kind in "iu":
            value = int(value)  # as the student's own table would store it
        if given.was_written or self.writes_in_place or returned is None or any(map(is_table, results)):
            return as_answer(value, returned=returned is not None)
        return as_answer(results[min(self.place_of_new_value, len(results) - 1)], returned=True)


def _suits(form: Form, case: Json) -> bool:
    """Whether a case has as many actions as the form has names for."""
    return len(form.actions) in (0, len(case["q"][case["step"]["state"]]))


def _can_hold(role: Role, value: object) -> bool:
    """Whether a variable with a role's name has a value that suits the role, or none yet."""
    if value is None:
        return True
    if role == Role.TABLE:
        return is_table(value) or (isinstance(value, list) and not value)
    if role == Role.SETTINGS and not inspect.ismodule(value):
        names = value if isinstance(value, dict) else dir(value)
        return isinstance(value, Settings) or any(role_of(str(name)) in RATES for name in names)
    if role in RATES or role == Role.N_ACTIONS:
        return isinstance(value, int | float | np.number)
    return not inspect.ismodule(value) and not inspect.isclass(value) and not isinstance(value, property)
