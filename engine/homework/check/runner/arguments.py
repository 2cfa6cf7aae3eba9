"""What an update of the usual shape is given for one case, and which argument takes what."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from engine.homework.check.runner.faults import Json, Uncheckable
from engine.homework.check.runner.finding import Candidate, named_parameters
from engine.homework.check.runner.names import STEP, Role, argument_roles, role_of
from engine.homework.check.runner.stand_ins import Actions, Environment, Settings, any_number
from engine.homework.check.runner.tables import N_STATES, Form

_STATE = 1
_ANY_EPSILON = 0.1  # for an algorithm whose update does not depend on it


class Given:
    """One case in numbers: the state is 1, another next state is 2, and the actions count from 0."""

    def __init__(self, case: Json, form: Form, sees_the_end: bool, knows_actions: bool) -> None:
        step = case["step"]
        self.case = case
        self.form = form
        self.knows_actions = knows_actions
        self.names = list(case["q"][step["state"]])
        self.action = self.names.index(step["action"])
        self.next_state = _STATE + (step["next_state"] != step["state"])
        self.rows = [[0.0] * len(self.names) for _ in range(N_STATES)]
        # Code that is not told of the end relies on a terminal state's row staying at 0.
        if sees_the_end or not step["terminal"]:
            self.rows[self.next_state] = list(case["q"][step["next_state"]].values())
        self.rows[_STATE] = list(case["q"][step["state"]].values())
        self.old = self.rows[_STATE][self.action]
        self.missed: list[object] = []
        self.was_asked = False  # for the legal actions
        self.was_written = False
        self.table = form.build(self.rows, self.missed)
        self.actions = {name: form.action(number) for number, name in enumerate(self.names)}
        self.values: dict[Role, Any] = {
            Role.TABLE: self.table,
            Role.STATE: form.state(_STATE),
            Role.ACTION: self.actions[step["action"]],
            Role.REWARD: step["reward"],
            Role.NEXT_STATE: form.state(self.next_state),
            Role.NEXT_ACTION: self.actions[step["next_action"] or self.names[0]],
            Role.NEXT_ACTIONS: [self.actions[name] for name in step["next_actions"]],
            Role.DONE: step["terminal"],
            Role.TRUNCATED: step["cut_off"],
            Role.ALPHA: case["rates"]["alpha"],
            Role.GAMMA: case["rates"]["gamma"],
            Role.EPSILON: case["rates"].get("epsilon", _ANY_EPSILON),
            Role.ACTIONS: Actions(self.actions.values()),
            Role.N_ACTIONS: len(self.names),
            Role.N_STATES: N_STATES,
            Role.ENV: Environment(self.actions.values()),
        }
        self.values[Role.SETTINGS] = Settings(self.values)

    def put(self, holder: object, name: str, role: Role) -> None:
        """Set a global variable or an attribute."""
        if role == Role.ACTIONS and isinstance(getattr(holder, name, None), int):  # as in `action_space = 4`
            role = Role.N_ACTIONS
        setattr(holder, name, self.values[role])

    def legal_actions(self, state: object) -> list[Any]:
        """The actions that are available in a state; none in a terminal one."""
        self.was_asked = True
        if self.knows_actions and state == self.values[Role.NEXT_STATE]:
            return list(self.values[Role.NEXT_ACTIONS])
        return list(self.actions.values())

    def entry(self, table: object) -> Any:
        """The value of this step's entry."""
        return self.form.read(table, _STATE, self.action)

    def other_change(self, table: object) -> str | None:
        """The fault, if an entry other than this step's has changed."""
        if isinstance(table, np.ndarray) and table.ndim == 3 and table[~np.eye(N_STATES, dtype=bool)].any():
            return "it changes Q for a state that is not this step's"
        for number, row in enumerate(self.rows):
            for action, old in enumerate(row):
                is_own = number == _STATE and action == self.action
                ends_here = number == self.next_state and self.values[Role.DONE]  # it may clear a terminal state's row
                if not is_own and not ends_here and self.form.read(table, number, action) != old:
                    whose = (
                        "the next state" if number == self.next_state != _STATE else f"state {self.form.state(number)}"
                    )
                    return f"it changes Q for {whose} and action {self.form.action(action)}, not this step's entry"
        return None

    def lines(self, candidate: Candidate, roles: Mapping[str, Role]) -> list[str]:
        """The case as the update saw it, for the report."""
        step = self.case["step"]
        arguments = {}
        for name, role in roles.items():
            is_short = role not in (Role.TABLE, Role.ENV, Role.SETTINGS)
            arguments[name] = f"{name}={self.values[role]!r}" if is_short else name
        lines = [candidate.call_text(arguments)]
        rates = [f"{name} = {value}" for name, value in self.case["rates"].items() if name not in roles.values()]
        if rates:
            lines.append(", ".join(rates))
        called = "numbered from 0"
        if self.form.actions:
            called = f"given as {', '.join(map(repr, self.form.actions))}"
        order = ", with the action first" if self.form.action_first else ""
        lines.append(f"Q is {self.form.layout}{order}. The actions are {', '.join(self.names)}, {called}.")
        for number, name in {_STATE: step["state"], self.next_state: step["next_state"]}.items():
            row = [float(f"{value:.12g}") for value in self.rows[number]]
            lines.append(f"State {self.form.state(number)} is {name}: {row}")
        return lines


def roles_of_update(candidate: Candidate, wanted: str, held: set[Role]) -> dict[str, Role]:
    """What each argument takes: by its name, or else by the usual order. `held` are the roles that variables have."""
    if candidate.is_training_loop:
        raise Uncheckable("it runs whole episodes, and an update takes one step")
    roles = argument_roles(candidate.arguments)
    required = [one.name for one in candidate.parameters if one.default is one.empty]
    unknown = [name for name in required if name not in roles]
    step = list(STEP)
    if wanted == "sarsa":
        step.append(Role.NEXT_ACTION)
    rates = [Role.ALPHA, Role.GAMMA]
    if wanted == "expected_sarsa":
        rates.append(Role.EPSILON)
    if Role.SETTINGS in roles.values() and len(unknown) == 1:  # so that is the table, and the rates are in there
        rates = []
    # One unknown name after a whole step could be anything, so `done` is guessed only among several.
    for order in ([Role.TABLE, *step, *rates], [Role.TABLE, *step, Role.DONE, *rates]):
        missing = [role for role in order if role not in roles.values() and role not in held]
        if len(missing) == len(unknown) and missing != [Role.DONE]:
            guesses = dict(zip(unknown, missing, strict=True))
            if not any(role in rates and re.search(rf"\b{name}\[", candidate.code) for name, role in guesses.items()):
                roles |= guesses
                unknown = []
    if lacking := [role for role in step if role not in roles.values()]:
        raise Uncheckable(f"no argument is known to be the {' or the '.join(lacking).replace('_', ' ')}")
    if unknown:
        raise Uncheckable(f"it is not known what to give it for {', '.join(unknown)}")
    return {name: roles[name] for name in candidate.arguments if name in roles}


def call_with(function: Callable[..., Any], candidate: Candidate, roles: Mapping[str, Role], given: Given) -> Any:
    """Call a candidate's function with a value for each parameter that has a role."""
    values = {name: given.values[role] for name, role in roles.items()}
    if candidate.packed:
        values[candidate.packed.argument] = candidate.packed.pack(values)
    parameters = [one for one in candidate.own_parameters if one.name in values]
    by_position = [values[one.name] for one in parameters if one.kind == one.POSITIONAL_ONLY]
    by_name = {one.name: values[one.name] for one in parameters if one.kind != one.POSITIONAL_ONLY}
    return function(*by_position, **by_name)


def constructed(owner: type, given: Given) -> Any:
    """An agent. A required argument with no known role, such as a rate of decay or a size, is given a number."""
    arguments = {}
    for parameter in named_parameters(owner):
        role = role_of(parameter.name)
        if role is not None and role not in STEP:
            arguments[parameter.name] = given.values[role]
        elif parameter.default is parameter.empty:
            arguments[parameter.name] = any_number(parameter.name)
    try:
        return owner(**arguments)
    except TypeError:  # `actions` and `action_space` are as often a number as a list
        counts = {name: len(value) for name, value in arguments.items() if isinstance(value, Actions)}
        if not counts:
            raise
        return owner(**arguments | counts)
