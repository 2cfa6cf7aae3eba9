"""What a student's code is given in place of its environment, its actions and its settings."""

from collections.abc import Iterable, Mapping
from typing import Any

from engine.homework.check.runner.faults import Uncheckable
from engine.homework.check.runner.names import STEP, Role, role_of
from engine.homework.check.runner.tables import N_STATES


class Space(list[Any]):
    """States or actions, as a list and as Gymnasium's `Discrete`."""

    def __init__(self, members: Iterable[object]) -> None:
        super().__init__(members)
        self.n = len(self)

    def sample(self) -> Any:
        """Any one of them."""
        return self[0]


class Actions(Space):
    """Every action. It also stands in for a function that lists a state's actions."""

    def __call__(self, *state: object) -> list[Any]:
        return list(self)


class UnknownToEnvironment(Uncheckable, AttributeError):
    """The code asks its environment for more than its sizes."""


class Environment:
    """Stands in for a student's environment. It knows only the actions, and how many states there are."""

    def __init__(self, actions: Iterable[object]) -> None:
        self.action_space = Actions(actions)
        self.observation_space = Space(range(N_STATES))
        self.unwrapped = self

    def __getattr__(self, name: str) -> object:
        role = role_of(name)
        if role == Role.N_ACTIONS:
            return self.action_space.n
        if role == Role.N_STATES or name == "nS":
            return N_STATES
        if role == Role.ACTIONS:
            return self.action_space
        raise UnknownToEnvironment(f"uses env.{name}, but the steps come from qboard's world. Pass it as an argument")


class Settings:
    """Stands in for `config.alpha` and for `params["alpha"]`."""

    def __init__(self, values: Mapping[Role, Any]) -> None:
        self._values = values
        self.roles_read: set[Role] = set()

    def __getitem__(self, name: str) -> Any:
        role = role_of(name)
        if role is None or role in STEP:
            return any_number(name)
        self.roles_read.add(role)
        return self._values[role]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __call__(self, *arguments: object, **keywords: object) -> "Settings":
        """It may have taken the place of a class."""
        return self

    def __contains__(self, name: str) -> bool:
        return role_of(name) is not None

    def get(self, name: str, default: object = None) -> Any:
        """A setting with a known role, or else the default."""
        if role_of(name) is None:
            return default
        return self[name]


def any_number(name: str) -> float:
    """A value for a setting that an update should not depend on, such as a rate of decay or a size."""
    is_rate = any(word in name.lower() for word in ("eps", "decay", "rate"))
    return 0.0 if is_rate else N_STATES
