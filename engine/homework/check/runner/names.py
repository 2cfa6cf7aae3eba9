"""What the names in a student's code mean: those of arguments, variables, functions and classes."""

import difflib
import re
from collections.abc import Sequence
from enum import StrEnum
from functools import cache

FUNCTIONS = ("q_learning", "sarsa", "expected_sarsa")  # as the template names them
_MIN_LIKENESS = 0.75  # of a misspelt name, as difflib measures it


class Role(StrEnum):
    """What an argument, a global variable or an attribute holds."""

    TABLE = "table"
    STATE = "state"
    ACTION = "action"
    REWARD = "reward"
    NEXT_STATE = "next_state"
    NEXT_ACTION = "next_action"
    NEXT_ACTIONS = "next_actions"
    DONE = "done"
    TRUNCATED = "truncated"
    ALPHA = "alpha"
    GAMMA = "gamma"
    EPSILON = "epsilon"
    ACTIONS = "actions"
    N_ACTIONS = "n_actions"
    N_STATES = "n_states"
    ENV = "env"
    SETTINGS = "settings"  # an object or a dict that holds the rates


STEP = (Role.STATE, Role.ACTION, Role.REWARD, Role.NEXT_STATE)
RATES = (Role.ALPHA, Role.GAMMA, Role.EPSILON)
# What a global variable or an attribute may hold.
SHARED = (Role.TABLE, *RATES, Role.ACTIONS, Role.N_ACTIONS, Role.ENV, Role.SETTINGS)

_NEXT = "next|new|prime|tp1|tplus1|nuovo|prossimo|prossima|successivo|successiva"
_MARK = rf"(?:{_NEXT}|previous|prev|old|last|current|curr|cur|this|discrete|index|idx|id|dash|[tpn]|\d)*"
_PATTERNS = {
    Role.TABLE: (
        r"q|(my)?q(tab|values?|vals?|s|sa|matrix|function|func|dict|array)|table|actionvalues|tabellaq?"
        r"|(my)?qtable(?!hist|size|shape|dim|file|path|name|s$)\w*"  # such as `Qtable_taxi`
    ),
    Role.ALPHA: r"alpha|alfa|α|lr|learn(ing)?rate|stepsize|eta",
    Role.GAMMA: r"(decay|discount)?gamma|γ|(fattoredi)?sconto|discount(ing)?(factor|rate)?|df|rewarddecay",
    Role.EPSILON: r"(initial|start)?(epsilon|eps)(start)?|ε|explor(ation|e)(rate|prob)",
    Role.N_ACTIONS: r"(n|nb|num|numberof|numof)actions?|na|action(space)?(size|count|dim|n|num)",
    Role.N_STATES: r"(n|nb|num|numberof|numof)(states|obs)|(state|obs|observation)(space)?(size|count|dim|n|num)",
    Role.NEXT_ACTIONS: r"next(legal|valid|available|possible)?actions|(legal|valid|available|possible)nextactions",
    Role.ACTIONS: r"(get)?(all|legal|valid|available|possible)?actions|action(list|space|set|names)|moves|azioni",
    Role.ENV: r"env|environment",
    Role.SETTINGS: r"cfg|conf|config(uration)?|settings|(hyper|h)?param(eter)?s|hp|args|opts|options",
    Role.DONE: r"(is)?(done|terminal|terminated|finished|end|ended|final|gameover)|d|term|finito|fine|terminato",
    Role.TRUNCATED: r"(is)?(truncated|trunc|cutoff|timeout)",
    Role.REWARD: rf"{_MARK}(r|rew|rwd|reward|ricompensa){_MARK}",
    Role.STATE: rf"{_MARK}(s|state|obs|observation|pos|position|stato){_MARK}",
    Role.ACTION: rf"{_MARK}(a|act|action|move|azione){_MARK}",
}
_SHORT_GAMMAS = ("y", "g")
_NOT_AN_UPDATE = re.compile(
    "double|lambda|nstep|approx|dqn|deep|linear|dyna(?!m)|montecarlo|target|error|delta|loss"
    "|remember|store|record|memor|buffer|print|plot|model|^test"
)


def letters(name: str) -> str:
    """A name without its letter case and underscores."""
    return name.lower().replace("_", "")


@cache
def role_of(name: str) -> Role | None:
    """What a name means by itself. A next state is a STATE here, and a next action an ACTION."""
    for role, pattern in _PATTERNS.items():
        if re.fullmatch(pattern, letters(name)):
            return role
    return None


def shared_roles(names: Sequence[str]) -> dict[str, Role]:
    """The roles of the global variables or attributes with these names, for those that have one."""
    roles = {name: role for name in names if (role := role_of(name)) and role in SHARED}
    if Role.GAMMA not in roles.values():
        roles |= {name: Role.GAMMA for name in names if name in _SHORT_GAMMAS}
    return roles


def argument_roles(names: Sequence[str]) -> dict[str, Role]:
    """The roles of the arguments that have a known name. Of two states or actions, the later is the next."""
    roles = {name: role for name in names if (role := role_of(name))}
    actions = [name for name in roles if roles[name] == Role.ACTION]
    if "ns" in names and "na" in names:  # elsewhere that is the number of actions
        actions.append("na")
    states = [name for name in roles if roles[name] == Role.STATE]
    for pair, next_role in ((states, Role.NEXT_STATE), (actions, Role.NEXT_ACTION)):
        pair.sort(key=_time)
        if len(pair) > 1 or (pair and _time(pair[0]) > 0):
            roles[pair[-1]] = next_role
        for name in pair[1:-1]:
            del roles[name]
    if Role.NEXT_STATE in roles.values() and Role.GAMMA not in roles.values():
        roles |= {name: Role.GAMMA for name in names if name in _SHORT_GAMMAS}
    return roles


def _time(name: str) -> int:
    if re.search(_NEXT, letters(name)) or name.endswith("_"):
        return 1
    if re.search("prev|old|last", letters(name)):
        return -1
    return 0


def takes_a_step(names: Sequence[str]) -> bool:
    """Whether the arguments' names are those of a state, an action, a reward and a next state."""
    return set(STEP) <= set(argument_roles(names).values())


def is_other_work(name: str) -> bool:
    """Whether a name is that of another algorithm, or of a helper that takes a step and makes no update."""
    return _NOT_AN_UPDATE.search(letters(name)) is not None


def says_update(name: str) -> bool:
    """Whether a name says that the function makes an update."""
    return re.search("update|learn|backup|aggiorna", letters(name)) is not None


def algorithm_in(name: str) -> str | None:
    """The template's name for the algorithm that a name speaks of, perhaps misspelt."""
    bare = re.sub("^my|update|step|rule|agent", "", letters(name))
    if re.search("(^e|exp|expected)sarsa", bare):
        return "expected_sarsa"
    if "qlearn" in bare or "sarsamax" in bare:
        return "q_learning"
    if "sarsa" in bare and "expect" not in bare:
        return "sarsa"
    spelt = {letters(function): function for function in FUNCTIONS}
    nearest = difflib.get_close_matches(bare, spelt, n=1, cutoff=_MIN_LIKENESS)
    if nearest and not bare.startswith("learn"):
        return spelt[nearest[0]]
    return None
