"""The description of one setting, from which its option, its control and its key in a file are made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.given_numbers import typed_number
from engine.errors import InputError, located, one_of
from engine.i18n import N_, count, tr

Options = Mapping[str, Any]  # the values of an algorithm's own settings, by name

_TRUTH_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True, eq=False, kw_only=True)
class Setting:
    """A setting's type, texts, default and range."""

    kind: type
    label: str
    help: str
    default: object
    low: float = 0
    high: float = 1
    choices: Mapping[str, str] | None = None  # name → title
    restarts: bool = False  # it shapes the start of a run, so changing it begins a new one
    study_values: tuple[float, ...] = ()  # a useful spread for a parameter study, if it can be a plot's axis
    as_text: Callable[[object], str | None] | None = None  # takes a value that is free text, and is None for any other

    def read(self, name: str, given: object) -> Any:
        """Check a value, which may still be the text that the user typed. None stands for a default of None."""
        if given is None and self.default is None:
            return None
        if self.as_text is not None and (text := self.as_text(given)) is not None:
            return text
        if self.choices is not None:
            return one_of(name, given, self.choices, titles=self.choices)
        if self.kind is bool:
            if isinstance(given, str):
                given = _TRUTH_WORDS.get(given.strip().lower(), given)
            if not isinstance(given, bool | np.bool_):
                raise InputError(tr("{name} must be true or false, not '{given}'.", name=name, given=given))
            return bool(given)
        return self._read_number(name, given)

    def _read_number(self, name: str, given: object) -> Any:
        whole = self.kind is int
        with located(name):
            value = typed_number(given, whole=whole)
        if value is not None and self.low <= value <= self.high and (not whole or value == int(value)):
            return self.kind(value)
        if whole:
            message = N_("{name} must be a whole number from {low} to {high}, not '{given}'.")
        else:
            message = N_("{name} must be a number from {low} to {high}, not '{given}'.")
        raise InputError(tr(message, name=name, low=count(int(self.low)), high=count(int(self.high)), given=given))
